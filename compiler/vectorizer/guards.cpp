#include "compiler/vectorizer/guards.h"

#include <llvm/IR/CFG.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/analysis/marks.h"
#include "compiler/vectorizer/lane_loop.h"

namespace weft::compiler {

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

// The usual side is emitted twice.
constexpr unsigned kMaxGuardedInstructions = 2000;

// The guard passes at least where `offset < limit`, without sign.
struct Bound {
  Value* offset;
  Value* limit;  // A 64-bit scalar.
};

std::optional<Bound> bound_of(Lanes& lanes, const Guard& guard) {
  const auto* test = dyn_cast<ICmpInst>(guard.branch->getCondition());
  if (!test || !test->getOperand(0)->getType()->isIntegerTy()) return std::nullopt;
  const bool passes_if_true = guard.branch->getSuccessor(0) == guard.usual->block;
  CmpInst::Predicate passes = passes_if_true ? test->getPredicate() : test->getInversePredicate();
  Value* offset = test->getOperand(0);
  Value* limit = test->getOperand(1);
  if (lanes.shapes.is_uniform(offset)) {
    std::swap(offset, limit);
    passes = CmpInst::getSwappedPredicate(passes);
  }
  if (!lanes.shapes.is_uniform(limit) || !(ICmpInst::isLT(passes) || ICmpInst::isLE(passes))) return std::nullopt;
  IRBuilderBase& ir = lanes.ir;
  const bool is_signed = CmpInst::isSigned(passes);
  limit = ir.CreateIntCast(lanes.scalar(limit), ir.getInt64Ty(), is_signed);
  if (ICmpInst::isLE(passes)) limit = ir.CreateAdd(limit, ir.getInt64(1));
  return Bound{offset, is_signed ? ir.CreateBinaryIntrinsic(Intrinsic::smax, limit, ir.getInt64(0)) : limit};
}

// Looks only at the first active lane and the last. Null unless the offset is strided.
Value* ends_fail(Lanes& lanes, const Bound& bound) {
  const int64_t stride = lanes.shapes.stride(bound.offset).value_or(0);
  if (stride == 0 || !isInt<32>(stride)) return nullptr;
  IRBuilderBase& ir = lanes.ir;
  Value* first = lanes.first_active();
  Value* steps = ir.CreateZExt(ir.CreateSub(lanes.last_active(), first), ir.getInt64Ty());
  Value* span = ir.CreateMul(steps, ir.getInt64(std::abs(stride)));
  Value* lowest = ir.CreateZExt(in_first_active_lane(lanes, bound.offset), ir.getInt64Ty());
  if (stride < 0) lowest = ir.CreateSub(lowest, span);
  return ir.CreateICmpUGE(lowest, ir.CreateBinaryIntrinsic(Intrinsic::usub_sat, bound.limit, span));
}

// Compares 32-bit indices, and not their offsets. Null unless the offset is (index << shift) + something uniform.
Value* indices_fail(Lanes& lanes, const Bound& bound) {
  IRBuilderBase& ir = lanes.ir;
  Value* scaled = bound.offset;
  if (!scaled->getType()->isIntegerTy(64)) return nullptr;
  Value* base = ir.getInt64(0);
  for (Value *left = nullptr, *right = nullptr; match(scaled, m_AddLike(m_Value(left), m_Value(right)));
       scaled = left) {
    if (lanes.shapes.is_uniform(left)) std::swap(left, right);
    if (!lanes.shapes.is_uniform(right)) return nullptr;
    base = ir.CreateAdd(base, lanes.scalar(right));
  }
  Value* extended = nullptr;
  Value* index = nullptr;
  uint64_t shift = 0;
  if (!match(scaled, m_Shl(m_Value(extended), m_ConstantInt(shift)))) extended = scaled;
  if (shift > 16 || !match(extended, m_ZExtOrSExt(m_Value(index))) || index->getType()->getIntegerBitWidth() > 32) {
    return nullptr;
  }

  const bool is_signed = isa<SExtInst>(extended);
  const auto least_index_at = [&](Value* offset) {
    Value* least = ir.CreateAShr(ir.CreateAdd(ir.CreateSub(offset, base), ir.getInt64((1 << shift) - 1)), shift);
    least = ir.CreateBinaryIntrinsic(Intrinsic::smax, least, ir.getInt64(is_signed ? INT32_MIN : 0));
    least = ir.CreateBinaryIntrinsic(Intrinsic::smin, least, ir.getInt64(INT32_MAX));
    return lanes.splat(ir.CreateTrunc(least, ir.getInt32Ty()));
  };
  Value* indices = ir.CreateIntCast(lanes.vector(index), lanes.vector_type(ir.getInt32Ty()), is_signed);
  Value* below = ir.CreateICmpSLT(indices, least_index_at(ir.getInt64(0)));
  return lanes.any(lanes.active_where(ir.CreateOr(below, ir.CreateICmpSGE(indices, least_index_at(bound.limit)))));
}

void add_blocks(const ControlNode& node, SmallVectorImpl<BasicBlock*>& blocks) {
  if (node.is_loop()) {
    add_blocks(*node.body, blocks);
  } else {
    blocks.push_back(node.block);
  }
  for (const ControlNode* child : node.children) add_blocks(*child, blocks);
}

// Null unless all paths through the blocks lead there, and none has a use for other lanes.
BasicBlock* end_of(ArrayRef<BasicBlock*> blocks) {
  const auto is_convergent = [](const Instruction& instruction) {
    return isa<CallInst>(instruction) && cast<CallInst>(instruction).isConvergent();
  };
  BasicBlock* end = nullptr;
  for (BasicBlock* block : blocks) {
    if (succ_empty(block) || any_of(*block, is_convergent)) return nullptr;
    for (BasicBlock* next : successors(block)) {
      if (is_contained(blocks, next)) continue;
      if (end && end != next) return nullptr;
      end = next;
    }
  }
  return end;
}

}  // namespace

std::optional<Guard> guard_of(const Shapes& shapes, const ControlNode& node) {
  auto* branch = dyn_cast<BranchInst>(node.block->getTerminator());
  if (node.is_loop() || !branch || !branch->hasMetadata(mark::kGuard) || !shapes.branch_diverges(node.block)) return {};
  Guard guard{branch, &shapes.tree().target(branch->getSuccessor(0)), &shapes.tree().target(branch->getSuccessor(1))};
  if (is_rare(*guard.usual->block)) std::swap(guard.usual, guard.rare);
  if (!is_rare(*guard.rare->block) || !guard.usual->block->getSinglePredecessor() || guard.usual->parent != &node ||
      guard.rare->parent != &node ||
      guard.usual->instruction_count + guard.rare->instruction_count > kMaxGuardedInstructions) {
    return std::nullopt;
  }
  add_blocks(*guard.usual, guard.blocks);
  add_blocks(*guard.rare, guard.blocks);
  guard.end = end_of(guard.blocks);
  return guard.end ? std::optional(std::move(guard)) : std::nullopt;
}

Value* may_fail(Lanes& lanes, const Guard& guard) {
  if (const std::optional<Bound> bound = bound_of(lanes, guard)) {
    if (Value* fails = ends_fail(lanes, *bound)) return fails;
    if (Value* fails = indices_fail(lanes, *bound)) return fails;
  }
  Value* fails = lanes.vector(guard.branch->getCondition());
  if (guard.branch->getSuccessor(0) == guard.usual->block) fails = lanes.ir.CreateNot(fails);
  return lanes.any(lanes.active_where(fails));
}

SmallVector<Parts, 1> run_by_lane(Lanes& lanes, const Guard& guard) {
  IRBuilderBase& ir = lanes.ir;
  LaneLoop loop(lanes, true);
  ValueToValueMapTy copies;
  SmallVector<BasicBlock*> blocks;
  for (const BasicBlock* block : guard.blocks) {
    copies[block] = blocks.emplace_back(CloneBasicBlock(block, copies, "", ir.GetInsertBlock()->getParent()));
  }
  BasicBlock* end = lanes.new_block("lane.end");
  copies[guard.end] = end;
  copies[guard.branch->getParent()] = ir.GetInsertBlock();
  const auto copy_of = [&](Value* original) -> Value* {
    const auto copy = copies.find(original);
    return copy != copies.end() ? static_cast<Value*>(copy->second) : loop.input(original);
  };
  const auto copy_of_block = [&](BasicBlock* original) { return cast<BasicBlock>(copies[original]); };

  for (BasicBlock* block : blocks) {
    for (Instruction& instruction : *block) {
      instruction.dropDbgRecords();
      for (Use& operand : instruction.operands()) operand.set(copy_of(operand));
      auto* phi = dyn_cast<PHINode>(&instruction);
      for (unsigned at = 0; phi && at < phi->getNumIncomingValues(); ++at) {
        phi->setIncomingBlock(at, copy_of_block(phi->getIncomingBlock(at)));
      }
    }
  }
  for (const PHINode& phi : guard.end->phis()) {
    PHINode* copy = PHINode::Create(phi.getType(), 2, "", end);
    for (const auto [value, from] : zip_equal(phi.incoming_values(), phi.blocks())) {
      if (is_contained(guard.blocks, from)) copy->addIncoming(copy_of(value), copy_of_block(from));
    }
  }
  lanes.copy(*guard.branch, copy_of);

  ir.SetInsertPoint(end);
  for (PHINode* phi : to_vector(make_pointer_range(end->phis()))) loop.output(phi);
  return loop.finish();
}

}  // namespace weft::compiler

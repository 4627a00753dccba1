#include "compiler/passes/row_blocks.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/analysis/item_parameters.h"
#include "compiler/analysis/remarks.h"
#include "compiler/contracts.h"

namespace weft::compiler {

using namespace llvm;

namespace {

constexpr unsigned kManyLoads = 8;
constexpr unsigned kMaxInstructions = 3000;

// The values that differ between rows, while all rows take the same path.
SetVector<Value*> values_by_row(Function& region) {
  SetVector<Value*> by_row;
  by_row.insert(region.getArg(kAcross));
  by_row.insert(region.getArg(kItemMemory));
  for (Instruction& instruction : instructions(region)) {
    // Every row that writes the same value to the same place may do so once. Counting or printing is another matter.
    const bool is_plain_store = isa<StoreInst>(instruction) && !instruction.isVolatile();
    if (isa<AllocaInst>(instruction) || (instruction.mayHaveSideEffects() && !is_plain_store))
      by_row.insert(&instruction);
  }
  for (size_t next = 0; next < by_row.size(); ++next) by_row.insert_range(by_row[next]->users());
  return by_row;
}

class BlockBuilder {
 public:
  BlockBuilder(Function& region, Function& block, unsigned rows)
      : region_(region), block_(block), by_row_(values_by_row(region)), copies_(rows), ir_(region.getContext()) {}

  void build() {
    BasicBlock* entry = BasicBlock::Create(ir_.getContext(), "entry", &block_);
    const ReversePostOrderTraversal<Function*> order(&region_);
    for (BasicBlock* original : order)
      copies_[0][original] = BasicBlock::Create(ir_.getContext(), original->getName(), &block_);
    build_fallback();

    ir_.SetInsertPoint(entry);
    for (auto [original, argument] : zip_first(region_.args(), block_.args())) copies_[0][&original] = &argument;
    for (unsigned row = 1; row < rows(); ++row) {
      for (const unsigned index : {kAcross, kItemMemory})
        copies_[row][region_.getArg(index)] = in_row(index, ir_.getInt32(row));
    }
    Instruction* start = go_on_if(ir_.CreateICmpUGE(rows_left(), ir_.getInt32(rows())), &region_.getEntryBlock());
    for (BasicBlock* original : order) copy_block(*original, *start);
    for (BasicBlock* original : order) connect_phis(*original);
  }

 private:
  unsigned rows() const { return copies_.size(); }
  Value* rows_left() const { return block_.getArg(region_.arg_size()); }
  unsigned copy_count(Value* original) const { return by_row_.contains(original) ? rows() : 1; }
  Value* copy_of(Value* original, unsigned row) const {
    return copies_[by_row_.contains(original) ? row : 0].lookup_or(original, original);
  }

  Value* in_row(unsigned parameter, Value* row) {
    Value* first = block_.getArg(parameter);
    if (parameter == kAcross) return ir_.CreateAdd(first, row, "", true, true);
    return ir_.CreatePtrAdd(
        first, ir_.CreateMul(ir_.CreateZExt(row, ir_.getInt64Ty()), block_.getArg(region_.arg_size() + 1)));
  }

  void build_fallback() {
    fallback_ = BasicBlock::Create(ir_.getContext(), "apart", &block_);
    BasicBlock* loop = BasicBlock::Create(ir_.getContext(), "row", &block_);
    BasicBlock* done = BasicBlock::Create(ir_.getContext(), "rows.done", &block_);
    ir_.SetInsertPoint(fallback_);
    Value* count = ir_.CreateBinaryIntrinsic(Intrinsic::umin, rows_left(), ir_.getInt32(rows()));
    ir_.CreateBr(loop);
    ir_.SetInsertPoint(loop);
    PHINode* row = ir_.CreatePHI(ir_.getInt32Ty(), 2);
    SmallVector<Value*> arguments(make_pointer_range(drop_end(block_.args(), 2)));
    for (const unsigned index : {kAcross, kItemMemory}) arguments[index] = in_row(index, row);
    ir_.CreateCall(&region_, arguments);
    Value* next = ir_.CreateAdd(row, ir_.getInt32(1));
    row->addIncoming(ir_.getInt32(0), fallback_);
    row->addIncoming(next, loop);
    ir_.CreateCondBr(ir_.CreateICmpULT(next, count), loop, done);
    ir_.SetInsertPoint(done);
    ir_.CreateRetVoid();
  }

  Instruction* go_on_if(Value* condition, BasicBlock* next) {
    return ir_.CreateCondBr(condition, cast<BasicBlock>(copy_of(next, 0)), fallback_,
                            MDBuilder(ir_.getContext()).createLikelyBranchWeights());
  }

  void require_agreement(Value* condition) {
    Value* agree = ir_.getTrue();
    for (unsigned row = 1; row < rows(); ++row) {
      agree = ir_.CreateAnd(ir_.CreateICmpEQ(copy_of(condition, 0), copy_of(condition, row)), agree);
    }
    BasicBlock* agreed = BasicBlock::Create(ir_.getContext(), "agreed", &block_);
    go_on_if(agree, agreed);
    ir_.SetInsertPoint(agreed);
  }

  void copy_block(BasicBlock& original, Instruction& entry_end) {
    ir_.SetInsertPoint(cast<BasicBlock>(copy_of(&original, 0)));
    for (Instruction& instruction : original) {
      ir_.SetCurrentDebugLocation(instruction.getDebugLoc());
      if (instruction.isTerminator() && by_row_.contains(&instruction)) require_agreement(instruction.getOperand(0));
      for (unsigned row = 0; row < (instruction.isTerminator() ? 1 : copy_count(&instruction)); ++row) {
        Instruction* copy = ir_.Insert(instruction.clone(), instruction.getName());
        if (isa<AllocaInst>(copy)) copy->moveBefore(entry_end.getIterator());
        copies_[row][&instruction] = copy;
        if (isa<PHINode>(copy)) continue;
        for (Use& operand : copy->operands()) operand.set(copy_of(operand, row));
      }
    }
  }

  void connect_phis(BasicBlock& original) {
    for (PHINode& phi : original.phis()) {
      for (unsigned row = 0; row < copy_count(&phi); ++row) {
        auto* copy = cast<PHINode>(copy_of(&phi, row));
        for (unsigned at = 0; at < phi.getNumIncomingValues(); ++at) {
          copy->setIncomingValue(at, copy_of(phi.getIncomingValue(at), row));
          copy->setIncomingBlock(at,
                                 cast<Instruction>(copy_of(phi.getIncomingBlock(at)->getTerminator(), 0))->getParent());
        }
      }
    }
  }

  Function& region_;
  Function& block_;
  SetVector<Value*> by_row_;
  SmallVector<DenseMap<Value*, Value*>> copies_;  // For each row. The first also has what all rows share.
  IRBuilder<> ir_;
  BasicBlock* fallback_ = nullptr;
};

}  // namespace

bool suits_row_blocks(Function& region) {
  if (region.getInstructionCount() > kMaxInstructions) return false;
  const SetVector<Value*> by_row = values_by_row(region);
  const LoopInfo loops{DominatorTree(region)};
  df_iterator_default_set<BasicBlock*> after_effects;
  for (BasicBlock& block : region) {
    if (none_of(block, [](const Instruction& instruction) { return instruction.mayHaveSideEffects(); })) continue;
    for ([[maybe_unused]] BasicBlock* reached : depth_first_ext(&block, after_effects)) continue;
  }

  unsigned loads = 0;
  for (BasicBlock& block : region) {
    if (by_row.contains(block.getTerminator()) && (loops[&block] || after_effects.contains(&block))) return false;
    for (Instruction& instruction : block) {
      if (instruction.isAtomic() || instruction.isVolatile()) return false;
      if (isa<LoadInst>(instruction)) loads += loops[&block] && !by_row.contains(&instruction) ? kManyLoads : 1;
    }
  }
  return loads >= kManyLoads;
}

Function* make_row_block(Function& region, unsigned rows, Remarks& remarks) {
  ensure(!is_verifying() || suits_row_blocks(region), "the region suits row blocks");
  // Threading jumps can leave such blocks, and phis still name them.
  EliminateUnreachableBlocks(region);
  LLVMContext& context = region.getContext();
  SmallVector<Type*> types(region.getFunctionType()->params());
  types.append({Type::getInt32Ty(context), Type::getInt64Ty(context)});
  Function* block = Function::Create(FunctionType::get(region.getReturnType(), types, false), region.getLinkage(),
                                     region.getName() + ".rows", region.getParent());
  BlockBuilder(region, *block, rows).build();
  remarks.note(Transformation::row_blocks);
  const auto all = instructions(region);
  const auto first_load = find_if(
      all, [](const Instruction& instruction) { return isa<LoadInst>(instruction) && instruction.getDebugLoc(); });
  if (first_load != all.end()) remarks.add(*first_load, std::to_string(rows) + " rows of work-items run together");
  return block;
}

}  // namespace weft::compiler

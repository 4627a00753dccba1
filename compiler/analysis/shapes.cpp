#include "compiler/analysis/shapes.h"

#include <llvm/IR/CFG.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "compiler/analysis/calls.h"
#include "compiler/analysis/objects.h"
#include "compiler/analysis/signals.h"
#include "compiler/ir_contract.h"

namespace weft::compiler {

using namespace llvm;

namespace {

constexpr Stride kUniform = 0;
constexpr Stride kVarying = std::nullopt;

}  // namespace

// Starts by taking everything for uniform, and weakens that until nothing changes.
Shapes::Shapes(Function& function, const ShapeQuestion& question)
    : tree_(function),
      scope_(question.scope),
      fits_32_bits_(question.fits_32_bits),
      disjoint_buffers_(question.disjoint_buffers) {
  if (scope_ != Scope::vector) {
    const auto signals = make_filter_range(instructions(function), receives_signal);
    after_signals_ = reached_before_barrier(SmallVector<const Instruction*>(make_pointer_range(signals)));
    for (const Instruction& write : instructions(function)) {
      if (write.mayWriteToMemory() && !isa<LoadInst>(write)) written_objects_.insert_range(objects_of(write));
    }
  }
  for (const auto [argument, stride] : zip_equal(function.args(), question.arguments)) strides_[&argument] = stride;
  do {
    changed_ = false;
    for (const ControlNode* node : tree_.in_order()) {
      visit_entry(*node);
      if (node->is_loop()) continue;
      for (const Instruction& instruction : *node->block) visit(instruction);
      visit_exits(node->block);
    }
  } while (changed_);
}

Stride Shapes::stride(const Value* value) const { return strides_.lookup_or(value, kUniform); }

bool Shapes::branch_diverges(const BasicBlock* block) const {
  const auto* branch = dyn_cast<BranchInst>(block->getTerminator());
  return branch && branch->isConditional() && !is_uniform(branch->getCondition());
}

bool Shapes::runs_with_all_lanes(const BasicBlock* block) const {
  const ControlNode* owner = mask_owners_.lookup(&tree_.node(block));
  while (owner->parent && owner->parent->body == owner && !loop_diverges(owner->block)) {
    owner = mask_owners_.lookup(owner->parent);
  }
  return owner == &tree_.root();
}

void Shapes::visit_entry(const ControlNode& node) {
  if (!node.parent || node.parent->body == &node) {
    mask_owners_[&node] = &node;
    return;
  }
  const ControlNode* parent_owner = mask_owners_.lookup(node.parent);
  unsigned edges = 0;
  bool all_lanes_come = true;
  bool leaves_divergent_loop = false;
  for (const BasicBlock* from : predecessors(node.block)) {
    const Loop* loop = tree_.loops()[from];
    if (node.is_loop() && loop && loop->getHeader() == node.block) continue;
    const ControlNode* owner = mask_owners_.lookup(&tree_.node(from));
    for (; loop && !loop->contains(node.block); loop = loop->getParentLoop()) {
      leaves_divergent_loop |= loop_diverges(loop->getHeader());
      owner = mask_owners_.lookup(&tree_.target(loop->getHeader()));
    }
    all_lanes_come &= owner == parent_owner && !branch_diverges(from) && !leaves_divergent_loop;
    ++edges;
  }
  mask_owners_[&node] = node.always_reached || all_lanes_come ? parent_owner : &node;
  if (leaves_divergent_loop || (edges > 1 && !all_lanes_come)) joins_.insert(node.block);
}

void Shapes::visit_exits(const BasicBlock* block) {
  for (const BasicBlock* to : successors(block)) {
    bool all_lanes_leave = !branch_diverges(block);
    const ControlNode* owner = mask_owners_.lookup(&tree_.node(block));
    for (const Loop* loop = tree_.loops()[block]; loop && !loop->contains(to); loop = loop->getParentLoop()) {
      const ControlNode& left = tree_.target(loop->getHeader());
      all_lanes_leave &= owner == left.body && !loop_diverges(left.block);
      if (!all_lanes_leave) changed_ |= divergent_loops_.insert(left.block).second;
      owner = mask_owners_.lookup(&left);
    }
  }
}

void Shapes::visit(const Instruction& instruction) {
  if (instruction.isTerminator()) return;
  const auto* phi = dyn_cast<PHINode>(&instruction);
  const Stride found = phi ? stride_of_phi(*phi) : stride_of_result(instruction);
  const auto [entry, is_new] = strides_.try_emplace(&instruction, found);
  if (is_new) {
    // A header's phi was judged without its back edge.
    changed_ |= phi && tree_.loops().isLoopHeader(phi->getParent());
  } else if (entry->second && entry->second != found) {
    entry->second = entry->second == kUniform ? found : kVarying;
    changed_ = true;
  }
}

// Than another work-item does from the same address. Without a signal before it, a plain read that did would be a race.
bool Shapes::may_read_another_value(const Instruction& instruction) const {
  if (scope_ == Scope::vector) return false;
  if (instruction.isVolatile() || instruction.isAtomic()) return true;
  const auto* load = dyn_cast<LoadInst>(&instruction);
  if (load && load->getPointerAddressSpace() == kConstantSpace) return false;
  // A whole vector is loaded for one element, while other work-items may write the rest.
  const auto is_written = [&](const Value* object) {
    return any_of(written_objects_, [&](const Value* other) { return may_overlap(object, other, disjoint_buffers_); });
  };
  if (load && load->getType()->isVectorTy() && any_of(objects_of(*load), is_written)) return true;
  return instruction.mayReadFromMemory() && !instruction.hasMetadata(LLVMContext::MD_invariant_load) &&
         after_signals_.contains(&instruction);
}

Stride Shapes::stride_of_phi(const PHINode& phi) const {
  if (is_join(phi.getParent())) return kVarying;
  std::optional<Stride> agreed;
  for (const Value* incoming : phi.incoming_values()) {
    if (isa<UndefValue>(incoming) || (isa<Instruction>(incoming) && !strides_.contains(incoming))) continue;
    if (agreed && *agreed != stride(incoming)) return kVarying;
    agreed = stride(incoming);
  }
  return agreed.value_or(kUniform);
}

Stride Shapes::stride_of_result(const Instruction& instruction) const {
  if (isa<AllocaInst, AtomicRMWInst, AtomicCmpXchgInst>(instruction)) return kVarying;
  if (may_read_another_value(instruction)) return kVarying;
  if (const auto* call = dyn_cast<CallInst>(&instruction)) {
    const bool in_vector = scope_ == Scope::vector;
    if (is_stride_hint(*call)) return in_vector ? cast<ConstantInt>(call->getArgOperand(1))->getSExtValue() : kVarying;
    if (calls_prefix(*call, primitive::kAllLanesPrefix)) return in_vector ? kUniform : kVarying;
    if (!call->onlyReadsMemory() && !isa<MemIntrinsic>(call)) return kVarying;
  }
  if (all_of(instruction.operands(), [&](const Value* operand) { return is_uniform(operand); })) return kUniform;

  if (const auto* select = dyn_cast<SelectInst>(&instruction)) {
    const Stride first = stride(select->getTrueValue());
    return is_uniform(select->getCondition()) && first == stride(select->getFalseValue()) ? first : kVarying;
  }
  // Strides that cancel leave a value that is uniform only modulo 2^32.
  const Stride linear =
      linear_stride(instruction, fits_32_bits_, [&](const Value* operand) { return stride(operand); });
  return linear == kUniform ? kVarying : linear;
}

Value* create_stride_hint(IRBuilderBase& builder, Value* value, int64_t stride) {
  std::string name(mark::kStrideHintPrefix);
  raw_string_ostream(name) << *value->getType();
  FunctionCallee hint = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      name, value->getType(), value->getType(), builder.getInt64Ty());
  auto* function = cast<Function>(hint.getCallee());
  function->setDoesNotAccessMemory();
  function->setDoesNotThrow();
  function->setWillReturn();
  function->setConvergent();
  return builder.CreateCall(hint, {value, builder.getInt64(stride)});
}

bool is_stride_hint(const Instruction& instruction) { return calls_prefix(instruction, mark::kStrideHintPrefix); }

}  // namespace weft::compiler

#include "compiler/passes/warps.h"

#include <llvm/IR/CFG.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "compiler/analysis/calls.h"
#include "compiler/analysis/signals.h"
#include "compiler/ir_contract.h"

namespace weft::compiler {

using namespace llvm;

namespace {

constexpr uint64_t kLocalFenceFlag = 1;
constexpr auto kFences = std::to_array<StringRef>(
    {"_Z9mem_fence", "_Z14read_mem_fence", "_Z15write_mem_fence", "_Z22atomic_work_item_fence"});

bool may_be_local(const Value* value) {
  return value->getType()->isPointerTy() &&
         is_contained({kLocalSpace, kGenericSpace}, value->getType()->getPointerAddressSpace());
}

bool touches_local_memory(const Instruction& instruction) {
  if (!instruction.mayReadOrWriteMemory()) return false;
  if (const Value* address = getLoadStorePointerOperand(&instruction)) return may_be_local(address);
  return any_of(instruction.operand_values(), may_be_local);
}

// Atomic functions are still calls, so they are not volatile.
bool expects_a_warp(const Instruction& instruction) {
  if (instruction.isVolatile()) return touches_local_memory(instruction);
  if (none_of(kFences, [&](StringRef name) { return calls_prefix(instruction, name); })) return false;
  const auto* flags = dyn_cast<ConstantInt>(cast<CallInst>(instruction).getArgOperand(0));
  return !flags || (flags->getZExtValue() & kLocalFenceFlag) != 0;
}

// All that can run before one of `ends` and after the last barrier.
DenseSet<const Instruction*> leading_to(ArrayRef<const Instruction*> ends) {
  DenseSet<const Instruction*> reached(ends.begin(), ends.end());
  SmallVector<const Instruction*> pending(ends);
  const auto reach = [&](const Instruction& earlier) {
    if (callee_name(earlier) != primitive::kBarrier && reached.insert(&earlier).second) pending.push_back(&earlier);
  };
  while (!pending.empty()) {
    const Instruction* instruction = pending.pop_back_val();
    if (instruction->getPrevNode()) {
      reach(*instruction->getPrevNode());
      continue;
    }
    for (const BasicBlock* block : predecessors(instruction->getParent())) reach(block->back());
  }
  return reached;
}

// Lanes copy one at a time, so all must have read before any writes.
void split_copies(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    auto* copy = dyn_cast<MemTransferInst>(&instruction);
    const auto* length = copy ? dyn_cast<ConstantInt>(copy->getLength()) : nullptr;
    if (!length || !may_be_local(copy->getRawSource()) || !may_be_local(copy->getRawDest())) continue;
    IRBuilder<> ir(&function.getEntryBlock().front());
    AllocaInst* own = ir.CreateAlloca(ArrayType::get(ir.getInt8Ty(), length->getZExtValue()));
    own->setAlignment(copy->getSourceAlign().valueOrOne());
    ir.SetInsertPoint(copy);
    ir.CreateMemCpy(own, own->getAlign(), copy->getRawSource(), own->getAlign(), copy->getLength());
    ir.CreateMemCpy(copy->getRawDest(), copy->getDestAlign(), own, own->getAlign(), copy->getLength());
    copy->eraseFromParent();
  }
}

FunctionCallee warp_step(Module& module) {
  FunctionCallee step = module.getOrInsertFunction(mark::kWarpStep, Type::getVoidTy(module.getContext()));
  auto* function = cast<Function>(step.getCallee());
  function->setDoesNotThrow();
  function->setWillReturn();
  function->setConvergent();
  function->setOnlyAccessesInaccessibleMemory();
  return step;
}

}  // namespace

bool runs_as_warps(const Module& module, const KernelInfo& kernel, Warps setting) {
  const bool has_local_memory = kernel.local_bytes != 0 || any_of(kernel.arguments, [](const ArgumentInfo& argument) {
                                  return argument.kind == ArgumentKind::local_pointer;
                                });
  if (setting == Warps::never || !has_local_memory || kernel.sub_group_size != 0) return false;
  return setting == Warps::with_local_memory ||
         any_of(module, [](const Function& function) { return any_of(instructions(function), expects_a_warp); });
}

LaneAxis lane_axis_for_warps(const Facts& facts) {
  const abi::Extent& size = facts.local_size;
  const bool is_whole = (size[0] != 0 ? size[0] : facts.size_multiple[0]) % kWarpSize == 0;
  return is_whole || (size[1] == 1 && size[2] == 1) ? LaneAxis::x : LaneAxis::linear;
}

void have_local_accesses_inlined(Function& function) {
  if (any_of(instructions(function), touches_local_memory))
    IRBuilder<>(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca()).CreateCall(warp_step(*function.getParent()));
}

void add_warp_steps(Function& function) {
  remove_warp_steps(function);
  split_copies(function);
  SmallVector<Instruction*> accesses;
  SmallVector<const Instruction*> writes;
  for (Instruction& instruction : instructions(function)) {
    if (!touches_local_memory(instruction)) continue;
    accesses.push_back(&instruction);
    if (!isa<LoadInst>(instruction) && instruction.mayWriteToMemory()) writes.push_back(&instruction);
  }
  const DenseSet<const Instruction*> before = leading_to(writes);
  const DenseSet<const Instruction*> after = reached_before_barrier(writes);
  erase_if(accesses, [&](const Instruction* access) { return !before.contains(access) && !after.contains(access); });

  // Without a step where paths meet, LLVM would make `if (c) A; if (!c) B;` the two sides of one branch.
  const SmallVector<const Instruction*> ordered(accesses.begin(), accesses.end());
  const DenseSet<const Instruction*> before_one = leading_to(ordered);
  const DenseSet<const Instruction*> after_one = reached_before_barrier(ordered);
  for (BasicBlock& block : function) {
    if (block.hasNPredecessorsOrMore(2) && before_one.contains(&block.front()) && after_one.contains(&block.front()))
      IRBuilder<>(&block, block.getFirstInsertionPt()).CreateCall(warp_step(*function.getParent()));
  }
  for (Instruction* access : accesses) {
    for (Instruction* place : {access, access->getNextNode()})
      IRBuilder<>(place).CreateFence(AtomicOrdering::AcquireRelease, SyncScope::SingleThread);
    IRBuilder<>(access).CreateCall(warp_step(*function.getParent()));
  }
}

void remove_warp_steps(Function& function) {
  for (CallInst* step : calls_to(function, mark::kWarpStep)) step->eraseFromParent();
}

}  // namespace weft::compiler

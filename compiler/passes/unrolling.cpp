#include "compiler/passes/unrolling.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "compiler/analysis/calls.h"
#include "compiler/ir_contract.h"

namespace weft::compiler {

using namespace llvm;

namespace {

constexpr uint64_t kMaxUnrolledInstructions = 2500;
// Twice LLVM's own limit for `#pragma unroll`, which it does not apply to a given count or to nests as a whole.
constexpr uint64_t kMaxRequestedInstructions = 1 << 15;
// A larger array would be spilled anyway.
constexpr uint64_t kMaxArrayBytes = 256;
// Each barrier starts a region, whose loops take long to compile.
constexpr uint64_t kMaxUnrolledBarriers = 20;

bool indexes_small_array(const Instruction& instruction, const Loop& loop) {
  const Value* address = getLoadStorePointerOperand(&instruction);
  if (!address || loop.isLoopInvariant(address)) return false;
  const auto* array = dyn_cast<AllocaInst>(getUnderlyingObject(address));
  return array && array->getAllocationSize(array->getDataLayout()).value_or(TypeSize::getZero()) <= kMaxArrayBytes;
}

uint64_t requested_copies(Loop& loop, ScalarEvolution& evolution) {
  if (hasUnrollTransformation(&loop) != TM_ForcedByUser) return 1;
  const uint64_t trips = evolution.getSmallConstantTripCount(&loop);
  const std::optional<int> count = getOptionalIntLoopAttribute(&loop, "llvm.loop.unroll.count");
  if (!count) return std::max<uint64_t>(trips, 1);
  return trips == 0 ? *count : std::min<uint64_t>(*count, trips);
}

bool gains_from_unrolling(const Loop& loop) {
  return any_of(loop.blocks(), [&](const BasicBlock* block) {
    return any_of(*block, [&](const Instruction& access) { return indexes_small_array(access, loop); });
  });
}

bool leaves_early_and_writes(const Loop& loop) {
  return !loop.getExitingBlock() && !gains_from_unrolling(loop) &&
         any_of(loop.blocks(), [](const BasicBlock* block) { return any_of(*block, IsaPred<StoreInst>); });
}

// Returns how many barriers the loop may have afterwards.
uint64_t limit_barriers(Loop& loop, const LoopInfo& loops, ScalarEvolution& evolution) {
  uint64_t barriers = 0;
  for (Loop* inner : loop) barriers += limit_barriers(*inner, loops, evolution);
  for (const BasicBlock* block : loop.blocks()) {
    if (loops[block] != &loop) continue;
    barriers += count_if(*block, [](const Instruction& call) { return callee_name(call) == primitive::kBarrier; });
  }
  const uint64_t unrolled = barriers * std::max(evolution.getSmallConstantTripCount(&loop), 1U);
  if (unrolled <= kMaxUnrolledBarriers || hasUnrollTransformation(&loop) != TM_Unspecified) return unrolled;
  loop.setLoopAlreadyUnrolled();
  return barriers;
}

// Returns the loop's size afterwards.
uint64_t decide(Loop& loop, const LoopInfo& loops, ScalarEvolution& evolution) {
  uint64_t size = 0;
  for (Loop* inner : loop) size += decide(*inner, loops, evolution);
  for (const BasicBlock* block : loop.blocks()) size += loops[block] == &loop ? block->size() : 0;
  if (hasUnrollTransformation(&loop) == TM_Unspecified) {
    const uint64_t unrolled = size * evolution.getSmallConstantTripCount(&loop);
    if (unrolled == 0 || unrolled > kMaxUnrolledInstructions || !gains_from_unrolling(loop)) {
      // Each copy would keep a branch of its own, and seldom run.
      if (leaves_early_and_writes(loop)) loop.setLoopAlreadyUnrolled();
      return size;
    }
    addStringMetadataToLoop(&loop, "llvm.loop.unroll.full", 1);
    return unrolled;
  }
  const uint64_t unrolled = size * requested_copies(loop, evolution);
  if (unrolled == size || unrolled <= kMaxRequestedInstructions) return unrolled;
  loop.setLoopAlreadyUnrolled();
  return size;
}

}  // namespace

PreservedAnalyses RequestUnrolling::run(Function& function, FunctionAnalysisManager& analyses) {
  const LoopInfo& loops = analyses.getResult<LoopAnalysis>(function);
  for (Loop* loop : loops) {
    ScalarEvolution& evolution = analyses.getResult<ScalarEvolutionAnalysis>(function);
    limit_barriers(*loop, loops, evolution);
    decide(*loop, loops, evolution);
  }
  return PreservedAnalyses::all();
}

}  // namespace weft::compiler

#include "compiler/passes/row_walks.h"

#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/Transforms/Utils/UnrollLoop.h>

#include "compiler/analysis/address_patterns.h"
#include "compiler/analysis/item_parameters.h"
#include "compiler/analysis/remarks.h"
#include "compiler/analysis/walks.h"
#include "compiler/passes/element_runs.h"

namespace weft::compiler {

using namespace llvm;

namespace {

// In a longer loop, the accesses are a small part of the work.
constexpr size_t kMaxInstructionsPerWalk = 30;
constexpr size_t kMaxInstructions = 120;
// Bounds the growth of a kernel with many loops.
constexpr size_t kMaxLoops = 8;

}  // namespace

void unroll_row_walks(Function& item, const Facts& facts, unsigned width, const TargetTransformInfo& costs,
                      Remarks& remarks) {
  const Shapes shapes(item, across(Scope::vector, item, facts));
  if (shapes.tree().loops().empty()) return;
  Walks walks(item);
  Evolution& evolution = walks.evolution();
  const auto is_walk = [&](const Instruction& access) {
    return could_join_a_run(access) && is_scattered(access, shapes, width) && walks.takes_next_element(access);
  };
  const auto is_call = [](const Instruction& step) { return isa<CallInst>(step) && !isa<IntrinsicInst>(step); };

  SmallVector<std::pair<Loop*, const Instruction*>> chosen;
  for (Loop* loop : evolution.loops.getLoopsInPreorder()) {
    const BasicBlock& body = *loop->getHeader();
    if (loop->getNumBlocks() != 1 || shapes.loop_diverges(&body) || any_of(body, is_call)) continue;
    if (body.size() <= std::min(kMaxInstructions, kMaxInstructionsPerWalk * count_if(body, is_walk)) &&
        evolution.scalars.hasLoopInvariantBackedgeTakenCount(loop) && chosen.size() < kMaxLoops)
      chosen.emplace_back(loop, &*find_if(body, is_walk));
  }

  OptimizationRemarkEmitter unheard(&item, nullptr);
  for (const auto [loop, walk] : chosen) {
    remarks.add(*walk, "each work-item walks along a row of its own, so the loop is unrolled");
    const UnrollLoopOptions options{.Count = kRunBytes * 8 / getLoadStoreType(walk)->getScalarSizeInBits(),
                                    .Force = false,
                                    .Runtime = true,
                                    .AllowExpensiveTripCount = true,
                                    .UnrollRemainder = false,
                                    .ForgetAllSCEV = false,
                                    .SCEVExpansionBudget = 0};
    if (UnrollLoop(loop, options, &evolution.loops, &evolution.scalars, &evolution.dominators, &evolution.assumptions,
                   &costs, &unheard, /*PreserveLCSSA=*/true) != LoopUnrollResult::Unmodified)
      remarks.note(Transformation::row_walks);
  }
}

}  // namespace weft::compiler

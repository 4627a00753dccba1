#include "compiler/passes/mixed_wraps.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

namespace weft::compiler {

using namespace llvm;

namespace {

// A phi that is no recurrence yet may become one under the vectorizer's assumptions.
bool may_count(const SCEV* value, const Loop& loop) {
  return SCEVExprContains(value, [&](const SCEV* part) {
    if (const auto* recurrence = dyn_cast<SCEVAddRecExpr>(part)) return recurrence->getLoop() == &loop;
    const auto* unknown = dyn_cast<SCEVUnknown>(part);
    const auto* phi = unknown ? dyn_cast<PHINode>(unknown->getValue()) : nullptr;
    return phi && phi->getParent() == loop.getHeader();
  });
}

bool has_mixed_wraps(const Loop& loop, ScalarEvolution& evolution) {
  // The number of iterations may itself hold only if a counter does not wrap, as with `i <= n` without sign.
  SmallVector<const SCEVPredicate*> assumed;
  evolution.getPredicatedBackedgeTakenCount(&loop, assumed);
  evolution.getPredicatedSymbolicMaxBackedgeTakenCount(&loop, assumed);
  const Type* seen = nullptr;
  // A narrow counter is there to wrap, so it needs no second width to be refused.
  const auto is_another_width = [&](const Type* type) {
    return type->getScalarSizeInBits() < 32 || (seen = seen ? seen : type) != type;
  };
  for (const SCEVPredicate* predicate : assumed) {
    const auto* no_wrap = dyn_cast<SCEVWrapPredicate>(predicate);
    if (no_wrap && is_another_width(evolution.getEffectiveSCEVType(no_wrap->getExpr()->getType()))) return true;
  }
  const auto extends_another_width = [&](const SCEV* part) {
    if (!isa<SCEVZeroExtendExpr, SCEVSignExtendExpr>(part)) return false;
    const SCEV* narrow = cast<SCEVCastExpr>(part)->getOperand();
    return may_count(narrow, loop) && is_another_width(narrow->getType());
  };
  return any_of(loop.blocks(), [&](BasicBlock* block) {
    return any_of(*block, [&](Instruction& value) {
      return evolution.isSCEVable(value.getType()) &&
             SCEVExprContains(evolution.getSCEV(&value), extends_another_width);
    });
  });
}

}  // namespace

PreservedAnalyses KeepMixedWrapsScalar::run(Function& function, FunctionAnalysisManager& analyses) {
  for (Loop* loop : analyses.getResult<LoopAnalysis>(function).getLoopsInPreorder()) {
    if (loop->isInnermost() && has_mixed_wraps(*loop, analyses.getResult<ScalarEvolutionAnalysis>(function)))
      addStringMetadataToLoop(loop, "llvm.loop.isvectorized", 1);
  }
  return PreservedAnalyses::all();
}

}  // namespace weft::compiler

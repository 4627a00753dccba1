#include "compiler/analysis/work.h"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/analysis/evolution.h"
#include "compiler/analysis/item_parameters.h"

namespace weft::compiler {

using namespace llvm;

namespace {

constexpr double kUnknownTrips = 8;
constexpr double kCallInstructions = 20;

}  // namespace

double instructions_run(Function& item, const ArgumentFacts& values) {
  Evolution evolution(item);
  ValueToSCEVMapTy known;
  for (const auto [index, value] : values) {
    Argument* argument = item.getArg(kFirstArgument + index);
    if (argument->getType()->isIntegerTy()) known[argument] = evolution.scalars.getConstant(argument->getType(), value);
  }
  // The first work-item stands for all.
  for (const unsigned id : {kAlong, kAcross, kBeyond})
    known[item.getArg(id)] = evolution.scalars.getZero(item.getArg(id)->getType());

  DenseMap<const Loop*, double> runs;
  for (const Loop* loop : evolution.loops.getLoopsInPreorder()) {
    const SCEV* count = evolution.scalars.getBackedgeTakenCount(loop);
    if (!isa<SCEVCouldNotCompute>(count)) count = SCEVParameterRewriter::rewrite(count, evolution.scalars, known);
    const auto* constant = dyn_cast<SCEVConstant>(count);
    // A loop that these values skip seems to count down from 0.
    const bool is_known = constant && constant->getAPInt().isNonNegative();
    runs[loop] = runs.lookup_or(loop->getParentLoop(), 1.0) *
                 (is_known ? constant->getAPInt().roundToDouble() + 1 : kUnknownTrips);
  }
  double total = 0;
  for (const BasicBlock& block : item) {
    double size = 0;
    for (const Instruction& instruction : block)
      size += isa<CallInst>(instruction) && !isa<IntrinsicInst>(instruction) ? kCallInstructions : 1;
    total += size * runs.lookup_or(evolution.loops[&block], 1.0);
  }
  return total;
}

}  // namespace weft::compiler

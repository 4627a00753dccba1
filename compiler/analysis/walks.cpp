#include "compiler/analysis/walks.h"

#include <llvm/Analysis/IVDescriptors.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/CheckedArithmetic.h>

namespace weft::compiler {

using namespace llvm;

namespace {

// Bounds the work for each access.
constexpr unsigned kMaxExpressionSize = 200;
// A loop that is known to be shorter fills no vector.
constexpr unsigned kLeastTrips = 8;

}  // namespace

std::optional<int64_t> Walks::step_of(const SCEV* expression, const Loop& loop) {
  ScalarEvolution& scalars = evolution_.scalars;
  if (scalars.isLoopInvariant(expression, &loop)) return 0;
  const auto value_of = [](const SCEV* known) {
    return isa<SCEVConstant>(known) ? cast<SCEVConstant>(known)->getAPInt().trySExtValue() : std::nullopt;
  };
  const ArrayRef<const SCEV*> parts = expression->operands();
  if (const auto* walk = dyn_cast<SCEVAddRecExpr>(expression)) return value_of(walk->getStepRecurrence(scalars));
  if (isa<SCEVCastExpr>(expression)) return step_of(parts[0], loop);
  if (isa<SCEVMulExpr>(expression) && parts.size() == 2) {
    const std::optional<int64_t> factor = value_of(parts[0]);
    const std::optional<int64_t> step = step_of(parts[1], loop);
    return factor && step ? checkedMul(*factor, *step) : std::nullopt;
  }
  if (!isa<SCEVAddExpr>(expression)) return std::nullopt;
  std::optional<int64_t> sum = 0;
  for (const SCEV* term : parts) {
    const std::optional<int64_t> step = step_of(term, loop);
    sum = sum && step ? checkedAdd(*sum, *step) : std::nullopt;
  }
  return sum;
}

std::optional<int64_t> Walks::step_of(const Instruction& access) {
  const Loop* loop = evolution_.loops[access.getParent()];
  auto* pointer = const_cast<Value*>(getLoadStorePointerOperand(&access));
  if (!loop || !pointer || access.isVolatile() || access.isAtomic()) return std::nullopt;
  const SCEV* address = evolution_.scalars.getSCEV(pointer);
  return address->getExpressionSize() <= kMaxExpressionSize ? step_of(address, *loop) : std::nullopt;
}

bool Walks::takes_next_element(const Instruction& access) {
  const std::optional<int64_t> step = step_of(access);
  return step && !getLoadStoreType(&access)->isVectorTy() &&
         *step == static_cast<int64_t>(access.getDataLayout().getTypeAllocSize(getLoadStoreType(&access)));
}

bool Walks::suits_vectors(const Instruction& instruction, const Loop& loop) {
  if (instruction.getType()->isVectorTy()) return false;
  if (isa<LoadInst>(instruction) && step_of(instruction) == 0) return true;
  if (isa<LoadInst, StoreInst>(instruction)) return takes_next_element(instruction);
  // Integers may be summed in any order, and floats may not.
  if (isa<PHINode>(instruction) && instruction.getParent() == loop.getHeader()) {
    auto* phi = const_cast<PHINode*>(cast<PHINode>(&instruction));
    if (RecurrenceDescriptor::isFixedOrderRecurrence(phi, const_cast<Loop*>(&loop), &evolution_.dominators))
      return true;
    RecurrenceDescriptor reduction;
    return phi->getType()->isIntOrPtrTy() &&
           (isa<SCEVAddRecExpr>(evolution_.scalars.getSCEV(phi)) ||
            RecurrenceDescriptor::isReductionPHI(phi, const_cast<Loop*>(&loop), reduction));
  }
  return !instruction.mayReadOrWriteMemory() && (!isa<CallInst>(instruction) || isa<IntrinsicInst>(instruction));
}

bool Walks::has_vector_iterations(const BasicBlock& block) {
  const Loop* loop = evolution_.loops[&block];
  if (!loop || !loop->isInnermost()) return false;
  const auto [known, is_new] = has_vector_iterations_.try_emplace(loop);
  if (!is_new) return known->second;
  const unsigned most_trips = evolution_.scalars.getSmallConstantMaxTripCount(loop);
  known->second = loop->isLoopSimplifyForm() && loop->getExitingBlock() &&
                  evolution_.scalars.hasLoopInvariantBackedgeTakenCount(loop) &&
                  (most_trips == 0 || most_trips >= kLeastTrips) && all_of(loop->blocks(), [&](const BasicBlock* part) {
                    return all_of(*part, [&](const Instruction& step) { return suits_vectors(step, *loop); });
                  });
  return known->second;
}

}  // namespace weft::compiler

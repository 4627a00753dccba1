#include "compiler/analysis/retry_loops.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/IR/Instructions.h>

namespace weft::compiler {

using namespace llvm;

namespace {

// A retry loop decides soon after its exchange.
constexpr unsigned kMaxBlocksAfterExchange = 32;

// What values are known to be on one path.
struct Known {
  SmallDenseMap<const Value*, Value*, 16> values;

  Value* operator()(Value* value) const { return values.lookup_or(value, value); }
};

// Follows the paths from an exchange to the next turn of its loop, given how the exchange ended.
class Paths {
 public:
  using Test = function_ref<bool(const Known&)>;

  Paths(const Loop& loop, AtomicCmpXchgInst& exchange, bool succeeded)
      : loop_(loop), exchange_(exchange), succeeded_(succeeded) {}

  bool all_pass(Test at_next_turn) { return follow(*exchange_.getNextNode(), Known(), at_next_turn); }

 private:
  Value* simplified(Instruction& instruction, const Known& known) const {
    if (auto* part = dyn_cast<ExtractValueInst>(&instruction); part && part->getAggregateOperand() == &exchange_) {
      if (part->getIndices().front() == 1) return ConstantInt::getBool(part->getContext(), succeeded_);
      return succeeded_ ? exchange_.getCompareOperand() : nullptr;
    }
    const SmallVector<Value*> operands = map_to_vector(instruction.operand_values(), std::cref(known));
    // Some loops compare what was expected and what was found as floats. A NaN keeps those going in any variant.
    if (auto* test = dyn_cast<FCmpInst>(&instruction); test && test->isEquality() && operands[0] == operands[1])
      return ConstantInt::getBool(test->getType(),
                                  is_contained({CmpInst::FCMP_OEQ, CmpInst::FCMP_UEQ}, test->getPredicate()));
    return simplifyInstructionWithOperands(&instruction, operands, instruction.getDataLayout());
  }

  bool follow(Instruction& first, Known known, Test at_next_turn) {
    if (++blocks_ > kMaxBlocksAfterExchange) return false;
    BasicBlock* block = first.getParent();
    for (Instruction& instruction : make_range(first.getIterator(), block->getTerminator()->getIterator())) {
      Value* value = instruction.mayReadOrWriteMemory() ? nullptr : simplified(instruction, known);
      known.values[&instruction] = value ? value : &instruction;
    }
    auto* branch = cast<BranchInst>(block->getTerminator());
    const auto* decided = branch->isConditional() ? dyn_cast<ConstantInt>(known(branch->getCondition())) : nullptr;
    return all_of(successors(block), [&](BasicBlock* next) {
      if (!loop_.contains(next) || (decided && next != branch->getSuccessor(decided->isZero() ? 1 : 0))) return true;
      if (next == loop_.getHeader()) return at_next_turn(known);
      Known there = known;
      for (PHINode& phi : next->phis()) there.values[&phi] = known(phi.getIncomingValueForBlock(block));
      return follow(*next->getFirstNonPHIIt(), std::move(there), at_next_turn);
    });
  }

  const Loop& loop_;
  AtomicCmpXchgInst& exchange_;
  bool succeeded_;
  unsigned blocks_ = 0;
};

Value* same_bits(Value* value) {
  while (isa<BitCastInst, FreezeInst>(value)) value = cast<Instruction>(value)->getOperand(0);
  return value;
}

bool is_read_in_loop(Value* value, const Value* address, const Loop& loop) {
  auto* read = dyn_cast<Instruction>(same_bits(value));
  if (auto* part = dyn_cast_if_present<ExtractValueInst>(read)) read = dyn_cast<AtomicCmpXchgInst>(part->getOperand(0));
  return isa_and_present<LoadInst, AtomicRMWInst, AtomicCmpXchgInst>(read) && loop.contains(read) &&
         read->getOperand(0)->stripPointerCasts() == address->stripPointerCasts();
}

// On every turn but perhaps the first.
bool expects_what_it_read(const Loop& loop, AtomicCmpXchgInst& exchange) {
  const Value* address = exchange.getPointerOperand();
  auto* carried = dyn_cast<PHINode>(same_bits(exchange.getCompareOperand()));
  if (!carried || carried->getParent() != loop.getHeader())
    return is_read_in_loop(exchange.getCompareOperand(), address, loop);
  return Paths(loop, exchange, false).all_pass([&](const Known& known) {
    Value* next = carried->getIncomingValueForBlock(loop.getLoopLatch());
    return is_read_in_loop(known(same_bits(next)), address, loop);
  });
}

}  // namespace

bool only_retries(const Loop& loop, const DominatorTree& dominators) {
  const auto is_retried = [&](Instruction& instruction) {
    auto* exchange = dyn_cast<AtomicCmpXchgInst>(&instruction);
    return exchange && loop.isLoopInvariant(exchange->getPointerOperand()->stripPointerCasts()) &&
           Paths(loop, *exchange, true).all_pass([](const Known&) { return false; }) &&
           expects_what_it_read(loop, *exchange);
  };
  return any_of(loop.blocks(), [&](BasicBlock* block) {
    return dominators.dominates(block, loop.getLoopLatch()) && any_of(*block, is_retried);
  });
}

}  // namespace weft::compiler

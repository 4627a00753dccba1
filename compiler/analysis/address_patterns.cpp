#include "compiler/analysis/address_patterns.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/analysis/shapes.h"
#include "compiler/ir_contract.h"

namespace weft::compiler {

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

// Beyond this, a stride that holds modulo 2^32 says nothing about addresses.
constexpr int64_t kMaxStride = int64_t{1} << 23;

class Guesser {
 public:
  Guesser(const Shapes& shapes, unsigned width) : shapes_(shapes), width_(width) {}

  Stride likely(const Value* value, unsigned depth) {
    if (const Stride certain = shapes_.stride(value)) return certain;
    const auto* instruction = dyn_cast<Instruction>(value);
    if (!instruction || depth > kMaxAddressDepth) return std::nullopt;
    if (const auto known = known_.find(value); known != known_.end()) return known->second;
    known_[value] = std::nullopt;
    Stride stride = guess(*instruction, depth + 1);
    if (stride && (*stride > kMaxStride || *stride < -kMaxStride)) stride.reset();
    return known_[value] = stride;
  }

 private:
  Stride guess(const Instruction& instruction, unsigned depth) {
    const auto of = [&](const Value* operand) { return likely(operand, depth); };
    if (is_linear(instruction, shapes_.fits_32_bits())) return linear_stride(instruction, shapes_.fits_32_bits(), of);
    if (isa<SExtInst, ZExtInst>(instruction) || match(&instruction, m_Intrinsic<Intrinsic::abs>())) {
      return instruction.getOperand(0)->getType()->isIntegerTy(1) ? std::nullopt : of(instruction.getOperand(0));
    }
    if (isa<MinMaxIntrinsic>(instruction)) return either(of(instruction.getOperand(0)), of(instruction.getOperand(1)));
    if (const auto* select = dyn_cast<SelectInst>(&instruction)) {
      // As in the guard around a division, the special case usually comes first.
      const bool is_special_case =
          shapes_.is_uniform(select->getCondition()) && !shapes_.stride(select->getFalseValue());
      return is_special_case ? of(select->getFalseValue())
                             : either(of(select->getTrueValue()), of(select->getFalseValue()));
    }
    if (const auto* phi = dyn_cast<PHINode>(&instruction)) return guess_phi(*phi, depth);
    if (isa<LoadInst>(instruction) && instruction.getType()->isIntOrPtrTy()) {
      return of(instruction.getOperand(0)) == 0 ? Stride(0) : std::nullopt;
    }
    if (!isa<BinaryOperator>(instruction)) return std::nullopt;

    const Stride left = of(instruction.getOperand(0));
    const Stride right = of(instruction.getOperand(1));
    if (!left || !right) return std::nullopt;
    if (*left == 0 && *right == 0) return 0;
    if (*right == 0) return guess_binary(instruction.getOpcode(), *left, instruction.getOperand(1));
    if (*left == 0 && instruction.isCommutative()) {
      return guess_binary(instruction.getOpcode(), *right, instruction.getOperand(0));
    }
    return std::nullopt;
  }

  // A choice between an edge case and the ordinary one.
  static Stride either(Stride first, Stride second) {
    if (!first || !second || (*first == 0 && *second == 0)) return std::nullopt;
    if (*first == 0 || *second == 0) return *first + *second;
    return std::max(*first, *second);
  }

  Stride guess_phi(const PHINode& phi, unsigned depth) {
    if (phi.getNumIncomingValues() != 2) return std::nullopt;
    const Loop* loop = shapes_.tree().loops()[phi.getParent()];
    if (!loop || loop->getHeader() != phi.getParent()) {
      return either(likely(phi.getIncomingValue(0), depth), likely(phi.getIncomingValue(1), depth));
    }
    const Stride start = likely(phi.getIncomingValueForBlock(loop->getLoopPreheader()), depth);
    const auto* next = dyn_cast<Instruction>(phi.getIncomingValueForBlock(loop->getLoopLatch()));
    const auto of = [&](const Value* operand) { return operand == &phi ? start : shapes_.stride(operand); };
    return next && linear_stride(*next, shapes_.fits_32_bits(), of) == start ? start : std::nullopt;
  }

  // Division, remainder and their bitwise forms cut a sequence into runs. Guess only where a run can fill a vector.
  Stride guess_binary(unsigned opcode, int64_t stride, const Value* other) const {
    const auto* constant = dyn_cast<ConstantInt>(other);
    const uint64_t operand = constant ? constant->getLimitedValue() : 0;
    const auto if_runs_are_long = [&](uint64_t run, int64_t result) {
      return !constant || run >= static_cast<uint64_t>(std::abs(stride)) * width_ ? Stride(result) : std::nullopt;
    };
    const uint64_t lowest_bit = operand & -operand;
    const uint64_t lowest_clear_bit = ~operand & (operand + 1);
    switch (opcode) {
      case Instruction::URem:
      case Instruction::SRem:
        return if_runs_are_long(operand, stride);
      case Instruction::UDiv:
      case Instruction::SDiv:
        return if_runs_are_long(operand, 0);
      case Instruction::LShr:
      case Instruction::AShr:
        return if_runs_are_long(uint64_t{1} << (operand % 64), 0);
      case Instruction::And:
        return constant && lowest_bit > 1 ? if_runs_are_long(lowest_bit, 0)
                                          : if_runs_are_long(lowest_clear_bit, stride);
      case Instruction::Xor:
        return lowest_clear_bit >= width_ ? -stride : stride;
      case Instruction::Or:
        return if_runs_are_long(lowest_bit, stride);
      default:
        return std::nullopt;
    }
  }

  const Shapes& shapes_;
  unsigned width_;
  SmallDenseMap<const Value*, Stride, 16> known_;
};

}  // namespace

// A second freeze of a poison value need not agree with the first.
bool is_recomputable(const Instruction& instruction, const Shapes& shapes) {
  return is_linear(instruction, shapes.fits_32_bits()) && !isa<FreezeInst>(instruction);
}

AddressPattern find_pattern(const Shapes& shapes, Value* pointer, unsigned width) {
  AddressPattern pattern;
  Guesser guesser(shapes, width);
  SmallDenseMap<const Value*, Stride, 16> known;
  const auto visit = [&](const auto& self, const Value* value, unsigned depth) -> Stride {
    pattern.has_certain_part |= shapes.is_strided(value);
    if (const Stride certain = shapes.stride(value)) return certain;
    if (const auto found = known.find(value); found != known.end()) return found->second;
    const auto* instruction = dyn_cast<Instruction>(value);
    Stride stride;
    if (instruction && depth < kMaxAddressDepth && is_recomputable(*instruction, shapes)) {
      stride = linear_stride(*instruction, shapes.fits_32_bits(),
                             [&](const Value* operand) { return self(self, operand, depth + 1); });
    } else if (stride = guesser.likely(value, 0); stride) {
      pattern.guesses.push_back({const_cast<Value*>(value), *stride});
    }
    return known[value] = stride;
  };
  pattern.stride = visit(visit, pointer, 0);
  if (!pattern.stride || *pattern.stride > kMaxStride || *pattern.stride < -kMaxStride) return {};
  return pattern;
}

bool is_scattered(const Instruction& access, const Shapes& shapes, unsigned width) {
  const Value* address = getLoadStorePointerOperand(&access);
  // Private arrays are to be interleaved, after which a uniform index gives whole vectors.
  if (!address || (address->getType()->getPointerAddressSpace() == kPrivateSpace &&
                   !isa<GlobalVariable>(getUnderlyingObject(address))))
    return false;
  const Stride stride = find_pattern(shapes, const_cast<Value*>(address), width).stride;
  const uint64_t bytes = access.getDataLayout().getTypeAllocSize(getLoadStoreType(&access));
  return !stride || static_cast<uint64_t>(std::abs(*stride)) > kMaxElementsPerLane * bytes;
}

std::optional<Butterfly> butterfly_of(const Shapes& shapes, const AddressPattern& pattern) {
  if (pattern.guesses.size() != 1 || pattern.has_certain_part) return std::nullopt;
  Butterfly butterfly{pattern.guesses.front().value, nullptr, nullptr};
  if (!match(butterfly.index, m_Xor(m_Value(butterfly.id), m_Value(butterfly.distance)))) return std::nullopt;
  if (shapes.is_uniform(butterfly.id)) std::swap(butterfly.id, butterfly.distance);
  const bool fits =
      shapes.stride(butterfly.id) == 1 && shapes.is_uniform(butterfly.distance) && pattern.guesses.front().stride == 1;
  return fits ? std::optional(butterfly) : std::nullopt;
}

}  // namespace weft::compiler

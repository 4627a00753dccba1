#include "compiler/vectorizer/addresses.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/vectorizer/lanes.h"

namespace weft::compiler {

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

// Bounds the work for each access, however long the chain of arithmetic behind it.
constexpr unsigned kMaxDepth = 10;
// Beyond this, a stride that holds modulo 2^32 says nothing about addresses.
constexpr int64_t kMaxStride = int64_t{1} << 23;

// A second freeze of a poison value need not agree with the first.
bool is_recomputable(const Instruction& instruction, const Shapes& shapes) {
  return is_linear(instruction, shapes.compact()) && !isa<FreezeInst>(instruction);
}

class Guesser {
 public:
  Guesser(const Shapes& shapes, unsigned width) : shapes_(shapes), width_(width) {}

  Stride likely(const Value* value, unsigned depth) {
    if (const Stride certain = shapes_.stride(value)) return certain;
    const auto* instruction = dyn_cast<Instruction>(value);
    if (!instruction || depth > kMaxDepth) return std::nullopt;
    if (const auto known = known_.find(value); known != known_.end()) return known->second;
    known_[value] = std::nullopt;
    Stride stride = guess(*instruction, depth + 1);
    if (stride && (*stride > kMaxStride || *stride < -kMaxStride)) stride.reset();
    return known_[value] = stride;
  }

 private:
  Stride guess(const Instruction& instruction, unsigned depth) {
    const auto of = [&](const Value* operand) { return likely(operand, depth); };
    if (is_linear(instruction, shapes_.compact())) return linear_stride(instruction, shapes_.compact(), of);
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
    return next && linear_stride(*next, shapes_.compact(), of) == start ? start : std::nullopt;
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

// Recomputes an address for one lane from scalars, which is cheaper than taking it out of a vector of pointers.
class LaneEvaluator {
 public:
  // `leaf` gives the lane's value of whatever is not recomputed.
  LaneEvaluator(Lanes& lanes, function_ref<bool(const Instruction&)> recomputes, function_ref<Value*(Value*)> leaf)
      : lanes_(lanes), recomputes_(recomputes), leaf_(leaf) {}

  Value* evaluate(Value* value, unsigned depth = 0) {
    if (lanes_.shapes.is_uniform(value)) return lanes_.scalar(value);
    if (Value* known = known_.lookup(value)) return known;
    const auto* instruction = dyn_cast<Instruction>(value);
    Value* result =
        instruction && depth < kMaxDepth && is_recomputable(*instruction, lanes_.shapes) && recomputes_(*instruction)
            ? lanes_.copy(
                  *instruction, [&](Value* operand) { return evaluate(operand, depth + 1); })
            : leaf_(value);
    return known_[value] = result;
  }

 private:
  Lanes& lanes_;
  function_ref<bool(const Instruction&)> recomputes_;
  function_ref<Value*(Value*)> leaf_;
  SmallDenseMap<Value*, Value*, 16> known_;
};

Value* advance(IRBuilderBase& ir, Value* value, Value* steps, int64_t stride) {
  Value* distance = ir.CreateMul(ir.CreateZExt(steps, ir.getInt64Ty()), ir.getInt64(stride));
  if (value->getType()->isPointerTy()) return ir.CreatePtrAdd(value, distance);
  return ir.CreateAdd(value, ir.CreateTrunc(distance, value->getType()));
}

}  // namespace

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
    if (instruction && depth < kMaxDepth && is_recomputable(*instruction, shapes)) {
      stride = linear_stride(*instruction, shapes.compact(),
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

std::optional<Butterfly> butterfly_of(const Shapes& shapes, const AddressPattern& pattern) {
  if (pattern.guesses.size() != 1 || pattern.has_certain_part) return std::nullopt;
  Butterfly butterfly{pattern.guesses.front().value, nullptr, nullptr};
  if (!match(butterfly.index, m_Xor(m_Value(butterfly.id), m_Value(butterfly.distance)))) return std::nullopt;
  if (shapes.is_uniform(butterfly.id)) std::swap(butterfly.id, butterfly.distance);
  const bool fits =
      shapes.stride(butterfly.id) == 1 && shapes.is_uniform(butterfly.distance) && pattern.guesses.front().stride == 1;
  return fits ? std::optional(butterfly) : std::nullopt;
}

Value* address_with(Lanes& lanes, Value* pointer, const Butterfly& butterfly, Value* index) {
  const auto leaf = [&](Value* value) {
    return value == butterfly.index ? index : lanes.in_lane(value, lanes.first_active());
  };
  return LaneEvaluator(
             lanes, [&](const Instruction& step) { return &step != butterfly.index; }, leaf)
      .evaluate(pointer);
}

Value* confirm_guesses(Lanes& lanes, ArrayRef<Guess> guesses) {
  IRBuilderBase& ir = lanes.ir;
  Value* first = lanes.first_active();
  Value* wrong = nullptr;
  for (const auto& [value, stride] : guesses) {
    Value* start = advance(ir, lanes.in_lane(value, first), first, -stride);
    Value* differs = ir.CreateICmpNE(lanes.vector(value), lanes.sequence(start, stride));
    wrong = wrong ? ir.CreateOr(wrong, differs) : differs;
  }
  return ir.CreateNot(lanes.any(lanes.active_where(wrong)));
}

Value* in_first_active_lane(Lanes& lanes, Value* address) {
  Value* first = lanes.first_active();
  const auto has_scalar = [&](const Value* value) { return !lanes.mask && lanes.shapes.is_strided(value); };
  const auto recomputes = [&](const Instruction& instruction) { return !has_scalar(&instruction); };
  const auto leaf = [&](Value* value) {
    if (has_scalar(value)) return lanes.scalar(value);
    if (isa<Argument>(value))
      return advance(lanes.ir, lanes.scalar(value), first, lanes.shapes.stride(value).value_or(0));
    return lanes.in_lane(value, first);
  };
  return LaneEvaluator(lanes, recomputes, leaf).evaluate(address);
}

Value* first_address(Lanes& lanes, Value* pointer, int64_t stride) {
  // An inactive lane 0 may have wrapped around, so go by the first active one.
  Value* address = in_first_active_lane(lanes, pointer);
  return lanes.mask ? advance(lanes.ir, address, lanes.first_active(), -stride) : address;
}

SmallVector<Value*, 16> lane_addresses(Lanes& lanes, Value* pointer, const Instruction& user) {
  const Loop* loop = lanes.shapes.tree().loops()[user.getParent()];
  // Scalar steps pay where they fold into the addressing mode, or leave only loop invariants to extract.
  const auto recomputes = [&](const Instruction& instruction) {
    const auto varying = make_filter_range(instruction.operand_values(),
                                           [&](const Value* operand) { return !lanes.shapes.is_uniform(operand); });
    if (!hasSingleElement(varying)) return false;
    if (isa<GetElementPtrInst, CastInst>(instruction)) return true;
    return !lanes.mask && loop && loop->contains(&instruction) && loop->isLoopInvariant(*varying.begin());
  };
  SmallDenseMap<Value*, Value*> vectors;
  SmallVector<Value*, 16> addresses;
  for (unsigned lane = 0; lane < lanes.width; ++lane) {
    const auto leaf = [&](Value* value) {
      Value*& vector = vectors[value];
      if (!vector) {
        vector = lanes.vector(value);
        if (lanes.mask) vector = lanes.where_active(vector, lanes.splat(lanes.in_lane(value, lanes.first_active())));
      }
      return lanes.ir.CreateExtractElement(vector, lane);
    };
    addresses.push_back(LaneEvaluator(lanes, recomputes, leaf).evaluate(pointer));
  }
  return addresses;
}

}  // namespace weft::compiler

#include "compiler/vectorizer/whole_tests.h"

#include <llvm/IR/PatternMatch.h>

#include "compiler/contracts.h"

namespace weft::compiler {

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

constexpr unsigned kMaxSteps = 64;
constexpr unsigned kMaxStrideBits = 24;

// Lane k holds `first + k * stride`, modulo the type's range, wherever `is_exact` holds and the lane is not poison.
struct Progression {
  Value* first;
  int64_t stride;
  Value* is_exact;
};

// Shapes' strides are good only for addresses, and the first lane may be poison where the condition does not use it. So
// this works each value out again, without flags.
class Tester {
 public:
  explicit Tester(Lanes& lanes) : lanes_(lanes), ir_(lanes.ir) {}

  std::optional<WholeTest> test(Value* condition) {
    if (++steps_ > kMaxSteps) return std::nullopt;
    if (lanes_.shapes.is_uniform(condition)) {
      Value* holds = ir_.CreateFreeze(lanes_.scalar(condition));
      return WholeTest{holds, ir_.CreateNot(holds)};
    }
    Value* left = nullptr;
    Value* right = nullptr;
    if (match(condition, m_Not(m_Value(left)))) return inverse(test(left));
    if (match(condition, m_LogicalAnd(m_Value(left), m_Value(right)))) return both(left, right, false);
    if (match(condition, m_LogicalOr(m_Value(left), m_Value(right)))) return inverse(both(left, right, true));
    const auto* comparison = dyn_cast<ICmpInst>(condition);
    return comparison ? compare(*comparison) : std::nullopt;
  }

 private:
  static std::optional<WholeTest> inverse(const std::optional<WholeTest>& test) {
    return test ? std::optional(test->inverse()) : std::nullopt;
  }

  std::optional<WholeTest> both(Value* left, Value* right, bool are_inverted) {
    const std::optional<WholeTest> one = are_inverted ? inverse(test(left)) : test(left);
    const std::optional<WholeTest> other = are_inverted ? inverse(test(right)) : test(right);
    if (!one || !other) return std::nullopt;
    return WholeTest{ir_.CreateAnd(one->always, other->always), ir_.CreateOr(one->never, other->never)};
  }

  std::optional<WholeTest> compare(const ICmpInst& comparison) {
    CmpInst::Predicate predicate = comparison.getPredicate();
    Value* varied = comparison.getOperand(0);
    Value* bound = comparison.getOperand(1);
    if (lanes_.shapes.is_uniform(varied)) {
      std::swap(varied, bound);
      predicate = CmpInst::getSwappedPredicate(predicate);
    }
    if (!lanes_.shapes.is_uniform(bound) || !varied->getType()->isIntegerTy()) return std::nullopt;
    const std::optional<Progression> values = follow(varied);
    if (!values || !has_short_span(*values)) return std::nullopt;

    // From here on, the predicate is ==, < or <=.
    const bool is_inverted = predicate == CmpInst::ICMP_NE || ICmpInst::isGT(predicate) || ICmpInst::isGE(predicate);
    if (is_inverted) predicate = CmpInst::getInversePredicate(predicate);
    Value* limit = ir_.CreateFreeze(lanes_.scalar(bound));
    Value* least = lowest(*values);
    WholeTest test{ir_.getFalse(), nullptr};
    if (predicate == CmpInst::ICMP_EQ) {
      test.never = ir_.CreateICmpUGT(ir_.CreateSub(limit, least), span(*values));
    } else {
      const bool is_signed = CmpInst::isSigned(predicate);
      const uint64_t equal = ICmpInst::isLE(predicate) ? 1 : 0;
      Value* room = ir_.CreateSub(span(*values), ConstantInt::get(limit->getType(), equal));
      Value* end = ir_.CreateBinaryIntrinsic(is_signed ? Intrinsic::ssub_sat : Intrinsic::usub_sat, limit, room);
      test.always = ir_.CreateICmp(CmpInst::getStrictPredicate(predicate), least, end);
      test.never = ir_.CreateAnd(ir_.CreateICmp(CmpInst::getInversePredicate(predicate), least, limit),
                                 stays_in_range(*values, is_signed));
    }
    test = {ir_.CreateAnd(test.always, values->is_exact), ir_.CreateAnd(test.never, values->is_exact)};
    return is_inverted ? test.inverse() : test;
  }

  uint64_t distance(const Progression& values) const { return std::abs(values.stride) * (lanes_.width - 1); }
  bool has_short_span(const Progression& values) const {
    return values.stride != 0 && isUIntN(values.first->getType()->getIntegerBitWidth() - 1, distance(values));
  }
  Constant* span(const Progression& values) const {
    return ConstantInt::get(values.first->getType(), distance(values));
  }
  Value* lowest(const Progression& values) {
    return values.stride > 0 ? values.first : ir_.CreateSub(values.first, span(values));
  }

  Value* stays_in_range(const Progression& values, bool is_signed) {
    const unsigned bits = values.first->getType()->getIntegerBitWidth();
    const APInt most = (is_signed ? APInt::getSignedMaxValue(bits) : APInt::getMaxValue(bits)) - distance(values);
    return ir_.CreateICmp(is_signed ? CmpInst::ICMP_SLE : CmpInst::ICMP_ULE, lowest(values), ir_.getInt(most));
  }

  std::optional<Progression> follow(Value* value) {
    const Stride stride = lanes_.shapes.stride(value);
    if (++steps_ > kMaxSteps || !stride || !isInt<kMaxStrideBits>(*stride)) return std::nullopt;
    if (stride == 0) return Progression{ir_.CreateFreeze(lanes_.scalar(value)), 0, ir_.getTrue()};
    if (isa<Argument>(value)) return Progression{lanes_.scalar(value), *stride, ir_.getTrue()};
    const auto& instruction = cast<Instruction>(*value);
    if (isa<ZExtInst, SExtInst, TruncInst>(instruction)) return follow_cast(cast<CastInst>(instruction));

    const APInt* constant = nullptr;
    const bool is_sum = match(value, m_AddLike(m_Value(), m_Value()));
    const bool is_product = match(value, m_Mul(m_Value(), m_APInt(constant)));
    const bool is_shift = match(value, m_Shl(m_Value(), m_APInt(constant))) && constant->ult(kMaxStrideBits) &&
                          constant->ult(constant->getBitWidth());
    if (!is_sum && !is_product && !is_shift && instruction.getOpcode() != Instruction::Sub) return std::nullopt;
    if (is_product && !constant->isSignedIntN(kMaxStrideBits)) return std::nullopt;
    const std::optional<Progression> left = follow(instruction.getOperand(0));
    const std::optional<Progression> right = follow(instruction.getOperand(1));
    if (!left || !right) return std::nullopt;
    int64_t step = is_sum ? left->stride + right->stride : left->stride - right->stride;
    if (is_product) step = left->stride * constant->getSExtValue();
    if (is_shift) step = left->stride << constant->getZExtValue();
    if (step != *stride) return std::nullopt;
    const auto operation = is_sum ? Instruction::Add : cast<BinaryOperator>(instruction).getOpcode();
    return Progression{ir_.CreateBinOp(operation, left->first, right->first), step,
                       ir_.CreateAnd(left->is_exact, right->is_exact)};
  }

  std::optional<Progression> follow_cast(const CastInst& conversion) {
    std::optional<Progression> values = follow(conversion.getOperand(0));
    if (!values || !has_short_span(*values)) return std::nullopt;
    if (!isa<TruncInst>(conversion))
      values->is_exact = ir_.CreateAnd(stays_in_range(*values, isa<SExtInst>(conversion)), values->is_exact);
    values->first = ir_.CreateCast(conversion.getOpcode(), values->first, conversion.getType());
    return values;
  }

  Lanes& lanes_;
  IRBuilderBase& ir_;
  unsigned steps_ = 0;
};

}  // namespace

std::optional<WholeTest> test_whole_vector(Lanes& lanes, Value* condition) {
  ensure(lanes.mask == nullptr, "a whole vector is tested with all lanes active");
  return Tester(lanes).test(condition);
}

}  // namespace weft::compiler

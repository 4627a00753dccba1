#include "compiler/analysis/atomics.h"

#include <llvm/IR/Constants.h>

namespace weft::compiler {

using namespace llvm;

std::optional<Combination> combination_of(const AtomicRMWInst& atomic) {
  if (!atomic.getType()->isIntegerTy()) return std::nullopt;
  const unsigned bits = atomic.getType()->getIntegerBitWidth();
  const auto with = [&](AtomicRMWInst::BinOp operation, const APInt& identity, Intrinsic::ID reduction) {
    return Combination{operation, ConstantInt::get(atomic.getType(), identity), reduction};
  };
  switch (const AtomicRMWInst::BinOp operation = atomic.getOperation()) {
    case AtomicRMWInst::Add:
    case AtomicRMWInst::Sub:
      return with(AtomicRMWInst::Add, APInt::getZero(bits), Intrinsic::vector_reduce_add);
    case AtomicRMWInst::And:
      return with(operation, APInt::getAllOnes(bits), Intrinsic::vector_reduce_and);
    case AtomicRMWInst::Or:
      return with(operation, APInt::getZero(bits), Intrinsic::vector_reduce_or);
    case AtomicRMWInst::Xor:
      return with(operation, APInt::getZero(bits), Intrinsic::vector_reduce_xor);
    case AtomicRMWInst::Max:
      return with(operation, APInt::getSignedMinValue(bits), Intrinsic::vector_reduce_smax);
    case AtomicRMWInst::Min:
      return with(operation, APInt::getSignedMaxValue(bits), Intrinsic::vector_reduce_smin);
    case AtomicRMWInst::UMax:
      return with(operation, APInt::getZero(bits), Intrinsic::vector_reduce_umax);
    case AtomicRMWInst::UMin:
      return with(operation, APInt::getAllOnes(bits), Intrinsic::vector_reduce_umin);
    default:
      return std::nullopt;
  }
}

}  // namespace weft::compiler

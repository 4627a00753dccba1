#include "compiler/passes/half_conversions.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

namespace weft::compiler {

using namespace llvm;

namespace {

constexpr unsigned kExtraBits = 13;  // In a float's fraction.
// As the bits of floats.
constexpr uint32_t kExtraBias = (127 - 15) << 23;
constexpr uint32_t kLeastNormal = kExtraBias + (1 << 23);
constexpr uint32_t kOverflow = kExtraBias + (31 << 23);
constexpr uint32_t kInfinity = 255 << 23;
constexpr uint32_t kQuiet = 1 << 22;
constexpr uint32_t kOneHalf = 126 << 23;
// As the bits of halves.
constexpr uint32_t kHalfSign = 1 << 15;
constexpr uint32_t kHalfInfinity = 31 << 10;
constexpr uint32_t kHalfLeastNormal = 1 << 10;

// For scalars, or for vectors of one length.
class Converter {
 public:
  explicit Converter(Instruction& at) : ir_(&at), shape_(at.getType()) {}

  IRBuilderBase& ir() { return ir_; }

  Value* widen(Value* half) {
    Value* bits = ir_.CreateZExt(ir_.CreateBitCast(ir_.CreateFreeze(half), of(ir_.getInt16Ty())), words());
    Value* size = ir_.CreateAnd(bits, kHalfSign - 1);
    Value* moved = ir_.CreateShl(size, kExtraBits);
    Value* tiny = ir_.CreateFMul(ir_.CreateSIToFP(size, floats()), ConstantFP::get(floats(), 0x1p-24));
    Value* result = ir_.CreateAdd(moved, word(kExtraBias));
    result = below(size, kHalfLeastNormal, ir_.CreateBitCast(tiny, words()), result);
    result = below(size, kHalfInfinity, result, word(kInfinity));
    result = below(size, kHalfInfinity + 1, result, ir_.CreateOr(moved, kInfinity | kQuiet));
    return ir_.CreateBitCast(ir_.CreateOr(result, ir_.CreateShl(ir_.CreateXor(bits, size), 16)), floats());
  }

  // To the nearest, and ties to even.
  Value* narrow(Value* real) {
    Value* bits = ir_.CreateBitCast(ir_.CreateFreeze(real), words());
    Value* size = ir_.CreateAnd(bits, INT32_MAX);
    Value* kept = ir_.CreateLShr(size, kExtraBits);
    Value* rounded = ir_.CreateAdd(size, ir_.CreateAnd(kept, 1));
    Value* result = ir_.CreateLShr(ir_.CreateAdd(rounded, word((1 << (kExtraBits - 1)) - 1 - kExtraBias)), kExtraBits);
    // The last place of 1/2 is that of a denormal half.
    Value* sum = ir_.CreateFAdd(ir_.CreateBitCast(size, floats()), ConstantFP::get(floats(), 0.5));
    result = below(size, kLeastNormal, ir_.CreateSub(ir_.CreateBitCast(sum, words()), word(kOneHalf)), result);
    result = below(size, kOverflow, result, word(kHalfInfinity));
    result = below(size, kInfinity + 1, result, ir_.CreateOr(ir_.CreateAnd(kept, kHalfSign - 1), kQuiet >> kExtraBits));
    result = ir_.CreateOr(result, ir_.CreateLShr(ir_.CreateXor(bits, size), 16));
    return ir_.CreateBitCast(ir_.CreateTrunc(result, of(ir_.getInt16Ty())), of(ir_.getHalfTy()));
  }

 private:
  Type* of(Type* element) const { return shape_->getWithNewType(element); }
  Type* words() { return of(ir_.getInt32Ty()); }
  Type* floats() { return of(ir_.getFloatTy()); }
  Value* word(uint32_t value) { return ConstantInt::get(words(), value); }

  Value* below(Value* size, uint32_t limit, Value* then, Value* otherwise) {
    return ir_.CreateSelect(ir_.CreateICmpSLT(size, word(limit)), then, otherwise);
  }

  IRBuilder<> ir_;
  Type* shape_;
};

// Null if the instruction is to stay. A float has bits enough that rounding twice does no harm to these operations.
Value* expanded(Instruction& instruction) {
  if (!isa<FPExtInst, FPTruncInst, FCmpInst, BinaryOperator>(instruction)) return nullptr;
  Value* first = instruction.getOperand(0);
  const Type* from = first->getType()->getScalarType();
  const bool narrows = from->isFloatTy() && isa<FPTruncInst>(instruction);
  if (!narrows && (!from->isHalfTy() || instruction.getOpcode() == Instruction::FRem)) return nullptr;
  Converter converter(instruction);
  IRBuilderBase& ir = converter.ir();
  if (narrows) return converter.narrow(first);
  first = converter.widen(first);
  if (isa<FPExtInst>(instruction)) return ir.CreateFPExt(first, instruction.getType());
  Value* second = converter.widen(instruction.getOperand(1));
  if (const auto* test = dyn_cast<FCmpInst>(&instruction)) return ir.CreateFCmp(test->getPredicate(), first, second);
  return converter.narrow(ir.CreateBinOp(cast<BinaryOperator>(instruction).getOpcode(), first, second));
}

}  // namespace

void expand_half_conversions(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    if (Value* replacement = expanded(instruction)) {
      instruction.replaceAllUsesWith(replacement);
      instruction.eraseFromParent();
    }
  }
}

}  // namespace weft::compiler

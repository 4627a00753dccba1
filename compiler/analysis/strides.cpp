#include "compiler/analysis/strides.h"

#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/PatternMatch.h>

namespace weft::compiler {

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

struct Term {
  const Value* value;
  uint64_t factor;
};
using Terms = SmallVector<Term, 2>;

constexpr uint64_t kMinusOne = ~uint64_t{0};

bool extends_safely(const Value* value, bool fits_32_bits) {
  const Type* type = value->getType();
  return type->isIntegerTy(64) || (fits_32_bits && type->isIntegerTy(32));
}

Terms address_terms(const GetElementPtrInst& address, bool fits_32_bits) {
  Terms terms = {{address.getPointerOperand(), 1}};
  for (auto step = gep_type_begin(address); step != gep_type_end(address); ++step) {
    if (isa<Constant>(step.getOperand())) continue;
    if (!extends_safely(step.getOperand(), fits_32_bits)) return {};
    terms.push_back({step.getOperand(), step.getSequentialElementStride(address.getDataLayout())});
  }
  return terms;
}

// InstCombine writes sext(trunc(x)) as a shift up and down, and folds constants into it.
Terms shifted_back_terms(const Instruction& shift) {
  const Value* raised = nullptr;
  const Value* source = nullptr;
  uint64_t down = 0;
  uint64_t up = 0;
  if (!match(&shift, m_Shr(m_Value(raised), m_ConstantInt(down))) || down > 32) return {};
  if (match(raised, m_Add(m_Value(source), m_ConstantInt()))) raised = source;
  if (match(raised, m_Shl(m_Value(source), m_ConstantInt(up))) && up >= 32 && up < 64) {
    return {{source, uint64_t{1} << (up - down)}};
  }
  if (match(raised, m_Mul(m_Value(source), m_ConstantInt(up))) && countr_zero(up) >= 32) {
    return {{source, static_cast<uint64_t>(static_cast<int64_t>(up) >> down)}};
  }
  return {};
}

// Empty unless the instruction is a constant plus a sum of multiples of other values.
Terms terms_of(const Instruction& instruction, bool fits_32_bits) {
  const Type* type = instruction.getType();
  if (!type->isIntOrPtrTy() || (type->isIntegerTy() && type->getIntegerBitWidth() > 64)) return {};
  if (const auto* address = dyn_cast<GetElementPtrInst>(&instruction)) return address_terms(*address, fits_32_bits);

  const Value* left = nullptr;
  const Value* right = nullptr;
  uint64_t constant = 0;
  if (match(&instruction, m_AddLike(m_Value(left), m_Value(right)))) return {{left, 1}, {right, 1}};
  if (match(&instruction, m_Sub(m_Value(left), m_Value(right)))) return {{left, 1}, {right, kMinusOne}};
  if (match(&instruction, m_Not(m_Value(left)))) return {{left, kMinusOne}};
  if (match(&instruction, m_Mul(m_Value(left), m_ConstantInt(constant)))) return {{left, constant}};
  if (match(&instruction, m_Shl(m_Value(left), m_ConstantInt(constant))) && constant < 64) {
    return {{left, uint64_t{1} << constant}};
  }
  if (isa<TruncInst, PtrToIntInst, AddrSpaceCastInst, FreezeInst>(instruction)) return {{instruction.getOperand(0), 1}};
  if (isa<SExtInst, ZExtInst, IntToPtrInst>(instruction) && extends_safely(instruction.getOperand(0), fits_32_bits)) {
    return {{instruction.getOperand(0), 1}};
  }
  if (!fits_32_bits || !type->isIntegerTy(64)) return {};
  if (match(&instruction, m_And(m_Value(left), m_ConstantInt(constant))) && countr_one(constant) >= 32) {
    return {{left, 1}};
  }
  return shifted_back_terms(instruction);
}

}  // namespace

Stride linear_stride(const Instruction& instruction, bool fits_32_bits, function_ref<Stride(const Value*)> stride_of) {
  const Terms terms = terms_of(instruction, fits_32_bits);
  if (terms.empty()) return std::nullopt;
  uint64_t sum = 0;
  for (const auto [value, factor] : terms) {
    const Stride stride = stride_of(value);
    if (!stride) return std::nullopt;
    sum += static_cast<uint64_t>(*stride) * factor;
  }
  const Type* type = instruction.getType();
  return SignExtend64(sum, type->isPointerTy() ? 64 : type->getIntegerBitWidth());
}

bool is_linear(const Instruction& instruction, bool fits_32_bits) {
  return !terms_of(instruction, fits_32_bits).empty();
}

}  // namespace weft::compiler

// The validator does not check the types of every instruction here, so each function gives null for ones that do not
// fit. What then still breaks LLVM's rules is left for its verifier.
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/NoFolder.h>

#include "compiler/ir_contract.h"
#include "compiler/spirv/built_in_variables.h"
#include "compiler/spirv/shims.h"

namespace weft::compiler::spirv {
namespace {

using llvm::ArrayRef;
using llvm::Type;
using llvm::Value;

// The numbers in a shim's name after the unique one. Empty for any other name.
Words numbers_of(const llvm::GlobalValue& symbol) {
  Words numbers;
  llvm::StringRef name = symbol.getName();
  if (!name.consume_front(kShimPrefix)) return numbers;
  for (const llvm::StringRef number : llvm::split(name.split('.').second, '.'))
    llvm::to_integer(number, numbers.emplace_back());
  return numbers;
}

unsigned member_count(const Type* type) {
  if (const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type)) return vector->getNumElements();
  if (type->isArrayTy()) return type->getArrayNumElements();
  return type->isStructTy() ? type->getStructNumElements() : 0;
}

class Shim {
 public:
  Shim(llvm::CallInst& call, ArrayRef<Word> literals)
      : builder_(&call), type_(call.getType()), values_(call.args()), literals_(literals) {}

  Value* complete(Word op) {
    switch (op) {
      case spv::OpCopyLogical:
        return copy_logical(values_[0], type_);
      case spv::OpCompositeConstruct:
        return construct();
      case spv::OpCompositeExtract:
        return extract(values_[0], literals_);
      case spv::OpCompositeInsert:
        return insert(values_[1], values_[0], literals_);
      case spv::OpVectorShuffle:
        return shuffle();
      case spv::OpPtrEqual:
        return builder_.CreateICmpEQ(values_[0], values_[1]);
      case spv::OpPtrNotEqual:
        return builder_.CreateICmpNE(values_[0], values_[1]);
      case spv::OpPtrDiff:
        return builder_.CreateSExtOrTrunc(builder_.CreatePtrDiff(values_[2]->getType(), values_[0], values_[1]), type_);
      case spv::OpSizeOf:
        return type_->isIntegerTy() ? builder_.CreateZExtOrTrunc(size_of_sample(), type_) : nullptr;
      case spv::OpCopyMemory:
        return copy_memory(size_of_sample());
      case spv::OpCopyMemorySized:
        return copy_memory(values_[2]);
      case spv::OpBitcast:
        return cast_pointer();
      case spv::OpExtInst:
        return print();
      case spv::OpReadClockKHR:
        return builder_.CreateBitCast(builder_.CreateIntrinsic(llvm::Intrinsic::readcyclecounter, {}), type_);
      default:
        return llvm::all_of(values_, [](Value* value) { return value->getType()->isIntOrIntVectorTy(); })
                   ? complete_arithmetic(op)
                   : nullptr;
    }
  }

 private:
  Value* complete_arithmetic(Word op) {
    switch (op) {
      case spv::OpShiftLeftLogical:
        return builder_.CreateShl(values_[0], like_result(values_[1]));
      case spv::OpShiftRightLogical:
        return builder_.CreateLShr(values_[0], like_result(values_[1]));
      case spv::OpShiftRightArithmetic:
        return builder_.CreateAShr(values_[0], like_result(values_[1]));
      case spv::OpBitCount:
        return like_result(builder_.CreateUnaryIntrinsic(llvm::Intrinsic::ctpop, values_[0]));
      case spv::OpAny:
      case spv::OpAll:
        return test_highest_bits(op == spv::OpAll);
      case spv::OpIAddCarry: {
        Value* sum = builder_.CreateAdd(values_[0], values_[1]);
        return pair(sum, builder_.CreateZExt(builder_.CreateICmpULT(sum, values_[0]), sum->getType()));
      }
      case spv::OpISubBorrow: {
        Value* borrow = builder_.CreateICmpULT(values_[0], values_[1]);
        return pair(builder_.CreateSub(values_[0], values_[1]), builder_.CreateZExt(borrow, values_[0]->getType()));
      }
      case spv::OpUMulExtended:
      case spv::OpSMulExtended:
        return multiply_extended(op == spv::OpSMulExtended);
      case spv::OpBitFieldInsert:
        return insert_field();
      case spv::OpBitFieldSExtract:
      case spv::OpBitFieldUExtract:
        return extract_field(op == spv::OpBitFieldSExtract);
      default:
        return dot_product(op != spv::OpUDot && op != spv::OpUDotAccSat, op == spv::OpSDot || op == spv::OpSDotAccSat);
    }
  }

  Value* member(Value* whole, unsigned index) {
    return whole->getType()->isVectorTy() ? builder_.CreateExtractElement(whole, index)
                                          : builder_.CreateExtractValue(whole, index);
  }

  Value* with_member(Value* whole, Value* part, unsigned index) {
    return whole->getType()->isVectorTy() ? builder_.CreateInsertElement(whole, part, index)
                                          : builder_.CreateInsertValue(whole, part, index);
  }

  Value* extract(Value* whole, ArrayRef<Word> path) {
    for (const Word index : path) whole = member(whole, index);
    return whole;
  }

  Value* insert(Value* whole, Value* part, ArrayRef<Word> path) {
    if (path.size() > 1) part = insert(member(whole, path.front()), part, path.drop_front());
    return with_member(whole, part, path.front());
  }

  Value* assemble(Type* type, ArrayRef<Value*> members) {
    if (members.size() != member_count(type)) return nullptr;
    Value* whole = llvm::PoisonValue::get(type);
    for (const auto [index, part] : llvm::enumerate(members)) whole = with_member(whole, part, index);
    return whole;
  }

  Value* pair(Value* first, Value* second) { return assemble(type_, {first, second}); }

  // A vector may be made of shorter vectors.
  Value* construct() {
    llvm::SmallVector<Value*> members;
    for (Value* value : values_) {
      if (!type_->isVectorTy() || !value->getType()->isVectorTy()) {
        members.push_back(value);
        continue;
      }
      for (unsigned index = 0; index < member_count(value->getType()); ++index) members.push_back(member(value, index));
    }
    return assemble(type_, members);
  }

  // The two vectors differ in length. An index past both leaves its element undefined.
  Value* shuffle() {
    const unsigned first = member_count(values_[0]->getType());
    llvm::SmallVector<Value*> members;
    for (const Word index : literals_)
      members.push_back(index < first ? member(values_[0], index) : member(values_[1], index - first));
    return assemble(type_, members);
  }

  // The two types have the same members, but may be packed differently.
  Value* copy_logical(Value* value, Type* type) {
    if (value->getType() == type) return value;
    if (member_count(value->getType()) != member_count(type)) return nullptr;
    llvm::SmallVector<Value*> members;
    for (unsigned index = 0; index < member_count(type); ++index) {
      members.push_back(copy_logical(member(value, index), type->getContainedType(type->isStructTy() ? index : 0)));
      if (!members.back() || ++copied_members_ > kMaxCopiedMembers) return nullptr;
    }
    return assemble(type, members);
  }

  Value* size_of_sample() {
    return builder_.getInt64(builder_.GetInsertBlock()->getDataLayout().getTypeAllocSize(values_.back()->getType()));
  }

  // The first literal is a mask. Any further ones are alignments, or a mask for the source.
  Value* copy_memory(Value* size) {
    const bool is_volatile = llvm::any_of(literals_, [](Word word) { return word & spv::MemoryAccessVolatileMask; });
    const bool has_one_alignment = literals_.size() == 2 && literals_[0] == spv::MemoryAccessAlignedMask;
    const llvm::Align alignment(has_one_alignment && llvm::isPowerOf2_32(literals_[1]) ? literals_[1] : 1);
    return builder_.CreateMemCpy(values_[0], alignment, values_[1], alignment, size, is_volatile && !has_one_alignment);
  }

  Value* cast_pointer() {
    if (type_->isPointerTy()) return builder_.CreateIntToPtr(builder_.CreateBitCast(values_[0], word()), type_);
    return builder_.CreateBitCast(builder_.CreatePtrToInt(values_[0], word()), type_);
  }

  Value* print() {
    if (values_.empty() || !values_[0]->getType()->isPointerTy()) return nullptr;
    if (llvm::any_of(values_, [](Value* value) { return value->getType()->isAggregateType(); })) return nullptr;
    values_[0] = builder_.CreateAddrSpaceCast(values_[0], builder_.getPtrTy(kConstantSpace));
    auto* type = llvm::FunctionType::get(builder_.getInt32Ty(), values_[0]->getType(), /*isVarArg=*/true);
    return builder_.CreateCall(builder_.GetInsertBlock()->getModule()->getOrInsertFunction("printf", type), values_);
  }

  Value* like_result(Value* number) {
    if (type_->isVectorTy() && !number->getType()->isVectorTy())
      number = builder_.CreateVectorSplat(member_count(type_), number);
    return builder_.CreateZExtOrTrunc(number, type_);
  }

  Value* test_highest_bits(bool all) {
    Value* bits = builder_.CreateIsNeg(values_[0]);
    if (!bits->getType()->isVectorTy()) return bits;
    Value* result = member(bits, 0);
    for (unsigned index = 1; index < member_count(bits->getType()); ++index)
      result = builder_.CreateBinOp(all ? llvm::Instruction::And : llvm::Instruction::Or, result, member(bits, index));
    return result;
  }

  Value* multiply_extended(bool is_signed) {
    Type* narrow = values_[0]->getType();
    Type* wide = narrow->getExtendedType();
    Value* product = builder_.CreateMul(builder_.CreateIntCast(values_[0], wide, is_signed),
                                        builder_.CreateIntCast(values_[1], wide, is_signed));
    return pair(builder_.CreateTrunc(product, narrow),
                builder_.CreateTrunc(builder_.CreateLShr(product, narrow->getScalarSizeInBits()), narrow));
  }

  // An empty field may start just past the last bit, so shifts are taken modulo the size.
  Value* as_shift(Value* count) { return builder_.CreateAnd(count, type_->getScalarSizeInBits() - 1); }

  Value* low_ones(Value* count) {
    Value* ones = builder_.CreateLShr(llvm::Constant::getAllOnesValue(type_), as_shift(builder_.CreateNeg(count)));
    return builder_.CreateSelect(builder_.CreateIsNull(count), count, ones);
  }

  Value* insert_field() {
    Value* offset = as_shift(like_result(values_[2]));
    Value* field = builder_.CreateShl(low_ones(like_result(values_[3])), offset);
    return builder_.CreateOr(builder_.CreateAnd(values_[0], builder_.CreateNot(field)),
                             builder_.CreateAnd(builder_.CreateShl(values_[1], offset), field));
  }

  Value* extract_field(bool is_signed) {
    Value* count = like_result(values_[2]);
    Value* moved = builder_.CreateLShr(values_[0], as_shift(like_result(values_[1])));
    Value* field = builder_.CreateAnd(moved, low_ones(count));
    if (!is_signed) return field;
    Value* spare = as_shift(builder_.CreateNeg(count));
    return builder_.CreateAShr(builder_.CreateShl(field, spare), spare);
  }

  // An operand is a vector, or four bytes in one integer.
  Value* factor(Value* operand, unsigned index, bool is_signed) {
    Value* element = operand->getType()->isVectorTy()
                         ? member(operand, index)
                         : builder_.CreateTrunc(builder_.CreateLShr(operand, 8 * index), builder_.getInt8Ty());
    return builder_.CreateIntCast(element, type_, is_signed);
  }

  Value* dot_product(bool first_is_signed, bool second_is_signed) {
    if (!type_->isIntegerTy()) return nullptr;
    const unsigned count = values_[0]->getType()->isVectorTy() ? member_count(values_[0]->getType()) : 4;
    Value* sum = llvm::Constant::getNullValue(type_);
    for (unsigned index = 0; index < count; ++index) {
      Value* first = factor(values_[0], index, first_is_signed);
      sum = builder_.CreateAdd(sum, builder_.CreateMul(first, factor(values_[1], index, second_is_signed)));
    }
    if (values_.size() == 2) return sum;
    return builder_.CreateBinaryIntrinsic(first_is_signed ? llvm::Intrinsic::sadd_sat : llvm::Intrinsic::uadd_sat, sum,
                                          values_[2]);
  }

  Type* word() { return builder_.getInt64Ty(); }

  static constexpr unsigned kMaxCopiedMembers = 1 << 16;

  llvm::IRBuilder<llvm::NoFolder> builder_;
  Type* type_;
  llvm::SmallVector<Value*> values_;
  ArrayRef<Word> literals_;
  unsigned copied_members_ = 0;
};

}  // namespace

llvm::Error complete_shims(llvm::Module& module) {
  for (llvm::GlobalVariable& variable : llvm::make_early_inc_range(module.globals())) {
    const Words numbers = numbers_of(variable);
    if (numbers.empty()) continue;
    if (auto error = replace_built_in_variable(variable, numbers.front())) return error;
  }
  for (llvm::Function& function : llvm::make_early_inc_range(module)) {
    const Words numbers = numbers_of(function);
    if (numbers.empty()) continue;
    while (!function.use_empty()) {
      auto& call = *llvm::cast<llvm::CallInst>(function.user_back());
      Value* result = Shim(call, ArrayRef(numbers).drop_front()).complete(numbers.front());
      if (!result || result->getType() != call.getType())
        return llvm::createStringError("an instruction with opcode " + llvm::Twine(numbers.front()) +
                                       " has operands of types that are not supported");
      call.replaceAllUsesWith(result);
      call.eraseFromParent();
    }
    function.eraseFromParent();
  }
  return llvm::Error::success();
}

}  // namespace weft::compiler::spirv

#include "compiler/spirv/constants.h"

#include <llvm/ADT/APInt.h>
#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <optional>

namespace weft::compiler::spirv {
namespace {

using llvm::APInt;

// 0 for a type that is not a scalar.
unsigned bits_of(const Instruction& type) {
  if (type.op == spv::OpTypeBool) return 1;
  return (type.op == spv::OpTypeInt || type.op == spv::OpTypeFloat) && type[0] <= 64 ? type[0] : 0;
}

std::optional<APInt> value_of(const Instruction& constant, const Definitions& definitions) {
  const unsigned bits = bits_of(definitions[constant.type]);
  if (bits == 0) return std::nullopt;
  switch (constant.op) {
    case spv::OpConstant:
    case spv::OpSpecConstant:
      return APInt(64, uint64_t{constant[1]} << 32 | constant[0]).zextOrTrunc(bits);
    case spv::OpConstantTrue:
    case spv::OpSpecConstantTrue:
      return APInt(bits, 1);
    case spv::OpConstantFalse:
    case spv::OpSpecConstantFalse:
    case spv::OpConstantNull:
      return APInt::getZero(bits);
    default:
      return std::nullopt;
  }
}

// Division by zero is undefined, and gives the dividend here.
std::optional<APInt> fold_binary(Word op, const APInt& x, const APInt& y) {
  const auto truth = [](bool holds) { return APInt(1, holds ? 1 : 0); };
  if (op == spv::OpShiftLeftLogical) return x.shl(y);
  if (op == spv::OpShiftRightLogical) return x.lshr(y);
  if (op == spv::OpShiftRightArithmetic) return x.ashr(y);
  if (x.getBitWidth() != y.getBitWidth()) return std::nullopt;
  // clang-format off
  switch (op) {
    case spv::OpIAdd: return x + y;
    case spv::OpISub: return x - y;
    case spv::OpIMul: return x * y;
    case spv::OpUDiv: return y.isZero() ? x : x.udiv(y);
    case spv::OpSDiv: return y.isZero() ? x : x.sdiv(y);
    case spv::OpUMod: return y.isZero() ? x : x.urem(y);
    case spv::OpSRem: return y.isZero() ? x : x.srem(y);
    case spv::OpBitwiseAnd: case spv::OpLogicalAnd: return x & y;
    case spv::OpBitwiseOr: case spv::OpLogicalOr: return x | y;
    case spv::OpBitwiseXor: return x ^ y;
    case spv::OpIEqual: case spv::OpLogicalEqual: return truth(x == y);
    case spv::OpINotEqual: case spv::OpLogicalNotEqual: return truth(x != y);
    case spv::OpULessThan: return truth(x.ult(y));
    case spv::OpSLessThan: return truth(x.slt(y));
    case spv::OpULessThanEqual: return truth(x.ule(y));
    case spv::OpSLessThanEqual: return truth(x.sle(y));
    case spv::OpUGreaterThan: return truth(x.ugt(y));
    case spv::OpSGreaterThan: return truth(x.sgt(y));
    case spv::OpUGreaterThanEqual: return truth(x.uge(y));
    case spv::OpSGreaterThanEqual: return truth(x.sge(y));
    default: return std::nullopt;
  }
  // clang-format on
}

// What this leaves is the translator's to do.
std::optional<APInt> fold(const Instruction& operation, const Definitions& definitions) {
  const auto operand = [&](size_t index) { return value_of(definitions[operation[index]], definitions); };
  const Word op = operation[0];
  const unsigned bits = bits_of(definitions[operation.type]);
  const std::optional<APInt> x = operand(1);
  if (!x || bits == 0) return std::nullopt;
  if (op == spv::OpUConvert) return x->zextOrTrunc(bits);
  if (op == spv::OpSConvert) return x->sextOrTrunc(bits);
  if (op == spv::OpSNegate) return -*x;
  if (op == spv::OpNot || op == spv::OpLogicalNot) return ~*x;
  if (op == spv::OpSelect) return operand(x->isZero() ? 3 : 2);
  const std::optional<APInt> y = operand(2);
  return y ? fold_binary(op, *x, *y) : std::nullopt;
}

void make_plain(Instruction& constant, const Instruction& type, uint64_t value) {
  constant.operands.clear();
  if (type.op == spv::OpTypeBool) {
    constant.op = value != 0 ? spv::OpConstantTrue : spv::OpConstantFalse;
    return;
  }
  constant.op = spv::OpConstant;
  constant.operands.push_back(llvm::Lo_32(value));
  if (bits_of(type) > 32) constant.operands.push_back(llvm::Hi_32(value));
}

bool gives_id(const Instruction& instruction) { return instruction.decorates_with(spv::DecorationSpecId); }

}  // namespace

ConstantSizes constant_sizes(const Module& module) {
  const Definitions definitions(module);
  ConstantSizes sizes;
  for (const Instruction& instruction : module.instructions)
    if (gives_id(instruction))
      sizes[instruction[2]] = llvm::divideCeil(bits_of(definitions.type_of(instruction[0])), 8);
  return sizes;
}

void specialise(Module& module, const ConstantValues& values) {
  std::unordered_map<Word, uint64_t> given;
  for (const Instruction& instruction : module.instructions)
    if (gives_id(instruction) && values.contains(instruction[2])) given[instruction[0]] = values.at(instruction[2]);
  std::erase_if(module.instructions, gives_id);

  const Definitions definitions(module);
  for (Instruction& instruction : module.instructions) {
    if (instruction.op == spv::OpSpecConstantComposite) instruction.op = spv::OpConstantComposite;
    const std::optional<APInt> value =
        instruction.op == spv::OpSpecConstantOp ? fold(instruction, definitions) : value_of(instruction, definitions);
    if (!value) continue;
    const auto chosen = given.find(instruction.result);
    make_plain(instruction, definitions[instruction.type],
               chosen == given.end() ? value->getZExtValue() : chosen->second);
  }
}

}  // namespace weft::compiler::spirv

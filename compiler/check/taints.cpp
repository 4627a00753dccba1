#include "compiler/check/taints.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/analysis/calls.h"
#include "compiler/ir_contract.h"

namespace weft::compiler {

using namespace llvm;

namespace {

bool is_move(const Instruction& instruction) {
  return isa<PHINode, SelectInst, FreezeInst, BitCastInst, AddrSpaceCastInst, ExtractElementInst, InsertElementInst,
             ShuffleVectorInst>(instruction);
}

bool passes_taint_on(const Instruction& instruction) {
  if (!can_be_tainted(instruction.getType())) return false;
  return is_move(instruction) ||
         isa<UnaryOperator, BinaryOperator, CastInst, CmpInst, GetElementPtrInst, IntrinsicInst>(instruction) ||
         calls_prefix(instruction, primitive::kLanewisePrefix);
}

// As in `word & ~0xff | byte`, with which programs and LLVM alike fill a word piece by piece.
bool joins_fields(const Instruction& instruction) {
  return instruction.getOpcode() == Instruction::Or && any_of(instruction.operand_values(), [](const Value* operand) {
           const auto* field = dyn_cast<Instruction>(operand);
           return field && (field->isShift() || field->getOpcode() == Instruction::And) &&
                  !field->getType()->isIntOrIntVectorTy(1);
         });
}

DenseSet<const Value*> reached_from(SmallVector<Instruction*> pending, function_ref<bool(const Instruction&)> goes_on) {
  DenseSet<const Value*> reached(pending.begin(), pending.end());
  while (!pending.empty()) {
    for (User* user : pending.pop_back_val()->users()) {
      auto* next = cast<Instruction>(user);
      if (goes_on(*next) && reached.insert(next).second) pending.push_back(next);
    }
  }
  return reached;
}

}  // namespace

bool can_be_tainted(const Type* type) { return type->getScalarType()->isIntOrPtrTy() || type->isFPOrFPVectorTy(); }

unsigned element_count(const Type* type) {
  return type->isVectorTy() ? cast<FixedVectorType>(type)->getNumElements() : 1;
}

Type* taint_type(const Type* type) { return type->getWithNewType(Type::getInt32Ty(type->getContext())); }

uint32_t taint_of_site(uint32_t site) {
  return std::min(site + 1, ~0U >> abi::kTaintSiteShift) << abi::kTaintSiteShift;
}

Elements elements_of(CheckBuilder& ir, Value* value) {
  if (!value->getType()->isVectorTy()) return {value};
  Elements elements;
  for (const unsigned index : seq(element_count(value->getType())))
    elements.push_back(ir.CreateExtractElement(value, index));
  return elements;
}

Value* from_elements(CheckBuilder& ir, Type* type, ArrayRef<Value*> elements) {
  if (!type->isVectorTy()) return elements.front();
  Value* vector = Constant::getNullValue(type);
  for (const auto [index, element] : enumerate(elements)) vector = ir.CreateInsertElement(vector, element, index);
  return vector;
}

Elements regroup(CheckBuilder& ir, ArrayRef<Value*> taints, size_t count) {
  Elements result;
  for (size_t index = 0; index < count; ++index) {
    const size_t first = index * taints.size() / count;
    Value* all = taints[first];
    for (Value* next : taints.take_front(divideCeil((index + 1) * taints.size(), count)).drop_front(first + 1))
      all = ir.CreateBinaryIntrinsic(Intrinsic::umin, all, next);
    result.push_back(all);
  }
  return result;
}

void Taints::add_source(Instruction& value, Value* taint, bool may_lack_site) {
  taints_[&value] = taint;
  sources_.push_back(&value);
  if (may_lack_site) sources_without_site_.push_back(&value);
}

void Taints::spread() {
  const DenseSet<const Value*> reached = reached_from(sources_, passes_taint_on);
  may_lack_site_ = reached_from(sources_without_site_, is_move);
  SmallVector<Instruction*> order;
  for (BasicBlock* block : ReversePostOrderTraversal(&ir_.kernel)) {
    for (Instruction& instruction : *block) {
      if (reached.contains(&instruction) && !of(&instruction)) order.push_back(&instruction);
    }
  }
  for (Instruction* instruction : order) {
    ir_.SetInsertPoint(instruction);
    Value* taint = of_result(*instruction);
    taints_[instruction] = taint;
  }
  for (Instruction* instruction : order) {
    auto* phi = dyn_cast<PHINode>(instruction);
    if (!phi) continue;
    for (const Use& value : phi->incoming_values())
      cast<PHINode>(of(phi))->addIncoming(or_zero(value), phi->getIncomingBlock(value));
  }
}

Value* Taints::as_read_by(const Instruction& user, const Value* value) {
  Value* taint = of(value);
  if (!taint || !may_lack_site_.contains(value)) return taint;
  const auto number = [&](uint32_t bits) { return ConstantInt::get(taint->getType(), bits); };
  Value* lacks_site = ir_.CreateICmpULT(ir_.CreateSub(taint, number(1)), number(abi::kTaintVariableMask));
  return ir_.CreateSelect(lacks_site, ir_.CreateOr(taint, number(taint_of_site(ir_.site_of(user, {})))), taint);
}

Value* Taints::either(Value* first, Value* second) {
  if (!first || !second || first == second) return first ? first : second;
  return ir_.CreateBinaryIntrinsic(Intrinsic::umax, first, second);
}

Value* Taints::or_zero(const Value* value) const {
  return of(value) ? of(value) : Constant::getNullValue(taint_type(value->getType()));
}

// For a result of another shape, which any element may decide.
Value* Taints::spread_over(Value* taint, Type* type) {
  if (!taint || taint->getType() == taint_type(type)) return taint;
  Value* any = nullptr;
  for (Value* element : elements_of(ir_, taint)) any = either(any, element);
  return from_elements(ir_, taint_type(type), Elements(element_count(type), any));
}

Value* Taints::of_result(Instruction& instruction) {
  if (is_move(instruction)) return of_move(instruction);
  Type* type = instruction.getType();
  if (joins_fields(instruction)) {
    Value* left = as_read_by(instruction, instruction.getOperand(0));
    Value* right = as_read_by(instruction, instruction.getOperand(1));
    return left && right ? ir_.CreateBinaryIntrinsic(Intrinsic::umin, left, right) : nullptr;
  }
  switch (instruction.getOpcode()) {
    case Instruction::And:
    case Instruction::Mul:
      return unless_decided(instruction, Constant::getNullValue(type));
    case Instruction::Or:
      return unless_decided(instruction, Constant::getAllOnesValue(type));
    default:
      return of_operands(instruction);
  }
}

Value* Taints::of_move(Instruction& instruction) {
  Type* type = taint_type(instruction.getType());
  if (const auto* phi = dyn_cast<PHINode>(&instruction)) return ir_.CreatePHI(type, phi->getNumIncomingValues());
  const auto operand = [&](unsigned index) { return instruction.getOperand(index); };
  const auto chosen_by = [&](unsigned index, Value* taint) {
    return either(taint, spread_over(as_read_by(instruction, operand(index)), type));
  };
  if (isa<SelectInst>(instruction)) {
    const bool has_any = of(operand(1)) || of(operand(2));
    return chosen_by(0, has_any ? ir_.CreateSelect(operand(0), or_zero(operand(1)), or_zero(operand(2))) : nullptr);
  }
  if (isa<ExtractElementInst>(instruction))
    return chosen_by(1, ir_.CreateExtractElement(or_zero(operand(0)), operand(1)));
  if (isa<InsertElementInst>(instruction))
    return chosen_by(2, ir_.CreateInsertElement(or_zero(operand(0)), or_zero(operand(1)), operand(2)));
  if (const auto* shuffle = dyn_cast<ShuffleVectorInst>(&instruction)) {
    Value* taint = ir_.CreateShuffleVector(or_zero(operand(0)), or_zero(operand(1)), shuffle->getShuffleMask());
    for (const auto [index, source] : enumerate(shuffle->getShuffleMask())) {
      if (source < 0) taint = ir_.CreateInsertElement(taint, ir_.getInt32(0), index);
    }
    return taint;
  }
  Value* taint = of(operand(0));
  if (!taint || taint->getType() == type) return taint;
  return from_elements(ir_, type, regroup(ir_, elements_of(ir_, taint), element_count(type)));
}

Value* Taints::of_operands(Instruction& instruction) {
  Value* taint = nullptr;
  for (const Value* operand : instruction.operand_values())
    taint = either(taint, spread_over(as_read_by(instruction, operand), instruction.getType()));
  return taint;
}

// A written operand with the decisive value gives the result by itself, as in `is_inside & (x > 0)`.
Value* Taints::unless_decided(Instruction& instruction, Constant* decisive) {
  Value* taint = of_operands(instruction);
  for (const unsigned side : {0, 1}) {
    if (!of(instruction.getOperand(1 - side))) continue;
    Value* operand = instruction.getOperand(side);
    Value* decides = ir_.CreateICmpEQ(operand, decisive);
    if (isa<Constant>(decides) && cast<Constant>(decides)->isNullValue()) continue;
    taint = ir_.CreateSelect(decides, of(operand) ? as_read_by(instruction, operand) : or_zero(operand), taint);
  }
  return taint;
}

}  // namespace weft::compiler

#include "compiler/check/origins.h"

#include <llvm/Analysis/CaptureTracking.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/check/variables.h"
#include "compiler/ir_contract.h"

namespace weft::compiler {

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

using Kind = CheckObject::Kind;

constexpr unsigned kMaxIntegerDepth = 6;

bool keeps_address(const Value* pointer) { return isa<AddrSpaceCastOperator, BitCastOperator, FreezeInst>(pointer); }

Value* without_offsets(Value* pointer) {
  while (isa<GEPOperator>(pointer) || keeps_address(pointer)) pointer = cast<User>(pointer)->getOperand(0);
  return pointer;
}

// The pointer that an integer address was probably made from.
Value* pointer_behind(Value* integer, unsigned depth = 0) {
  Value* left = nullptr;
  Value* right = nullptr;
  if (match(integer, m_PtrToInt(m_Value(left)))) return left;
  if (depth == kMaxIntegerDepth) return nullptr;
  if (match(integer, m_Sub(m_Value(left), m_Value(right)))) {
    return pointer_behind(right, depth + 1) ? nullptr : pointer_behind(left, depth + 1);
  }
  if (match(integer, m_And(m_Value(left), m_Negative()))) return pointer_behind(left, depth + 1);
  if (!match(integer, m_Add(m_Value(left), m_Value(right)))) return nullptr;
  Value* pointer = pointer_behind(left, depth + 1);
  return pointer ? pointer : pointer_behind(right, depth + 1);
}

// Clang names a function's variable "function.variable", and string literals ".str".
std::string variable_name(const GlobalVariable& variable) {
  const StringRef name = variable.getName().drop_front(kProgramPrefix.size());
  if (name.starts_with(".")) return "";
  SmallVector<StringRef> parts;
  name.split(parts, '.');
  erase_if(parts, [](StringRef part) { return part.find_first_not_of("0123456789") == StringRef::npos; });
  return parts.empty() ? "" : parts.back().str();
}

}  // namespace

// Gives nothing for memory of Weft's own.
std::optional<CheckObject> Origins::describe(Value& root) const {
  const DataLayout& layout = ir_.kernel.getDataLayout();
  CheckObject object;
  if (const auto* argument = dyn_cast<Argument>(&root)) {
    const ArgumentInfo& info = info_.arguments[argument->getArgNo()];
    object.name = info.name;
    object.argument = argument->getArgNo();
    if (argument->hasByValAttr()) {
      object.kind = Kind::private_variable;
      object.bytes = info.size;
    } else if (info.kind == ArgumentKind::local_pointer) {
      object.kind = Kind::local_argument;
    } else if (info.kind == ArgumentKind::global_pointer || info.kind == ArgumentKind::constant_pointer) {
      object.kind = Kind::buffer_argument;
    }
  } else if (auto* variable = dyn_cast<AllocaInst>(&root)) {
    object.kind = Kind::private_variable;
    object.bytes = variable->getAllocationSize(layout).value_or(TypeSize::getZero());
    object.name = name_of(*variable);
  } else if (const auto* global = dyn_cast<GlobalVariable>(&root);
             global && global->getName().starts_with(kProgramPrefix)) {
    object.kind = global->getAddressSpace() == kLocalSpace ? Kind::local_array : Kind::program_variable;
    object.name = variable_name(*global);
    object.bytes = layout.getTypeAllocSize(global->getValueType());
    object.is_constant = global->isConstant();
  }
  return object.kind == Kind::none ? std::nullopt : std::optional(object);
}

std::optional<uint32_t> Origins::object_at(Value* root) {
  if (isa<ConstantPointerNull, UndefValue>(root) || unwritten_source_of(*root)) return abi::kNoObject;
  if (const auto known = objects_by_root_.find(root); known != objects_by_root_.end()) return known->second;
  std::optional<CheckObject> object = describe(*root);
  if (!object) return std::nullopt;
  ir_.table.objects.push_back(std::move(*object));
  roots_.push_back(root);
  return objects_by_root_[root] = roots_.size() - 1;
}

// Program-scope variables are left to the runtime, since the kernel need not name one to get a pointer to it.
void Origins::add_candidates(Sources& sources, unsigned space) {
  if (!exposed_roots_) {
    exposed_roots_.emplace();
    for (Argument& argument : ir_.kernel.args()) {
      const bool is_exposed =
          argument.getType()->isPointerTy() && (!argument.hasByValAttr() || PointerMayBeCaptured(&argument, true));
      if (is_exposed) exposed_roots_->push_back(&argument);
    }
    for (GlobalVariable& array : ir_.kernel.getParent()->globals()) {
      if (array.getAddressSpace() == kLocalSpace) exposed_roots_->push_back(&array);
    }
    for (Instruction& variable : ir_.kernel.getEntryBlock()) {
      if (isa<AllocaInst>(variable) && PointerMayBeCaptured(&variable, true)) exposed_roots_->push_back(&variable);
    }
  }
  const auto plain = [](unsigned any) { return any == kConstantSpace ? unsigned{kGlobalSpace} : any; };
  for (Value* root : *exposed_roots_) {
    if (space != kGenericSpace && plain(space) != plain(root->getType()->getPointerAddressSpace())) continue;
    if (const std::optional<uint32_t> object = object_at(root)) sources.objects.insert(*object);
  }
  sources.is_lost = true;
  sources.may_leave_objects |= space != kPrivateSpace && space != kLocalSpace;
}

Sources Origins::sources_of(Value* pointer) {
  pointer = without_offsets(pointer);
  if (const auto known = sources_.find(pointer); known != sources_.end()) return known->second;
  Sources sources;
  SetVector<Value*> reached;
  reached.insert(pointer);
  for (size_t next = 0; next < reached.size(); ++next) {
    Value* value = reached[next];
    const auto* instruction = dyn_cast<Instruction>(value);
    if (isa<PHINode, SelectInst>(value)) {
      for (Value* operand : cast<User>(value)->operand_values()) {
        if (operand->getType()->isPointerTy()) reached.insert(without_offsets(operand));
      }
    } else if (const std::optional<uint32_t> object = object_at(value)) {
      sources.objects.insert(*object);
    } else if (isa<Argument, GlobalValue>(value) || (instruction && is_trusted(*instruction)) ||
               (isa<CallInst>(value) &&
                !cast<CallInst>(value)->getCalledOperand()->getName().starts_with(kProgramPrefix) &&
                !isa<IntrinsicInst>(value))) {
      sources.is_trusted = true;
    } else {
      add_candidates(sources, value->getType()->getPointerAddressSpace());
      // An intrinsic such as ptrmask does not expose the variable that it is given.
      if (isa<IntrinsicInst>(value) && instruction->getOperand(0)->getType()->isPointerTy()) {
        reached.insert(without_offsets(instruction->getOperand(0)));
      }
    }
  }
  return sources_[pointer] = sources;
}

// Makes the same choice as a phi or select of pointers does. Null for any other value.
Value* Origins::follow_choice(Value* pointer, Traced& traced, Value* (Origins::*of)(Value*)) {
  if (auto* select = dyn_cast<SelectInst>(pointer)) {
    Value* if_true = (this->*of)(select->getTrueValue());
    Value* if_false = (this->*of)(select->getFalseValue());
    ir_.SetInsertPoint(select);
    return traced[pointer] = ir_.CreateSelect(select->getCondition(), if_true, if_false);
  }
  auto* phi = dyn_cast<PHINode>(pointer);
  if (!phi) return nullptr;
  ir_.SetInsertPoint(phi);
  PHINode* choice = ir_.CreatePHI(ir_.getInt64Ty(), phi->getNumIncomingValues());
  traced[pointer] = choice;
  for (const Use& incoming : phi->incoming_values()) {
    choice->addIncoming((this->*of)(incoming), phi->getIncomingBlock(incoming));
  }
  return choice;
}

Value* Origins::object_of(Value* pointer) {
  pointer = without_offsets(pointer);
  if (Value* known = objects_.lookup(pointer)) return known;
  const Sources sources = sources_of(pointer);
  if (sources.objects.size() > 1) return follow_choice(pointer, objects_, &Origins::object_of);
  return ir_.getInt64(sources.objects.empty() ? abi::kNoObject : sources.objects.front());
}

Value* Origins::offset_of(Value* pointer) {
  if (Value* known = offsets_.lookup(pointer)) return known;
  if (Value* choice = follow_choice(pointer, offsets_, &Origins::offset_of)) return choice;
  if (keeps_address(pointer)) return offset_of(cast<User>(pointer)->getOperand(0));

  auto* instruction = dyn_cast<Instruction>(pointer);
  Value* integer = nullptr;
  Value* offset = ir_.getInt64(0);
  if (auto* step = dyn_cast<GEPOperator>(pointer)) {
    Value* before = offset_of(step->getPointerOperand());
    ir_.SetInsertPoint(instruction ? instruction : ir_.kernel.getEntryBlock().getTerminator());
    offset = emitGEPOffset(&ir_, ir_.kernel.getDataLayout(), step, true);
    if (!match(before, m_Zero())) offset = ir_.CreateAdd(before, offset);
  } else if (Value* base =
                 instruction && match(pointer, m_IntToPtr(m_Value(integer))) ? pointer_behind(integer) : nullptr) {
    Value* before = offset_of(base);
    ir_.SetInsertPoint(instruction);
    Value* distance =
        ir_.CreateSub(ir_.CreateZExt(integer, ir_.getInt64Ty()), ir_.CreatePtrToInt(base, ir_.getInt64Ty()));
    offset = ir_.CreateAdd(before, distance);
  }
  return offsets_[pointer] = offset;
}

}  // namespace weft::compiler

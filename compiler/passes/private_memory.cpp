#include "compiler/passes/private_memory.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/analysis/item_parameters.h"
#include "compiler/analysis/private_bytes.h"
#include "compiler/analysis/remarks.h"

namespace weft::compiler {

using namespace llvm;

namespace {

// Offsets are worked out in 32 bits.
constexpr uint64_t kMaxInterleavedBytes = uint64_t{1} << 30;

// Every pointer into a variable, and what is done through them.
struct Uses {
  SetVector<Value*> pointers;
  SetVector<Instruction*> accesses;
  SetVector<MemIntrinsic*> blocks;
  uint64_t unit = 1;  // The largest scalar that is accessed. Lanes alternate at this size.

  bool add(Instruction& user, Value* pointer) {
    if (isa<GetElementPtrInst, PHINode, SelectInst>(user)) {
      pointers.insert(&user);
      return user.getType()->isPointerTy();
    }
    if (auto* block = dyn_cast<MemIntrinsic>(&user)) {
      blocks.insert(block);
      return isa<ConstantInt>(block->getLength()) && !isa<MemMoveInst>(block);
    }
    if (getLoadStorePointerOperand(&user) != pointer || (isa<StoreInst>(user) && user.getOperand(0) == pointer)) {
      return isa<ICmpInst>(user);
    }
    Type* type = getLoadStoreType(&user);
    if (type->isAggregateType()) return false;
    const uint64_t bits = user.getDataLayout().getTypeSizeInBits(type->getScalarType());
    accesses.insert(&user);
    unit = std::max(unit, bits / 8);
    return bits >= 8 && isPowerOf2_64(bits) && getLoadStoreAlignment(&user) >= bits / 8;
  }

  bool mixes_with_other_pointers(const User& user) const {
    return isa<PHINode, SelectInst, ICmpInst>(user) && any_of(user.operands(), [&](Value* operand) {
             return operand->getType()->isPointerTy() && !isa<UndefValue>(operand) && !pointers.contains(operand);
           });
  }
};

std::optional<Uses> uses_if_enclosed(AllocaInst& variable) {
  Uses uses;
  uses.pointers.insert(&variable);
  for (size_t next = 0; next < uses.pointers.size(); ++next) {
    Value* pointer = uses.pointers[next];
    for (User* user : pointer->users()) {
      if (!uses.add(*cast<Instruction>(user), pointer)) return std::nullopt;
    }
  }
  for (const Value* pointer : uses.pointers) {
    if (any_of(pointer->users(), [&](const User* user) { return uses.mixes_with_other_pointers(*user); }))
      return std::nullopt;
  }
  return uses;
}

void expand_to_loop(MemIntrinsic& block, uint64_t unit) {
  const uint64_t bytes = cast<ConstantInt>(block.getLength())->getZExtValue();
  auto* transfer = dyn_cast<MemTransferInst>(&block);
  Align step = commonAlignment(std::min(Align(unit), block.getDestAlign().valueOrOne()), bytes);
  if (transfer) step = std::min(step, transfer->getSourceAlign().valueOrOne());
  if (bytes != 0) {
    IRBuilder<> ir(&block);
    const auto [body, index] = SplitBlockAndInsertSimpleForLoop(ir.getInt64(bytes / step.value()), block.getIterator());
    ir.SetInsertPoint(body);
    const unsigned bits = 8 * step.value();
    Type* type = ir.getIntNTy(bits);
    Value* value = nullptr;
    if (transfer) {
      value = ir.CreateAlignedLoad(type, ir.CreateGEP(type, transfer->getRawSource(), index), step);
    } else {
      value = ir.CreateMul(ir.CreateZExt(cast<MemSetInst>(block).getValue(), type),
                           ir.getInt(APInt::getSplat(bits, APInt(8, 1))));
    }
    ir.CreateAlignedStore(value, ir.CreateGEP(type, block.getRawDest(), index), step);
  }
  block.eraseFromParent();
}

// `address_of` takes an offset in the variable, and the size of the scalar there.
void redirect(Instruction& access, function_ref<Value*(IRBuilderBase&, Value*, uint64_t)> address_of) {
  IRBuilder<> ir(&access);
  Type* type = getLoadStoreType(&access);
  Type* element = type->getScalarType();
  const uint64_t bytes = access.getDataLayout().getTypeStoreSize(element);
  const auto* vector = dyn_cast<FixedVectorType>(type);
  Value* offset =
      ir.CreateTrunc(ir.CreatePtrToInt(getLoadStorePointerOperand(&access), ir.getInt64Ty()), ir.getInt32Ty());
  Value* loaded = PoisonValue::get(type);
  for (unsigned index = 0; index < (vector ? vector->getNumElements() : 1); ++index) {
    Value* address = address_of(ir, ir.CreateNSWAdd(offset, ir.getInt32(index * bytes)), bytes);
    if (auto* store = dyn_cast<StoreInst>(&access)) {
      Value* value = store->getValueOperand();
      ir.CreateAlignedStore(vector ? ir.CreateExtractElement(value, index) : value, address, Align(bytes));
    } else {
      Value* scalar = ir.CreateAlignedLoad(element, address, Align(bytes));
      loaded = vector ? ir.CreateInsertElement(loaded, scalar, index) : scalar;
    }
  }
  if (isa<LoadInst>(access)) access.replaceAllUsesWith(loaded);
  access.eraseFromParent();
}

void interleave(AllocaInst& variable, const Uses& uses, unsigned width, MemoryArea& item_memory) {
  const Function& item = *variable.getFunction();
  const uint64_t unit = uses.unit;
  const uint64_t start = item_memory.add(alignTo(size_of(variable), unit) * width, Align(unit * width));
  for (Instruction* access : uses.accesses) {
    redirect(*access, [&](IRBuilderBase& ir, Value* offset, uint64_t bytes) {
      Value* within = bytes == unit ? ir.getInt32(0) : ir.CreateAnd(offset, unit - 1);
      Value* row = ir.CreateNSWMul(ir.CreateNSWSub(offset, within), ir.getInt32(width));
      Value* column = ir.CreateNSWAdd(ir.CreateNSWMul(item.getArg(kLane), ir.getInt32(unit)), within);
      Value* base = ir.CreatePtrAdd(item.getArg(kItemMemory), ir.getInt64(start));
      return ir.CreatePtrAdd(ir.CreatePtrAdd(base, ir.CreateSExt(row, ir.getInt64Ty())),
                             ir.CreateZExt(column, ir.getInt64Ty()));
    });
  }
  // From here on, a pointer into the variable is just its offset, which is negative before the start.
  for (Value* pointer : uses.pointers) {
    if (auto* step = dyn_cast<GetElementPtrInst>(pointer)) step->setNoWrapFlags(GEPNoWrapFlags::none());
    for (User* user : pointer->users()) {
      auto* compare = dyn_cast<ICmpInst>(user);
      if (!compare) continue;
      compare->setPredicate(compare->getSignedPredicate());
      compare->setSameSign(false);
    }
  }
  variable.replaceAllUsesWith(ConstantPointerNull::get(variable.getType()));
}

void copy_for_each_lane(AllocaInst& variable, unsigned width, MemoryArea& item_memory) {
  const Function& item = *variable.getFunction();
  const uint64_t bytes = alignTo(size_of(variable), variable.getAlign());
  IRBuilder<> ir(&variable);
  Value* place =
      ir.CreatePtrAdd(item.getArg(kItemMemory), ir.getInt64(item_memory.add(bytes * width, variable.getAlign())));
  if (width > 1) {
    place =
        ir.CreatePtrAdd(place, ir.CreateMul(ir.CreateZExt(item.getArg(kLane), ir.getInt64Ty()), ir.getInt64(bytes)));
  }
  variable.replaceAllUsesWith(place);
}

// Fills and copies become loops of ordinary accesses, which can then be redirected.
std::optional<Uses> prepare_to_interleave(AllocaInst& variable, unsigned width) {
  if (width == 1 || size_of(variable) * width > kMaxInterleavedBytes) return std::nullopt;
  std::optional<Uses> uses = uses_if_enclosed(variable);
  if (!uses || uses->blocks.empty()) return uses;
  for (MemIntrinsic* block : uses->blocks) expand_to_loop(*block, uses->accesses.empty() ? 4 : uses->unit);
  return uses_if_enclosed(variable);
}

}  // namespace

void place_private_variables(Function& item, unsigned width, MemoryArea& item_memory, Remarks& remarks) {
  SmallVector<AllocaInst*> variables;
  for (Instruction& instruction : make_early_inc_range(instructions(item))) {
    if (auto* variable = dyn_cast<AllocaInst>(&instruction)) variables.push_back(variable);
    if (isa<LifetimeIntrinsic>(instruction)) instruction.eraseFromParent();
  }
  for (AllocaInst* variable : variables) {
    if (const std::optional<Uses> uses = prepare_to_interleave(*variable, width)) {
      interleave(*variable, *uses, width, item_memory);
      remarks.note(Transformation::interleaved_arrays);
    } else {
      copy_for_each_lane(*variable, width, item_memory);
    }
    variable->eraseFromParent();
  }
}

}  // namespace weft::compiler

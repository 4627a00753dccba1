#include "compiler/check/accesses.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/KnownBits.h>

#include "compiler/analysis/calls.h"
#include "compiler/ir_contract.h"

namespace weft::compiler {

using namespace llvm;

namespace {

// The size of the type that the source indexes, past any dimensions of arrays.
uint64_t element_bytes(const Reach& reach, uint64_t otherwise) {
  const Value* pointer = reach.pointer();
  for (; isa<GEPOperator, AddrSpaceCastOperator, BitCastOperator>(pointer);
       pointer = cast<User>(pointer)->getOperand(0)) {
    const auto* step = dyn_cast<GEPOperator>(pointer);
    if (!step) continue;
    Type* type = step->getSourceElementType();
    while (type->isArrayTy()) type = type->getArrayElementType();
    // A constant offset may have been folded into bytes.
    if (!type->isIntegerTy(8)) otherwise = reach.instruction->getDataLayout().getTypeAllocSize(type);
  }
  return std::max<uint64_t>(otherwise, 1);
}

class Finder {
 public:
  Finder(CheckBuilder& ir, const KernelInfo& info) : ir_(ir), origins_(ir, info) {}

  KernelAccesses run() {
    for (Instruction& instruction : instructions(ir_.kernel)) {
      if (is_trusted(instruction)) continue;
      for (const Reach& reach : reaches_of(instruction)) add(reach);
      if (auto* call = dyn_cast<CallInst>(&instruction)) note_hidden_writes(*call);
    }
    for (Access& access : found_.all) locate(access);
    return std::move(found_);
  }

 private:
  void add(const Reach& reach) {
    Access access{reach, origins_.sources_of(reach.pointer())};
    // Only a handle, such as an image that a block has captured, is kept as a private pointer and used as another kind.
    const bool is_handle = access.sources.is_lost && !access.sources.may_leave_objects &&
                           reach.pointer()->getType()->getPointerAddressSpace() == kConstantSpace;
    if (access.sources.is_trusted || is_handle) {
      if (reach.writes()) found_.written_unseen.insert_range(access.sources.objects);
      return;
    }
    const auto* known = dyn_cast<ConstantInt>(reach.bytes());
    const uint64_t bytes = known ? known->getZExtValue() : 0;
    access.site = ir_.site_of(*reach.instruction, {{},
                                                   reach.operation,
                                                   bytes,
                                                   reach.alignment.value(),
                                                   element_bytes(reach, bytes),
                                                   access.sources.may_leave_objects});
    for (const uint32_t index : access.sources.objects) {
      CheckObject& object = ir_.table.objects[index];
      object.is_read |= reach.operation == Operation::read;
      object.is_written |= reach.operation == Operation::write;
      object.is_updated |= reach.operation == Operation::atomic_update;
    }
    found_.all.push_back(std::move(access));
  }

  void note_hidden_writes(CallInst& call) {
    if (StringRef name = callee_name(call); name.consume_front(kProgramPrefix)) {
      std::vector<std::string>& unchecked = ir_.table.unchecked_functions;
      if (!is_contained(unchecked, name)) unchecked.push_back(name.str());
      found_.hides_local_writes = true;
      found_.hides_private_writes |= any_of(call.args(), [](Value* value) { return value->getType()->isPointerTy(); });
    }
    const auto* block = dyn_cast<MemIntrinsic>(&call);
    if (call.onlyReadsMemory() || (block ? isa<Constant>(block->getLength()) : isa<IntrinsicInst>(call))) return;
    for (Value* argument : call.args()) {
      if (!argument->getType()->isPointerTy()) continue;
      for (const uint32_t object : origins_.sources_of(argument).objects) {
        found_.hides_local_writes |= ir_.table.objects[object].is_local();
        if (!block) found_.written_unseen.insert(object);
      }
    }
  }

  // Null unless the object is a known one whose size the compiler knows.
  const CheckObject* fixed(const Value* object) const {
    const auto* index = dyn_cast<ConstantInt>(object);
    const CheckObject* known = index ? &ir_.table.objects[index->getZExtValue()] : nullptr;
    return known && !known->is_argument() ? known : nullptr;
  }

  Value* bias_of(Value* object) {
    const auto* index = dyn_cast<ConstantInt>(object);
    if (index && ir_.table.objects[index->getZExtValue()].kind != CheckObject::Kind::buffer_argument) {
      return ir_.getInt64(0);
    }
    return ir_.object_field(object, offsetof(abi::CheckedObject, bias));
  }

  // The least offset at which the access does not fit, or 0 if `misalignment` is not. It is worked out without a
  // select, which LLVM would turn into a second condition of the guard.
  Value* limit_of(Value* object, const Access& access, Value* misalignment) {
    Value* size = nullptr;
    if (const CheckObject* known = fixed(object)) {
      size = ir_.getInt64(access.writes() && known->is_constant ? 0 : known->bytes);
    } else {
      size = ir_.object_field(object, access.writes() ? offsetof(abi::CheckedObject, writable_bytes)
                                                      : offsetof(abi::CheckedObject, readable_bytes));
    }
    Value* bytes = ir_.CreateZExt(access.bytes(), ir_.getInt64Ty());
    if (!isa<Constant>(bytes))
      bytes = ir_.CreateBinaryIntrinsic(Intrinsic::umin, bytes, ir_.getInt64(2 * abi::kMaxObjectBytes));
    Value* lost = ir_.CreateAdd(bytes, ir_.CreateMul(misalignment, ir_.getInt64(abi::kMaxObjectBytes)));
    Value* limit = ir_.CreateSub(ir_.CreateAdd(size, ir_.getInt64(1)), lost);
    if (const auto* known = dyn_cast<ConstantInt>(limit)) return known->isNegative() ? ir_.getInt64(0) : limit;
    return ir_.CreateBinaryIntrinsic(Intrinsic::smax, limit, ir_.getInt64(0));
  }

  Value* address_of(Value* pointer) { return ir_.CreatePtrToInt(pointer, ir_.getInt64Ty()); }
  Value* is_aligned(Value* value, Align alignment) {
    return ir_.CreateIsNull(ir_.CreateAnd(value, alignment.value() - 1));
  }

  void search(Access& access, Value* traced_offset) {
    Value* address = address_of(access.pointer());
    access.root = ir_.CreateSub(address, traced_offset);
    access.object = ir_.getInt64(abi::kNoObject);
    access.offset = address;
    for (const uint32_t index : access.sources.objects) {
      if (index == abi::kNoObject) continue;
      Value* object = ir_.getInt64(index);
      Value* start = ir_.CreateSub(address_of(origins_.root_of(index)), bias_of(object));
      Value* offset = ir_.CreateSub(address, start);
      Value* inside = ir_.CreateICmpULT(offset, limit_of(object, access, ir_.getInt64(0)));
      access.object = ir_.CreateSelect(inside, object, access.object);
      access.offset = ir_.CreateSelect(inside, offset, access.offset);
    }
    access.fits = ir_.CreateIsNotNull(access.object);
  }

  void locate(Access& access) {
    Value* offset = origins_.offset_of(access.pointer());
    if (!access.sources.is_lost) access.object = origins_.object_of(access.pointer());
    ir_.SetInsertPoint(access.instruction);

    bool keeps_alignment = access.alignment == 1;
    if (access.sources.is_lost) {
      search(access, offset);
    } else {
      keeps_alignment =
          computeKnownBits(offset, ir_.kernel.getDataLayout()).countMinTrailingZeros() >= Log2(access.alignment);
      Value* bias = bias_of(access.object);
      // This keeps the test that differs between work-items to one comparison.
      const uint64_t low_bits = keeps_alignment ? std::min(access.alignment.value(), abi::kMaxAlignment) - 1 : 0;
      Value* limit = limit_of(access.object, access, ir_.CreateAnd(bias, low_bits));
      access.root = ir_.getInt64(0);
      access.offset = ir_.CreateAdd(offset, bias);
      access.fits = ir_.CreateICmpULT(access.offset, limit);
    }
    if (keeps_alignment) return;
    // The kernel is not to blame for where the host has put a buffer.
    Value* by_offset = is_aligned(access.offset, access.alignment);
    Value* aligned = ir_.CreateOr(by_offset, is_aligned(address_of(access.pointer()), access.alignment));
    access.fits = ir_.CreateLogicalAnd(access.fits, aligned);
  }

  CheckBuilder& ir_;
  Origins origins_;
  KernelAccesses found_;
};

}  // namespace

Value* Reach::bytes() const {
  if (const auto* block = dyn_cast<MemIntrinsic>(instruction)) return block->getLength();
  return ConstantInt::get(Type::getInt64Ty(instruction->getContext()),
                          instruction->getDataLayout().getTypeStoreSize(instruction->getAccessType()));
}

SmallVector<Reach, 2> reaches_of(Instruction& instruction) {
  const bool is_atomic = instruction.isAtomic();
  if (const auto* load = dyn_cast<LoadInst>(&instruction)) {
    return {{&instruction, 0, is_atomic ? Operation::atomic_read : Operation::read, load->getAlign()}};
  }
  if (const auto* store = dyn_cast<StoreInst>(&instruction)) {
    return {{&instruction, 1, is_atomic ? Operation::atomic_update : Operation::write, store->getAlign()}};
  }
  if (const auto* update = dyn_cast<AtomicRMWInst>(&instruction)) {
    return {{&instruction, 0, Operation::atomic_update, update->getAlign()}};
  }
  if (const auto* exchange = dyn_cast<AtomicCmpXchgInst>(&instruction)) {
    return {{&instruction, 0, Operation::atomic_update, exchange->getAlign()}};
  }
  SmallVector<Reach, 2> reaches;
  if (const auto* block = dyn_cast<MemIntrinsic>(&instruction)) {
    reaches.push_back({&instruction, 0, Operation::write, block->getDestAlign().valueOrOne()});
  }
  if (const auto* copy = dyn_cast<MemTransferInst>(&instruction)) {
    reaches.push_back({&instruction, 1, Operation::read, copy->getSourceAlign().valueOrOne()});
  }
  return reaches;
}

KernelAccesses find_accesses(CheckBuilder& ir, const KernelInfo& info) { return Finder(ir, info).run(); }

}  // namespace weft::compiler

#include "compiler/passes/untraced_pointers.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include "compiler/analysis/item_parameters.h"
#include "compiler/analysis/remarks.h"
#include "compiler/ir_contract.h"

namespace weft::compiler {

using namespace llvm;

namespace {

constexpr unsigned kAnyDepth = 0;

// An image's descriptor holds the address of its pixels, and the launch knows how many there are.
bool is_image_data(const Value* object, const KernelInfo& kernel) {
  if (const auto* cast = dyn_cast<IntToPtrInst>(object)) object = cast->getOperand(0);
  const auto* load = dyn_cast<LoadInst>(object);
  const auto* source = load ? dyn_cast<Argument>(getUnderlyingObject(load->getPointerOperand())) : nullptr;
  if (!source) return false;
  const unsigned index = source->getArgNo() - kFirstArgument;
  return index < kernel.arguments.size() && kernel.arguments[index].kind == ArgumentKind::image;
}

// Such as the shadow memory of checks.
bool comes_from_launch_record(const Value* object) {
  if (const auto* cast = dyn_cast<IntToPtrInst>(object)) object = cast->getOperand(0);
  if (const auto* argument = dyn_cast<Argument>(object)) return argument->getArgNo() == kLaunchRecord;
  const auto* load = dyn_cast<LoadInst>(object);
  return load && comes_from_launch_record(getUnderlyingObject(load->getPointerOperand()));
}

bool is_untraced(const Value* pointer, const KernelInfo& kernel) {
  if (!pointer->getType()->isPointerTy()) return false;
  const unsigned space = pointer->getType()->getPointerAddressSpace();
  if (space == kPrivateSpace || space == kLocalSpace) return false;
  SmallVector<const Value*, 4> objects;
  getUnderlyingObjects(pointer, objects, nullptr, kAnyDepth);
  return !all_of(objects, [&](const Value* object) {
    return isa<Argument, GlobalValue, AllocaInst, UndefValue>(object) || is_image_data(object, kernel) ||
           comes_from_launch_record(object);
  });
}

bool follows_untraced_pointer(const Instruction& instruction, const KernelInfo& kernel) {
  if (!instruction.mayReadOrWriteMemory()) return false;
  if (const Value* address = getLoadStorePointerOperand(&instruction)) return is_untraced(address, kernel);
  return any_of(instruction.operands(), [&](const Value* operand) { return is_untraced(operand, kernel); });
}

}  // namespace

void drop_facts_for_untraced_pointers(const Function& item, const KernelInfo& kernel, Facts& facts, Remarks& remarks) {
  for (const Instruction& instruction : instructions(item)) {
    if (!follows_untraced_pointer(instruction, kernel)) continue;
    remarks.add(instruction, "this pointer does not come from an argument, so strides are tested at run time");
    facts.fits_32_bits = false;
    facts.buffer_sizes.clear();
    return;
  }
}

}  // namespace weft::compiler

#include "compiler/check/private_taints.h"

#include <llvm/IR/IntrinsicInst.h>

#include <numeric>

#include "compiler/check/taints.h"
#include "compiler/check/variables.h"

namespace weft::compiler {

using namespace llvm;

namespace {

constexpr uint64_t kCellBytes = sizeof(uint32_t);

// The most that divides the offset and the size of each of its elements.
uint64_t granule_of(const Access& access) {
  const auto* bytes = dyn_cast<ConstantInt>(access.bytes());
  if (!bytes) return 1;
  const Type* type = access.instruction->getAccessType();
  const uint64_t granule = std::gcd(access.alignment.value(), bytes->getZExtValue());
  return type ? std::gcd(granule, divideCeil(type->getScalarSizeInBits(), 8)) : granule;
}

}  // namespace

PrivateTaints::PrivateTaints(CheckBuilder& ir, const KernelAccesses& accesses)
    : ir_(ir),
      accesses_(accesses),
      kinship_(ir.table.objects.size()),
      families_(ir.table.objects.size()),
      first_cells_(ir.table.objects.size()) {
  DenseMap<const Instruction*, uint32_t> first_touched;
  SetVector<uint32_t> variables;
  for (const Access& access : accesses.all) {
    for (const uint32_t variable : variables_of(access)) {
      kinship_.join(first_touched.try_emplace(access.instruction, variable).first->second, variable);
      variables.insert(variable);
    }
  }
  for (const Access& access : accesses.all) {
    if (may_reach(access)) family_of(access).granule = std::gcd(family_of(access).granule, granule_of(access));
  }
  for (const uint32_t variable : variables) {
    Family& family = families_[kinship_.findLeader(variable)];
    first_cells_[variable] = family.cells;
    family.cells += divideCeil(ir.table.objects[variable].bytes, family.granule);
  }
  BasicBlock& entry = ir.kernel.getEntryBlock();
  for (Family& family : families_) {
    if (family.cells == 0) continue;
    ir.SetInsertPoint(&entry.front());
    family.array = ir.CreateAlloca(ArrayType::get(ir.getInt32Ty(), family.cells));
    ir.SetInsertPoint(entry.getTerminator());
    ir.CreateMemSet(family.array, ir.getInt8(0), family.cells * kCellBytes, Align(kCellBytes));
  }
}

SmallVector<uint32_t> PrivateTaints::variables_of(const Access& access) const {
  if (accesses_.hides_private_writes) return {};
  return to_vector(make_filter_range(access.sources.objects, [&](uint32_t index) {
    const CheckObject& object = ir_.table.objects[index];
    return object.kind == CheckObject::Kind::private_variable && object.bytes != 0 &&
           object.bytes <= kMaxFollowedBytes && !accesses_.written_unseen.contains(index);
  }));
}

bool PrivateTaints::may_reach(const Access& access) const { return !variables_of(access).empty(); }

PrivateTaints::Family& PrivateTaints::family_of(const Access& access) {
  return families_[kinship_.findLeader(variables_of(access).front())];
}

Value* PrivateTaints::reaches(const Access& access) {
  const SmallVector<uint32_t> variables = variables_of(access);
  if (variables.empty()) return ir_.getFalse();
  // Nothing fits the object of a null pointer.
  if (variables.size() + access.sources.objects.count(abi::kNoObject) == access.sources.objects.size())
    return access.fits;
  Value* is_among = ir_.getFalse();
  for (const uint32_t variable : variables)
    is_among = ir_.CreateOr(ir_.CreateICmpEQ(access.object, ir_.getInt64(variable)), is_among);
  return ir_.CreateAnd(is_among, access.fits);
}

Value* PrivateTaints::first_cell(const Access& access, Value* within) {
  Value* start = nullptr;
  for (const uint32_t variable : variables_of(access)) {
    Value* own = ir_.getInt64(first_cells_[variable]);
    start = start ? ir_.CreateSelect(ir_.CreateICmpEQ(access.object, ir_.getInt64(variable)), own, start) : own;
  }
  const Family& family = family_of(access);
  Value* offset = within ? ir_.CreateAdd(access.offset, within) : static_cast<Value*>(access.offset);
  return ir_.CreateGEP(ir_.getInt32Ty(), family.array,
                       ir_.CreateAdd(ir_.CreateLShr(offset, Log2_64(family.granule)), start));
}

Value* PrivateTaints::cell_count(const Access& access) {
  return ir_.CreateLShr(ir_.CreateZExt(access.bytes(), ir_.getInt64Ty()), Log2_64(family_of(access).granule));
}

Value* PrivateTaints::load(const Access& access, Type* type) {
  if (!may_reach(access)) return nullptr;
  return ir_.zero_unless(reaches(access), [&] {
    Value* first = first_cell(access);
    Elements cells;
    for (const uint64_t index : seq(cast<ConstantInt>(cell_count(access))->getZExtValue()))
      cells.push_back(ir_.CreateLoad(ir_.getInt32Ty(), ir_.CreateConstGEP1_64(ir_.getInt32Ty(), first, index)));
    return from_elements(ir_, taint_type(type), regroup(ir_, cells, element_count(type)));
  });
}

void PrivateTaints::store(const Access& access, Type* type, Value* taint, Value* within) {
  ir_.when(reaches(access), [&] {
    Value* first = first_cell(access, within);
    const uint64_t count = ir_.kernel.getDataLayout().getTypeStoreSize(type) / family_of(access).granule;
    const Elements cells = regroup(ir_, elements_of(ir_, taint ? taint : ir_.getInt32(0)), count);
    for (const auto [index, cell] : enumerate(cells))
      ir_.CreateStore(cell, ir_.CreateConstGEP1_64(ir_.getInt32Ty(), first, index));
  });
}

void PrivateTaints::fill(const Access& access, uint32_t taint) {
  ir_.when(reaches(access), [&] {
    Value* first = first_cell(access);
    ir_.repeat(cell_count(access), [&](Value* index) {
      ir_.CreateStore(ir_.getInt32(taint), ir_.CreateGEP(ir_.getInt32Ty(), first, index));
    });
  });
}

void PrivateTaints::copy(const Access& target, const Access* source) {
  ir_.when(reaches(target), [&] {
    Value* has_cells = source ? reaches(*source) : ir_.getFalse();
    ir_.when(has_cells, [&] {
      Value* to = first_cell(target);
      Value* from = first_cell(*source);
      ir_.CreateMemTransferInst(isa<MemMoveInst>(target.instruction) ? Intrinsic::memmove : Intrinsic::memcpy, to,
                                Align(kCellBytes), from, Align(kCellBytes),
                                ir_.CreateMul(cell_count(target), ir_.getInt64(kCellBytes)));
    });
    ir_.when(ir_.CreateNot(has_cells), [&] { fill(target, 0); });
  });
}

}  // namespace weft::compiler

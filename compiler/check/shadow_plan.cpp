#include "compiler/check/shadow_plan.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/IntEqClasses.h>
#include <llvm/ADT/SparseBitVector.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>

#include <numeric>

#include "compiler/ir_contract.h"

namespace weft::compiler {

using namespace llvm;

namespace {

constexpr uint64_t kMaxGranule = 16;

// A phase runs from the kernel's start, or from one barrier, to the next barriers.
using Phases = SparseBitVector<>;

DenseMap<const BasicBlock*, Phases> phases_of_blocks(const CheckBuilder& ir) {
  SmallVector<const BasicBlock*> starts = {&ir.kernel.getEntryBlock()};
  SmallPtrSet<const BasicBlock*, 16> ends;
  for (const CallInst* barrier : ir.barriers()) {
    starts.push_back(barrier->getParent()->getSingleSuccessor());
    ends.insert(barrier->getParent());
  }
  DenseMap<const BasicBlock*, Phases> phases;
  for (const auto [phase, start] : enumerate(starts)) {
    for (SmallVector<const BasicBlock*> pending = {start}; !pending.empty();) {
      const BasicBlock* block = pending.pop_back_val();
      if (phases[block].test_and_set(phase) && !ends.contains(block)) append_range(pending, successors(block));
    }
  }
  return phases;
}

// Objects that one access may reach, or that may overlap, are planned together.
struct Family {
  Phases reads;
  Phases writes;
  Phases updates;
  uint64_t granule = kMaxGranule;
  uint32_t planes = 0;
  bool has_global = false;

  // Barriers do not order groups.
  bool meet(const Phases& own, const Phases& others) const {
    return has_global ? !others.empty() : own.intersects(others);
  }
};

class Planner {
 public:
  Planner(CheckBuilder& ir, const KernelAccesses& accesses)
      : objects_(ir.table.objects),
        accesses_(accesses),
        phases_(phases_of_blocks(ir)),
        kinship_(objects_.size()),
        families_(objects_.size()) {
    plan_.has_fence = any_of(instructions(ir.kernel), IsaPred<FenceInst>);
  }

  ShadowPlan run(const Facts& facts) {
    join_families(facts);
    find_synchronised_code();
    for (const Access& access : accesses_.all) add_to_family(access);
    for (const Access& access : accesses_.all) decide(access);
    for (auto [index, object] : enumerate(objects_)) {
      if (!is_shared(index)) continue;
      object.planes = families_[kinship_.findLeader(index)].planes;
      object.granule = families_[kinship_.findLeader(index)].granule;
    }
    return std::move(plan_);
  }

 private:
  bool is_shared(uint32_t index) const {
    const CheckObject& object = objects_[index];
    return index != abi::kNoObject && object.kind != CheckObject::Kind::private_variable && !object.is_constant;
  }

  SmallVector<uint32_t> shared_objects(const Access& access) const {
    SmallVector<uint32_t> shared;
    copy_if(access.sources.objects, std::back_inserter(shared), [&](uint32_t index) { return is_shared(index); });
    return shared;
  }

  Family* family_of(const Access& access) {
    const SmallVector<uint32_t> shared = shared_objects(access);
    return shared.empty() ? nullptr : &families_[kinship_.findLeader(shared.front())];
  }

  void join_families(const Facts& facts) {
    const auto join = [&](ArrayRef<uint32_t> members) {
      for (const uint32_t member : members) kinship_.join(members.front(), member);
    };
    for (const Access& access : accesses_.all) join(shared_objects(access));
    SmallVector<uint32_t> buffers;
    for (const auto [index, object] : enumerate(objects_)) {
      if (object.kind == CheckObject::Kind::buffer_argument) buffers.push_back(index);
    }
    if (!facts.disjoint_buffers) join(buffers);
    for (const auto [index, object] : enumerate(objects_)) {
      families_[kinship_.findLeader(index)].has_global |= !object.is_local();
    }
  }

  // Before OpenCL 2.0, flags between groups were volatile variables with fences.
  bool is_flag(const Access& access) const {
    return plan_.has_fence && access.instruction->isVolatile() &&
           access.pointer()->getType()->getPointerAddressSpace() == kGlobalSpace;
  }

  // A plain read before a loop of exchanges is how atomics on floats are written, so exchanges are not recorded.
  Operation role_of(const Access& access) const {
    if (isa<AtomicCmpXchgInst>(access.instruction)) return Operation::atomic_read;
    if (is_flag(access)) return access.writes() ? Operation::atomic_update : Operation::atomic_read;
    return access.operation;
  }

  bool may_acquire(const Access& access) const {
    const Instruction& instruction = *access.instruction;
    if (instruction.use_empty() || !(instruction.isAtomic() || is_flag(access))) return false;
    if (plan_.has_fence || isa<AtomicCmpXchgInst>(instruction)) return true;
    const auto* update = dyn_cast<AtomicRMWInst>(&instruction);
    if (!update) return isStrongerThanMonotonic(cast<LoadInst>(instruction).getOrdering());
    return update->getOperation() == AtomicRMWInst::Xchg || isStrongerThanMonotonic(update->getOrdering());
  }

  // Whatever can follow the taking of a lock or the reading of a flag may be ordered by it.
  void find_synchronised_code() {
    for (const Access& access : accesses_.all) {
      if (!may_acquire(access)) continue;
      const BasicBlock* block = access.instruction->getParent();
      first_acquire_.try_emplace(block, access.instruction);
      for (const BasicBlock* next : successors(block)) {
        for ([[maybe_unused]] const BasicBlock* reached : depth_first_ext(next, after_acquire_)) continue;
      }
    }
  }

  bool is_synchronised(const Instruction& instruction) const {
    const Instruction* acquire = first_acquire_.lookup(instruction.getParent());
    return after_acquire_.contains(instruction.getParent()) || (acquire && acquire->comesBefore(&instruction));
  }

  void add_to_family(const Access& access) {
    Family* family = family_of(access);
    if (!family) return;
    SmallVector<Piece, 1> pieces = pieces_of(access);
    if (pieces.empty()) return;
    family->granule = std::min(family->granule, access.alignment.value());
    for (const auto [offset, bytes] : pieces) family->granule = std::gcd(family->granule, std::gcd(offset, bytes));
    plan_.work[&access].pieces = std::move(pieces);

    const Phases& phases = phases_[access.instruction->getParent()];
    const Operation role = role_of(access);
    if (role == Operation::read) family->reads |= phases;
    if (role == Operation::write) family->writes |= phases;
    if (role == Operation::atomic_update) family->updates |= phases;
  }

  void decide(const Access& access) {
    const auto found = plan_.work.find(&access);
    if (found == plan_.work.end()) return;
    ShadowWork& work = found->second;
    Family& family = *family_of(access);
    work.granule = family.granule;
    for (const uint32_t index : shared_objects(access)) {
      (objects_[index].is_local() ? work.may_be_local : work.may_be_global) = true;
    }

    const Phases& phases = phases_[access.instruction->getParent()];
    const Operation role = role_of(access);
    const bool is_plain = role == Operation::read || role == Operation::write;
    const bool changes = role == Operation::write || role == Operation::atomic_update;
    const bool meets_writes = family.meet(phases, family.writes);
    const bool meets_reads = changes && family.meet(phases, family.reads);
    const bool meets_updates = is_plain && family.meet(phases, family.updates);
    if (role == Operation::write) {
      work.record = abi::Plane::write;
    } else if (role == Operation::read && (meets_writes || meets_updates)) {
      work.record = abi::Plane::read;
    } else if (role == Operation::atomic_update && (meets_writes || meets_reads || work.may_be_local)) {
      work.record = abi::Plane::update;
    }
    if (!is_synchronised(*access.instruction)) {
      work.meets_writes = meets_writes;
      work.meets_reads = meets_reads;
      work.meets_updates = meets_updates;
    }

    const auto* update = dyn_cast<AtomicRMWInst>(access.instruction);
    const bool overwrites = update ? update->getOperation() == AtomicRMWInst::Xchg : changes;
    work.needs_contents = !overwrites && !work.may_be_global && !accesses_.hides_local_writes;
    work.updates_count = !family.updates.empty();

    if (!work.record && !work.meets_writes && !work.needs_contents) {
      plan_.work.erase(found);
      return;
    }
    const abi::Plane last = work.updates_count                               ? abi::Plane::second_update
                            : work.record == abi::Plane::read || meets_reads ? abi::Plane::second_read
                                                                             : abi::Plane::write;
    family.planes = std::max(family.planes, static_cast<uint32_t>(last) + 1);
  }

  std::vector<CheckObject>& objects_;
  const KernelAccesses& accesses_;
  DenseMap<const BasicBlock*, Phases> phases_;
  IntEqClasses kinship_;
  std::vector<Family> families_;  // By the leaders of `kinship_`.
  DenseMap<const BasicBlock*, const Instruction*> first_acquire_;
  df_iterator_default_set<const BasicBlock*> after_acquire_;
  ShadowPlan plan_;
};

}  // namespace

ShadowPlan plan_shadows(CheckBuilder& ir, const KernelAccesses& accesses, const Facts& facts) {
  return Planner(ir, accesses).run(facts);
}

}  // namespace weft::compiler

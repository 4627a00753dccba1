#include "compiler/check/races.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/ir_contract.h"

namespace weft::compiler {

using namespace llvm;
using abi::Plane;

namespace {

// More would take long to compile.
constexpr uint64_t kMaxUnrolledGranules = 2;

void keep_rolled(Instruction& latch) {
  LLVMContext& context = latch.getContext();
  MDNode* wish = MDNode::get(context, MDString::get(context, "llvm.loop.unroll.disable"));
  latch.setMetadata(LLVMContext::MD_loop, makePostTransformationMetadata(context, nullptr, {}, {wish}));
}

Plane second(Plane plane) { return plane == Plane::read ? Plane::second_read : Plane::second_update; }

// Emits the checks of one access.
class Shadowing {
 public:
  Shadowing(CheckBuilder& ir, const Access& access, const ShadowWork& work, uint64_t items_in_step, bool needs_fences)
      : ir_(ir),
        access_(access),
        work_(work),
        needs_fences_(needs_fences && work.may_be_global),
        own_span_(items_in_step << abi::kItemShift) {}

  void emit() {
    ir_.SetInsertPoint(access_.instruction);
    if_shadowed([&] { before(); });
    if (work_.record != Plane::write) return;
    // Another thread that finds the stamp then finds the value too.
    ir_.SetInsertPoint(access_.instruction->getNextNode());
    if_shadowed([&] { for_each_granule([&] { after_write(); }); });
  }

 private:
  Value* field(size_t offset) { return ir_.object_field(access_.object, offset); }
  Value* zero() { return ir_.frame_field(offsetof(abi::CheckFrame, zero)); }

  void if_shadowed(function_ref<void()> body) {
    const auto stamped = [&] { make_stamp(), body(); };
    if (!work_.may_be_global && isa<Constant>(access_.object)) return stamped();
    ir_.when(ir_.CreateIsNotNull(field(offsetof(abi::CheckedObject, shadow))), stamped);
  }

  void make_stamp() {
    Value* bits = ir_.frame_field(offsetof(abi::CheckFrame, phase_bits));
    Value* time =
        ir_.CreateAdd(ir_.frame_field(offsetof(abi::CheckFrame, first_time)), ir_.CreateShl(ir_.group(), bits));
    phase_span_ = ir_.getInt64((uint64_t{1} << abi::kTimeShift) - own_span_);
    if (!ir_.barriers().empty()) {
      // All phases from the last that a stamp can count are taken to be ordered.
      Value* last = ir_.CreateSub(ir_.CreateShl(ir_.getInt64(1), bits), ir_.getInt64(1));
      Value* passed = ir_.barriers_passed();
      Value* is_counted = ir_.CreateICmpULT(passed, last);
      time = ir_.CreateAdd(time, ir_.CreateSelect(is_counted, passed, last));
      phase_span_ = ir_.CreateSelect(is_counted, phase_span_, ir_.getInt64(0));
    }
    group_span_ = ir_.CreateShl(ir_.getInt64(uint64_t{1} << abi::kTimeShift), bits);
    Value* shared = ir_.CreateOr(ir_.CreateShl(time, abi::kTimeShift), std::min(access_.site, abi::kUnknownSite));
    own_ = ir_.CreateOr(shared, ir_.CreateShl(ir_.item(), abi::kItemShift));
  }

  void for_each_granule(function_ref<void()> body) {
    for (const auto [offset, bytes] : work_.pieces) {
      Instruction* next = &*ir_.GetInsertPoint();
      within_ = ir_.getInt64(offset);
      if (bytes > work_.granule) {
        const auto [start, index] =
            SplitBlockAndInsertSimpleForLoop(ir_.getInt64(bytes / work_.granule), next->getIterator());
        if (bytes / work_.granule > kMaxUnrolledGranules) keep_rolled(*start->getParent()->getTerminator());
        ir_.SetInsertPoint(start);
        within_ = ir_.CreateAdd(within_, ir_.CreateMul(index, ir_.getInt64(work_.granule)));
      }
      body();
      ir_.SetInsertPoint(next);
    }
  }

  Value* offset() { return ir_.CreateAdd(access_.offset, within_); }

  // Each kind of shadow is in the address space of its memory, and gets the same kind of code.
  Value* cell(Plane plane) {
    const unsigned space = !work_.may_be_global ? kLocalSpace : work_.may_be_local ? kGenericSpace : kGlobalSpace;
    Value* skipped =
        ir_.CreateMul(field(offsetof(abi::CheckedObject, plane_bytes)), ir_.getInt64(static_cast<uint64_t>(plane)));
    Value* start = ir_.CreateIntToPtr(field(offsetof(abi::CheckedObject, shadow)), ir_.getPtrTy(space));
    start = ir_.CreatePtrAdd(start, skipped);
    return ir_.CreatePtrAdd(start, ir_.CreateMul(offset(), ir_.getInt64(abi::shadow_scale(work_.granule))));
  }

  Value* stamp_in(Plane plane) { return ir_.CreateLoad(ir_.getInt64Ty(), cell(plane)); }
  Value* stamp_left_in(Plane plane) { return ir_.CreateLoad(ir_.getInt64Ty(), ir_.CreatePtrAdd(cell(plane), zero())); }
  void leave_stamp(Plane plane) { ir_.CreateStore(own_, cell(plane)); }

  // The highest bit in which two stamps differ tells a group, a phase, a work-item or only a site apart.
  Value* is_of_own_group(Value* stamp) { return ir_.CreateICmpSLT(ir_.CreateXor(stamp, own_), group_span_); }

  Value* is_unordered(Value* stamp) {
    Value* difference = ir_.CreateXor(stamp, own_);
    Value* in_own_phase = ir_.CreateICmpULT(ir_.CreateSub(difference, ir_.getInt64(own_span_)), phase_span_);
    if (!work_.may_be_global) return in_own_phase;
    Value* is_recent = ir_.CreateICmpSGE(stamp, field(offsetof(abi::CheckedObject, least_stamp)));
    if (ir_.barriers().empty() && !work_.may_be_local) {
      return ir_.CreateAnd(is_recent, ir_.CreateICmpSGE(difference, ir_.getInt64(own_span_)));
    }
    return ir_.CreateOr(in_own_phase, ir_.CreateAnd(is_recent, ir_.CreateNot(is_of_own_group(stamp))));
  }

  void report_race(Value* other) { ir_.report(abi::Fault::race, access_.site, {access_.object, offset(), other}); }

  // What the access writes at this offset. Null if that is not known.
  Value* new_word(IntegerType* word, Value* within) {
    const unsigned bits = word->getBitWidth();
    if (auto* copy = dyn_cast<MemTransferInst>(access_.instruction)) {
      return ir_.CreateAlignedLoad(word, ir_.CreatePtrAdd(copy->getRawSource(), within), Align());
    }
    if (auto* fill = dyn_cast<MemSetInst>(access_.instruction)) {
      return ir_.CreateMul(ir_.CreateZExt(fill->getValue(), word), ir_.getInt(APInt::getSplat(bits, APInt(8, 1))));
    }
    Value* value = cast<StoreInst>(access_.instruction)->getValueOperand();
    if (value->getType()->isPointerTy()) value = ir_.CreatePtrToInt(value, ir_.getInt64Ty());
    const uint64_t all_bits = value->getType()->getPrimitiveSizeInBits();
    if (all_bits == 0 || all_bits % bits != 0) return nullptr;
    if (all_bits == bits) return ir_.CreateBitCast(value, word);
    Value* words = ir_.CreateBitCast(value, FixedVectorType::get(word, all_bits / bits));
    return ir_.CreateExtractElement(words, ir_.CreateUDiv(within, ir_.getInt64(bits / 8)));
  }

  // Whether the granule holds anything else than what the access writes. Writes of one value are no race.
  Value* differs() {
    const uint64_t word_bytes = std::min<uint64_t>(work_.granule, sizeof(uint64_t));
    IntegerType* word = ir_.getIntNTy(8 * word_bytes);
    Value* any = ir_.getFalse();
    for (uint64_t at = 0; at < work_.granule; at += word_bytes) {
      Value* within = ir_.CreateAdd(within_, ir_.getInt64(at));
      Value* wanted = new_word(word, within);
      if (!wanted) return ir_.getTrue();
      Value* place = ir_.CreatePtrAdd(access_.pointer(), ir_.CreateAdd(within, zero()));
      any = ir_.CreateOr(any, ir_.CreateICmpNE(ir_.CreateAlignedLoad(word, place, Align()), ir_.CreateFreeze(wanted)));
    }
    return any;
  }

  void look_for_conflicts() {
    Value* other = nullptr;
    Value* found = nullptr;
    const auto look_in = [&](Plane plane) {
      Value* stamp = stamp_in(plane);
      Value* conflicts = is_unordered(stamp);
      other = other ? ir_.CreateSelect(conflicts, stamp, other) : stamp;
      found = found ? ir_.CreateOr(conflicts, found) : conflicts;
      return conflicts;
    };
    if (work_.meets_writes) look_in(Plane::write);
    Value* found_other_kind = ir_.getFalse();
    for (const auto& [meets, plane] :
         {std::pair(work_.meets_reads, Plane::read), {work_.meets_updates, Plane::update}}) {
      if (!meets) continue;
      for (const Plane either : {plane, second(plane)})
        found_other_kind = ir_.CreateOr(look_in(either), found_other_kind);
    }
    if (!found) return;
    ir_.rarely(found, [&] {
      if (work_.record != Plane::write) return report_race(other);
      if (needs_fences_) ir_.CreateFence(AtomicOrdering::Acquire);
      ir_.when(ir_.CreateOr(differs(), found_other_kind), [&] { report_race(other); });
    });
  }

  // Where many work-items read one place, its stamps soon stop changing, and threads can share their cache line.
  void join_others(Plane plane) {
    ir_.when(ir_.CreateNot(is_unordered(stamp_in(plane))), [&] { leave_stamp(plane); });
    ir_.when(is_unordered(stamp_left_in(plane)), [&] {
      ir_.when(ir_.CreateNot(is_unordered(stamp_in(second(plane)))), [&] { leave_stamp(second(plane)); });
    });
  }

  // Padding and unused members are copied along with a struct, so any written byte will do.
  void require_contents() {
    BasicBlock& entry = ir_.kernel.getEntryBlock();
    Value* is_written = IRBuilder<>(&entry, entry.begin()).CreateAlloca(ir_.getInt1Ty());
    ir_.CreateStore(ir_.getFalse(), is_written);
    for_each_granule([&] {
      Value* written = is_of_own_group(stamp_in(Plane::write));
      if (work_.updates_count) written = ir_.CreateOr(written, is_of_own_group(stamp_in(Plane::update)));
      ir_.CreateStore(ir_.CreateOr(written, ir_.CreateLoad(ir_.getInt1Ty(), is_written)), is_written);
    });
    ir_.rarely(ir_.CreateNot(ir_.CreateLoad(ir_.getInt1Ty(), is_written)),
               [&] { ir_.report(abi::Fault::unwritten, access_.site, {access_.object, access_.offset}); });
  }

  void before() {
    if (work_.needs_contents) require_contents();
    if (!work_.record && !work_.meets_writes) return;
    for_each_granule([&] {
      look_for_conflicts();
      if (work_.record && work_.record != Plane::write) join_others(*work_.record);
    });
  }

  void after_write() {
    if (needs_fences_) ir_.CreateFence(AtomicOrdering::Release);
    leave_stamp(Plane::write);
    if (!work_.meets_writes) return;
    Value* other = stamp_left_in(Plane::write);
    ir_.rarely(is_unordered(other), [&] { ir_.when(differs(), [&] { report_race(other); }); });
  }

  CheckBuilder& ir_;
  const Access& access_;
  const ShadowWork& work_;
  bool needs_fences_;  // Between a value and its stamp.
  // Stamps that differ by less than these are of one work-item, of one phase but for that, and of one group.
  uint64_t own_span_;
  Value* phase_span_ = nullptr;
  Value* group_span_ = nullptr;
  Value* own_ = nullptr;
  Value* within_ = nullptr;  // The granule's offset in the access.
};

}  // namespace

// sub_group_barrier is a fence, and its phases are not counted.
RaceChecks::RaceChecks(CheckBuilder& ir, const KernelAccesses& accesses, const KernelInfo& info, const Variant& variant)
    : ir_(ir),
      plan_(plan_shadows(ir, accesses, variant.facts)),
      items_in_step_(plan_.has_fence ? std::max(info.sub_group_size, 1U) : 1),
      needs_fences_(!variant.target->keeps_memory_order) {}

void RaceChecks::add(const Access& access) {
  const auto work = plan_.work.find(&access);
  if (work != plan_.work.end()) Shadowing(ir_, access, work->second, items_in_step_, needs_fences_).emit();
}

}  // namespace weft::compiler

#include "compiler/check/barriers.h"

#include "compiler/ir_contract.h"

namespace weft::compiler {

using namespace llvm;

void check_barriers(CheckBuilder& ir) {
  constexpr uint64_t kPhaseMask = (uint64_t{1} << (abi::kArrivalGroupShift - abi::kArrivalPhaseShift)) - 1;
  Type* word = ir.getInt64Ty();
  for (CallInst* barrier : ir.barriers()) {
    const uint32_t site = ir.site_of(*barrier, {{}, Operation::barrier});
    // Each side works these out for itself, so that nothing more has to cross the barrier.
    Value* half = nullptr;
    Value* arrivals = nullptr;
    Value* here = nullptr;
    const auto prepare = [&](Instruction* before, uint64_t already_counted) {
      ir.SetInsertPoint(before);
      Value* phase = ir.CreateSub(ir.barriers_passed(), ir.getInt64(already_counted));
      // A work-item may get to the next barrier before another has looked at this one.
      half = ir.CreateAnd(phase, 1);
      Value* start = ir.CreateIntToPtr(ir.frame_field(offsetof(abi::CheckFrame, arrivals)), ir.getPtrTy(kGlobalSpace));
      arrivals =
          ir.CreateGEP(word, start, ir.CreateMul(half, ir.frame_field(offsetof(abi::CheckFrame, arrivals_in_half))));
      here = ir.CreateShl(ir.CreateAdd(ir.group(), ir.getInt64(1)), abi::kArrivalGroupShift);
      here = ir.CreateOr(here, ir.CreateShl(ir.CreateAnd(phase, kPhaseMask), abi::kArrivalPhaseShift));
      here = ir.CreateOr(here, site);
    };

    prepare(barrier, 0);
    ir.CreateStore(here, ir.CreateGEP(word, arrivals, ir.item()));

    prepare(barrier->getParent()->getTerminator(), 1);
    Value* next = ir.CreateAdd(ir.item(), ir.getInt64(1));
    Value* next_is_absent = ir.CreateICmpNE(ir.CreateLoad(word, ir.CreateGEP(word, arrivals, next)), here);
    next_is_absent = ir.CreateAnd(next_is_absent, ir.CreateICmpULT(next, ir.group_size()));
    Value* first_is_absent = ir.CreateICmpNE(ir.CreateLoad(word, arrivals), here);
    ir.rarely(ir.CreateOr(first_is_absent, next_is_absent),
              [&] { ir.report(abi::Fault::divergent_barrier, site, {half}); });
  }
}

}  // namespace weft::compiler

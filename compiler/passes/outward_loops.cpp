#include "compiler/passes/outward_loops.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/analysis/calls.h"
#include "compiler/analysis/evolution.h"
#include "compiler/analysis/item_parameters.h"
#include "compiler/analysis/private_bytes.h"
#include "compiler/analysis/remarks.h"
#include "compiler/ir_contract.h"

namespace weft::compiler {

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

// Hardware prefetchers stay within a page.
constexpr uint64_t kLongJumpBytes = 2048;
// Each value that the loop carries goes through memory once an iteration.
constexpr size_t kMaxCarriedValues = 6;
// Every work-item of the group needs its private arrays at once.
constexpr uint64_t kMaxPrivateBytes = 256;
constexpr unsigned kShortTripCount = 16;

class LoopJudge {
 public:
  LoopJudge(Function& item, const Shapes& shapes) : item_(item), shapes_(shapes), analyses_(item) {}

  const LoopInfo& loops() const { return loops_; }

  bool gains(const Loop& loop) {
    const unsigned trips = evolution_.getSmallConstantMaxTripCount(&loop);
    if (trips != 0 && trips <= kShortTripCount) return false;
    if (range_size(loop.getHeader()->phis()) > kMaxCarriedValues) return false;
    bool jumps = false;
    for (BasicBlock* block : loop.blocks()) {
      for (Instruction& instruction : *block) {
        if (callee_name(instruction) == primitive::kBarrier) return false;
        Value* address = getLoadStorePointerOperand(&instruction);
        if (!address || address->getType()->getPointerAddressSpace() != kGlobalSpace) continue;
        // Rows that share what they load, as in a matrix product, do better side by side.
        if (shapes_.is_uniform(address) && names_row(evolution_.getSCEV(address))) return false;
        const auto bytes = static_cast<int64_t>(item_.getDataLayout().getTypeAllocSize(getLoadStoreType(&instruction)));
        jumps |= loops_[block] == &loop && shapes_.stride(address) == bytes && jumps_far(address, loop);
      }
    }
    return jumps;
  }

 private:
  bool names_row(const SCEV* address) const {
    return SCEVExprContains(address, [&](const SCEV* part) {
      const auto* unknown = dyn_cast<SCEVUnknown>(part);
      return unknown && unknown->getValue() == item_.getArg(kAcross);
    });
  }

  // A step that is not a constant is nearly always a row or a whole range.
  bool jumps_far(Value* address, const Loop& loop) {
    const uint64_t element = std::abs(shapes_.stride(address).value_or(1));
    return SCEVExprContains(evolution_.getSCEV(address), [&](const SCEV* part) {
      const auto* walk = dyn_cast<SCEVAddRecExpr>(part);
      if (!walk || walk->getLoop() != &loop) return false;
      const auto* step = dyn_cast<SCEVConstant>(walk->getStepRecurrence(evolution_));
      return !step || step->getAPInt().abs().uge(kLongJumpBytes / (walk->getType()->isPointerTy() ? 1 : element));
    });
  }

  Function& item_;
  const Shapes& shapes_;
  Evolution analyses_;
  const LoopInfo& loops_ = analyses_.loops;
  ScalarEvolution& evolution_ = analyses_.scalars;
};

// i = start, start + step, ... becomes start + (0, step, ...), of which the group can share the second part.
void share_counters(const Loop& loop, const Shapes& shapes) {
  BasicBlock* before = loop.getLoopPreheader();
  BasicBlock* latch = loop.getLoopLatch();
  for (PHINode* counter : to_vector(make_pointer_range(loop.getHeader()->phis()))) {
    Value* start = counter->getIncomingValueForBlock(before);
    Value* step = nullptr;
    if (!shapes.is_strided(start) ||
        !match(counter->getIncomingValueForBlock(latch), m_c_Add(m_Specific(counter), m_Value(step))) ||
        !loop.isLoopInvariant(step) || !shapes.is_uniform(step))
      continue;
    PHINode* walked = PHINode::Create(counter->getType(), 2, "walked", counter->getIterator());
    walked->addIncoming(Constant::getNullValue(counter->getType()), before);
    walked->addIncoming(IRBuilder<>(latch->getTerminator()).CreateAdd(walked, step), latch);
    counter->replaceAllUsesWith(
        IRBuilder<>(loop.getHeader(), loop.getHeader()->getFirstNonPHIIt()).CreateAdd(start, walked));
    counter->eraseFromParent();
  }
}

}  // namespace

// Only outermost loops: the work-items in one of those are all at the same iteration, so they can share its counter.
bool move_loops_outward(Function& item, const Facts& facts, bool turns, Remarks& remarks) {
  // These shapes only tell which loops would gain.
  const Shapes shapes(item, across(Scope::vector, item, facts));
  if (shapes.tree().loops().empty() || alloca_bytes(item) > kMaxPrivateBytes) return false;
  LoopJudge judge(item, shapes);
  const auto jumping = filter_to_vector(judge.loops(), [&](const Loop* loop) { return judge.gains(*loop); });
  for (const Loop* loop : jumping) {
    const bool is_guarded = !shapes.loop_diverges(loop->getHeader()) && !shapes.runs_with_all_lanes(loop->getHeader());
    if (is_guarded != turns) continue;
    share_counters(*loop, shapes);
    IRBuilder<> ir(loop->getHeader(), loop->getHeader()->getFirstNonPHIIt());
    ir.CreateCall(item.getParent()->getOrInsertFunction(mark::kLooseBarrier, ir.getVoidTy()))->setConvergent();
    remarks.note(Transformation::outward_loops);
    remarks.add(*loop->getLoopLatch()->getTerminator(), "loop runs an iteration at a time for the whole group");
  }
  return !jumping.empty();
}

}  // namespace weft::compiler

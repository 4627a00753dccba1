#include "compiler/passes/address_steps.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

namespace weft::compiler {

using namespace llvm;

namespace {

// Bounds the work for each access.
constexpr unsigned kMaxExpressionSize = 200;

// An address as a pointer and two offsets in bytes, modulo 2^32.
struct Place {
  const SCEV* base;
  const SCEV* variable;
  uint32_t constant;
};

class Stepper {
 public:
  Stepper(Function& function, FunctionAnalysisManager& analyses, bool through_loops)
      : through_loops_(through_loops),
        dominators_(analyses.getResult<DominatorTreeAnalysis>(function)),
        loops_(analyses.getResult<LoopAnalysis>(function)),
        evolution_(analyses.getResult<ScalarEvolutionAnalysis>(function)),
        expander_(evolution_, "step", /*PreserveLCSSA=*/false),
        word_(Type::getInt32Ty(function.getContext())) {}

  void run() {
    SmallVector<std::pair<Instruction*, const SCEV*>> accesses;
    for (const DomTreeNode* node : depth_first(dominators_.getRootNode())) {
      for (Instruction& access : *node->getBlock()) {
        Value* address = getLoadStorePointerOperand(&access);
        if (!isa_and_present<GetElementPtrInst>(address)) continue;
        const SCEV* expression = evolution_.getSCEV(address);
        if (expression->getExpressionSize() <= kMaxExpressionSize &&
            SCEVExprContains(expression, IsaPred<SCEVSignExtendExpr, SCEVZeroExtendExpr>))
          accesses.emplace_back(&access, expression);
      }
    }
    for (const auto& [access, address] : accesses) visit(*access, address);
  }

 private:
  struct Anchor {
    Instruction* access = nullptr;
    uint32_t constant = 0;
  };

  // Moves the constant that `offset * factor` adds to `constant`.
  const SCEV* variable_part(const SCEV* offset, uint32_t factor, uint32_t& constant) const {
    const auto value_of = [](const SCEV* known) {
      return static_cast<uint32_t>(cast<SCEVConstant>(known)->getAPInt().getZExtValue());
    };
    SmallVector<const SCEV*> parts(offset->operands());
    if (isa<SCEVConstant>(offset)) {
      constant += factor * value_of(offset);
      return evolution_.getZero(word_);
    }
    if (isa<SCEVAddExpr>(offset)) {
      for (const SCEV*& term : parts) term = variable_part(term, factor, constant);
      return evolution_.getAddExpr(parts);
    }
    if (const auto* walk = dyn_cast<SCEVAddRecExpr>(offset)) {
      parts[0] = variable_part(parts[0], factor, constant);
      return evolution_.getAddRecExpr(parts, walk->getLoop(), SCEV::FlagAnyWrap);
    }
    if (isa<SCEVMulExpr>(offset) && parts.size() == 2 && isa<SCEVConstant>(parts[0]))
      return evolution_.getMulExpr(parts[0], variable_part(parts[1], factor * value_of(parts[0]), constant));
    return offset;
  }

  Place place_of(const SCEV* address) const {
    const SCEV* whole = evolution_.removePointerBase(address);
    // A sum is not truncated term by term unless that makes it shorter.
    SmallVector<const SCEV*> terms(isa<SCEVAddExpr>(whole) ? whole->operands() : ArrayRef(whole));
    for (const SCEV*& term : terms) term = evolution_.getTruncateExpr(term, word_);
    Place place{evolution_.getPointerBase(address), nullptr, 0};
    place.variable = variable_part(evolution_.getAddExpr(terms), 1, place.constant);
    return place;
  }

  // Accesses come in the order of the dominator tree, so an anchor that misses one misses all that follow.
  void visit(Instruction& access, const SCEV* address) {
    const Place place = place_of(address);
    Use& pointer = access.getOperandUse(isa<StoreInst>(access) ? 1 : 0);
    Anchor& anchor = anchors_[{place.base, place.variable}];
    if (anchor.access && dominators_.dominates(anchor.access->getParent(), access.getParent())) {
      IRBuilder<> ir(&access);
      const auto distance = static_cast<int32_t>(place.constant - anchor.constant);
      pointer = ir.CreatePtrAdd(getLoadStorePointerOperand(anchor.access), ir.getInt64(distance));
      return;
    }
    anchor = {&access, place.constant};
    if (Value* stepped = through_loops_ ? from_first_iteration(access, address, place) : nullptr) pointer = stepped;
  }

  Value* from_first_iteration(Instruction& access, const SCEV* address, const Place& place) {
    const Loop* loop = loops_[access.getParent()];
    const auto* walk = dyn_cast<SCEVAddRecExpr>(place.variable);
    if (!walk || walk->getLoop() != loop || !walk->isAffine() || isa<SCEVAddRecExpr>(address)) return nullptr;
    if (!loop->isLoopSimplifyForm() || !dominators_.dominates(access.getParent(), loop->getLoopLatch())) return nullptr;

    Instruction* before = loop->getLoopPreheader()->getTerminator();
    const SCEV* first = evolution_.SplitIntoInitAndPostInc(loop, address).first;
    const SCEV* step = walk->getStepRecurrence(evolution_);
    if (isa<SCEVCouldNotCompute>(first) || !expander_.isSafeToExpandAt(first, before) ||
        !expander_.isSafeToExpandAt(step, before)) {
      return nullptr;
    }
    Value* start = expander_.expandCodeFor(first, first->getType(), before);
    Value* distance = distance_walked(*loop, step);
    return IRBuilder<>(&access).CreatePtrAdd(start, distance);
  }

  Value* distance_walked(const Loop& loop, const SCEV* step) {
    PHINode*& distance = distances_[{&loop, step}];
    if (distance) return distance;
    IRBuilder<> ir(loop.getLoopPreheader()->getTerminator());
    Value* bytes = ir.CreateSExt(expander_.expandCodeFor(step, word_, ir.GetInsertPoint()), ir.getInt64Ty());
    distance = PHINode::Create(ir.getInt64Ty(), 2, "walked", loop.getHeader()->begin());
    distance->addIncoming(ir.getInt64(0), loop.getLoopPreheader());
    ir.SetInsertPoint(loop.getLoopLatch()->getTerminator());
    distance->addIncoming(ir.CreateAdd(distance, bytes), loop.getLoopLatch());
    return distance;
  }

  bool through_loops_;
  const DominatorTree& dominators_;
  const LoopInfo& loops_;
  ScalarEvolution& evolution_;
  SCEVExpander expander_;
  Type* word_;
  DenseMap<std::pair<const SCEV*, const SCEV*>, Anchor> anchors_;
  DenseMap<std::pair<const Loop*, const SCEV*>, PHINode*> distances_;
};

}  // namespace

PreservedAnalyses StepAddresses::run(Function& function, FunctionAnalysisManager& analyses) const {
  Stepper(function, analyses, through_loops).run();
  return PreservedAnalyses::allInSet<CFGAnalyses>();
}

}  // namespace weft::compiler

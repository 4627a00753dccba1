#include "compiler/analysis/estimate.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "compiler/analysis/address_patterns.h"
#include "compiler/analysis/calls.h"
#include "compiler/analysis/marks.h"
#include "compiler/analysis/walks.h"
#include "compiler/ir_contract.h"

namespace weft::compiler {

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

// Guesses, in instructions.
constexpr double kIterationsPerLoop = 8;
constexpr double kGatherCostPerLane = 3;
constexpr double kCallCost = 20;
// Where a lane moves several elements at once (passes/row_walks.h).
constexpr double kWalkCostPerLane = 1.5;
// A vector of iterations, beside a vector of work-items: the loop has to be set up, and has a remainder.
constexpr double kInnerVectorWaste = 3;
constexpr double kRareShare = 0.001;
// To work out the lanes that take each side, test them, and merge their values.
constexpr double kDivergentBranchCost = 8;
// Lanes that have left a loop wait for the others.
constexpr double kDivergenceWaste = 1.6;
// What a loop, a barrier and a divergent branch take to compile, and how much more a block does that runs under a mask.
constexpr double kLoopSize = 15;
constexpr double kBarrierSize = 30;
constexpr double kDivergentBranchSize = 60;
constexpr double kRareBranchSize = 20;
constexpr double kMaskedGrowth = 3;
constexpr double kGrowth = 1.5;
constexpr unsigned kMaxCheckDepth = 4;

// Whether the instruction serves only to test a guard, or to deal with its failure.
bool only_checks(const Instruction& instruction, unsigned depth = 0) {
  const BasicBlock& block = *instruction.getParent();
  const BasicBlock* from = block.getSinglePredecessor();
  const bool follows_guard = from && from->getTerminator()->hasMetadata(mark::kGuard);
  if (instruction.hasMetadata(mark::kGuard) || is_report(instruction)) return true;
  if (follows_guard && (is_rare(block) || instruction.isTerminator())) return true;
  return depth < kMaxCheckDepth && !instruction.use_empty() &&
         all_of(
             instruction.users(), [&](const User* user) { return only_checks(*cast<Instruction>(user), depth + 1); });
}

class Estimator {
 public:
  Estimator(Function& item, const Shapes& shapes, unsigned lanes)
      : shapes_(shapes), tree_(shapes.tree()), lanes_(lanes) {
    if (!tree_.loops().empty()) walks_.emplace(item);
  }

  Estimate run(const Function& item) {
    shares_[&item.getEntryBlock()] = 1;
    for (const ControlNode* node : tree_.in_order()) {
      if (node->is_loop()) {
        total_.scalar_size += kLoopSize;
        total_.wide_size += kLoopSize * (shapes_.loop_diverges(node->block) ? kMaskedGrowth : kGrowth);
      } else {
        add(*node->block);
      }
    }
    return std::move(total_);
  }

 private:
  // How often a block runs: for a work-item, and for a vector.
  struct Runs {
    double scalar;
    double wide;
  };

  // Of two sides of a branch, the one with more to do is taken to be the more usual. That makes little of a guard, and
  // shares work-items out evenly among the cases of a switch.
  void share_out(const BasicBlock& block, double share) {
    const Loop* loop = tree_.loops()[&block];
    const bool splits = succ_size(&block) == 2 && (!loop || !loop->isLoopExiting(&block));
    const auto work_at = [&](const BasicBlock* next) {
      const ControlNode& node = tree_.target(next);
      return node.always_reached || node.parent != &tree_.node(&block) ? 0.0 : node.instruction_count;
    };
    double all = 0;
    for (const BasicBlock* next : successors(&block)) all += work_at(next);
    for (const auto [side, next] : enumerate(successors(&block))) {
      double part = splits && all != 0 ? work_at(next) / all : 1;
      if (is_rare_side(*block.getTerminator(), side)) part = kRareShare;
      if (is_rare_side(*block.getTerminator(), 1 - side)) part = 1;
      shares_[next] += share * part;
    }
  }

  void add(const BasicBlock& block) {
    const ControlNode& node = tree_.target(&block);
    const double share = node.always_reached ? shares_[node.parent->block] : std::min(shares_[&block], 1.0);
    shares_[&block] = share;
    share_out(block, share);
    // Neighbours often agree, so a vector is taken to hold half as many paths as lanes.
    const bool is_masked = !shapes_.runs_with_all_lanes(&block);
    Runs runs{share, is_masked ? std::min(share * lanes_ / 2, 1.0) : share};
    bool wastes = false;
    for (const Loop* loop = tree_.loops()[&block]; loop; loop = loop->getParentLoop()) {
      runs = {runs.scalar * kIterationsPerLoop, runs.wide * kIterationsPerLoop};
      wastes |= shapes_.loop_diverges(loop->getHeader());
    }
    if (wastes) runs.wide *= kDivergenceWaste;
    if (walks_ && walks_->has_vector_iterations(block)) {
      runs.scalar *= std::min(kInnerVectorWaste / lanes_, 1.0);
      total_.is_irregular = true;
    }
    total_.is_irregular |= wastes || (share > kRareShare && share < 1.0 / lanes_);
    total_.scalar_size += static_cast<double>(block.size());
    for (const Instruction& instruction : block) {
      if (!only_checks(instruction)) total_.wide_size += add(instruction, runs) * (is_masked ? kMaskedGrowth : kGrowth);
    }
    if (shapes_.branch_diverges(&block) && !only_checks(*block.getTerminator())) {
      const Instruction& branch = *block.getTerminator();
      const unsigned forks = branch.getNumSuccessors() - 1;
      total_.wide += runs.wide * kDivergentBranchCost * forks;
      const bool has_rare_side = is_rare_side(branch, 0) || is_rare_side(branch, 1);
      total_.wide_size += has_rare_side ? kRareBranchSize : kDivergentBranchSize * forks;
    }
  }

  // Returns what the vector form costs each time.
  double add(const Instruction& instruction, Runs runs) {
    if (isa<PHINode, GetElementPtrInst, SExtInst, ZExtInst, TruncInst, BitCastInst, FreezeInst>(instruction)) return 0;
    if (callee_name(instruction) == primitive::kBarrier) {
      total_.scalar_size += kBarrierSize;
      return kBarrierSize;
    }
    const Value& value = *(isa<StoreInst>(instruction) ? instruction.getOperand(0) : cast<Value>(&instruction));
    const double words = std::max(bits_of(value, instruction.getDataLayout()) / 32.0, 1.0);
    const bool calls = isa<CallInst>(instruction) && !isa<IntrinsicInst>(instruction);
    const double cost = calls ? kCallCost : 1;
    total_.scalar += runs.scalar * cost * lanes_ * std::ceil(words / lanes_);
    total_.is_irregular |= value.getType()->isVectorTy() && !shapes_.is_uniform(&value);
    if (isa<ExtractElementInst, InsertElementInst, ShuffleVectorInst>(instruction)) return 0;

    double wide_cost = shapes_.stride(&instruction) ? cost : cost * words;
    if (!shapes_.is_uniform(&instruction) && runs_by_lane(instruction)) {
      const bool walks =
          continues_a_run(instruction) || (walks_ && walks_->takes_next_element(instruction) &&
                                           !shapes_.loop_diverges(tree_.loops()[instruction.getParent()]->getHeader()));
      wide_cost = std::max(cost, walks ? kWalkCostPerLane : kGatherCostPerLane) * lanes_ + words;
      total_.by_lane += runs.wide * wide_cost;
      total_.done_by_lane.push_back(&instruction);
      total_.is_irregular = true;
    }
    total_.wide += runs.wide * wide_cost;
    return calls ? words : wide_cost;
  }

  // As a[k + 1] does after a[k], which is what is left of a walk that has been unrolled.
  bool continues_a_run(const Instruction& access) {
    const auto* address = dyn_cast_if_present<GetElementPtrInst>(getLoadStorePointerOperand(&access));
    if (!address || getLoadStoreType(&access)->isVectorTy()) return false;
    const DataLayout& layout = access.getDataLayout();
    APInt offset(64, 0);
    const Value* base = address->stripAndAccumulateConstantOffsets(layout, offset, /*AllowNonInbounds=*/true);
    const Value* index = nullptr;
    if (const auto* element = dyn_cast<GetElementPtrInst>(base); element && element->getNumIndices() == 1) {
      base = element->getPointerOperand();
      index = element->getOperand(1);
      if (const auto* extended = dyn_cast<CastInst>(index)) index = extended->getOperand(0);
      const Value* start = nullptr;
      if (const APInt* more = nullptr; match(index, m_AddLike(m_Value(start), m_APInt(more)))) {
        index = start;
        offset += more->sextOrTrunc(64) * layout.getTypeAllocSize(element->getSourceElementType());
      }
    }
    const uint64_t end = offset.getZExtValue() + layout.getTypeStoreSize(getLoadStoreType(&access));
    const auto [run, is_new] = ends_of_runs_.try_emplace({access.getParent(), access.getOpcode(), base, index}, end);
    return !is_new && std::exchange(run->second, end) == offset.getZExtValue();
  }

  bool runs_by_lane(const Instruction& instruction) {
    if (const auto* call = dyn_cast<CallInst>(&instruction)) {
      const Function* callee = call->getCalledFunction();
      if (callee && !callee->isDeclaration()) {
        total_.is_irregular = true;
        const auto [known, is_new] = has_vector_form_.try_emplace(callee);
        if (is_new) known->second = has_vector_form(*callee);
        return !known->second;
      }
      return isa<MemIntrinsic>(instruction) ||
             (!isa<IntrinsicInst>(instruction) && !calls_prefix(instruction, primitive::kLanewisePrefix));
    }
    if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction)) return !shapes_.is_uniform(instruction.getOperand(0));
    return is_scattered(instruction, shapes_, lanes_);
  }

  const Shapes& shapes_;
  const ControlTree& tree_;
  unsigned lanes_;
  std::optional<Walks> walks_;
  DenseMap<const BasicBlock*, double> shares_;  // Of the work-items that come to each block.
  DenseMap<const Function*, bool> has_vector_form_;
  DenseMap<std::tuple<const BasicBlock*, unsigned, const Value*, const Value*>, uint64_t> ends_of_runs_;
  Estimate total_;
};

}  // namespace

Estimate estimate_costs(Function& item, const Shapes& shapes, unsigned lanes) {
  return Estimator(item, shapes, lanes).run(item);
}

unsigned bits_of(const Value& value, const DataLayout& layout) {
  return value.getType()->isSized() ? layout.getTypeSizeInBits(value.getType()) : 0;
}

// Each lane would need its own copy of a variable, or of an argument that is passed in memory.
bool has_vector_form(const Function& function) {
  return !function.isDeclaration() && !function.hasOptNone() && !function.hasFnAttribute(mark::kReport) &&
         none_of(function.args(), [](const Argument& argument) { return argument.hasByValAttr(); }) &&
         none_of(instructions(function), IsaPred<AllocaInst>);
}

}  // namespace weft::compiler

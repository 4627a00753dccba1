#include "compiler/vectorizer/width.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include <bit>
#include <cmath>

#include "compiler/analysis/address_patterns.h"
#include "compiler/analysis/calls.h"
#include "compiler/analysis/private_bytes.h"
#include "compiler/analysis/remarks.h"
#include "compiler/analysis/work.h"
#include "compiler/ir_contract.h"
#include "compiler/vectorizer/guards.h"
#include "target/capabilities.h"

namespace weft::compiler {

using namespace llvm;

namespace {

constexpr const char* kLargeArrays = "its private arrays are large";
// A longer kernel has enough independent work in one vector, and would be slow to compile with more.
constexpr unsigned kMaxInstructionsForMoreRegisters = 1500;
// Guesses, in nanoseconds: to run a scalar instruction, to compile one, and to compile any kernel.
constexpr double kRunTime = 0.25;
constexpr double kCompileTime = 40'000;
constexpr double kLeastCompileTime = 8'000'000;
// Baseline code is not worth a second compile unless it saves this much, even if the launch is repeated a few times.
constexpr double kLeastBaselineSaving = 40'000'000;
constexpr double kExpectedLaunches = 4;
constexpr unsigned kNarrowestVector = 4;

// Guesses, in instructions.
constexpr double kIterationsPerLoop = 8;
constexpr double kGatherCostPerLane = 3;
constexpr double kCallCost = 20;
// Lanes that have left a loop wait for the others.
constexpr double kDivergenceWaste = 1.6;

unsigned bits_of(const Value& value, const DataLayout& layout) {
  return value.getType()->isSized() ? layout.getTypeSizeInBits(value.getType()) : 0;
}

// Compares one vector of work-items with the same work-items one at a time.
class Estimate {
 public:
  Estimate(const Function& item, const Shapes& shapes, unsigned lanes) : shapes_(shapes), lanes_(lanes) {
    for (const BasicBlock& block : item) {
      double runs = 1;
      double waste = 1;
      for (const Loop* loop = shapes.tree().loops()[&block]; loop; loop = loop->getParentLoop()) {
        runs *= kIterationsPerLoop;
        if (shapes.loop_diverges(loop->getHeader())) waste = kDivergenceWaste;
      }
      is_irregular |= waste > 1;
      for (const Instruction& instruction : block) {
        if (!only_checks(instruction)) add(instruction, runs, waste);
      }
    }
  }

  double scalar = 0;
  double wide = 0;
  double by_lane = 0;  // The part of `wide` that is done one lane at a time.
  SmallVector<const Instruction*> done_by_lane;
  bool is_irregular = false;
  double wide_size = 0;  // In instructions.

 private:
  void add(const Instruction& instruction, double runs, double waste) {
    if (isa<PHINode, GetElementPtrInst, SExtInst, ZExtInst, TruncInst, BitCastInst, FreezeInst>(instruction)) return;
    const Value& value = *(isa<StoreInst>(instruction) ? instruction.getOperand(0) : cast<Value>(&instruction));
    const double words = std::max(bits_of(value, instruction.getDataLayout()) / 32.0, 1.0);
    const bool calls = isa<CallInst>(instruction) && !isa<IntrinsicInst>(instruction);
    const double cost = calls ? kCallCost : 1;
    scalar += runs * cost * lanes_ * std::ceil(words / lanes_);
    is_irregular |= value.getType()->isVectorTy() && !shapes_.is_uniform(&value);
    if (isa<ExtractElementInst, InsertElementInst, ShuffleVectorInst>(instruction)) return;

    double wide_cost = shapes_.stride(&instruction) ? cost : cost * words;
    if (!shapes_.is_uniform(&instruction) && runs_by_lane(instruction)) {
      wide_cost = std::max(cost, kGatherCostPerLane) * lanes_ + words;
      by_lane += runs * waste * wide_cost;
      done_by_lane.push_back(&instruction);
      is_irregular = true;
    }
    wide_size += wide_cost * (waste > 1 || !shapes_.runs_with_all_lanes(instruction.getParent()) ? 3 : 1.5);
    wide += runs * waste * wide_cost;
  }

  bool runs_by_lane(const Instruction& instruction) const {
    if (isa<CallInst>(instruction)) {
      return isa<MemIntrinsic>(instruction) ||
             (!isa<IntrinsicInst>(instruction) && !calls_prefix(instruction, primitive::kLanewisePrefix) &&
              callee_name(instruction) != primitive::kBarrier);
    }
    if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction)) return !shapes_.is_uniform(instruction.getOperand(0));
    const Value* address = getLoadStorePointerOperand(&instruction);
    if (!address) return false;
    // Private arrays are still to be interleaved, after which a uniform index gives whole vectors.
    if (address->getType()->getPointerAddressSpace() == kPrivateSpace) return false;
    const Stride stride = find_pattern(shapes_, const_cast<Value*>(address), lanes_).stride;
    const uint64_t bytes = instruction.getDataLayout().getTypeAllocSize(getLoadStoreType(&instruction));
    return !stride || static_cast<uint64_t>(std::abs(*stride)) > kMaxElementsPerLane * bytes;
  }

  const Shapes& shapes_;
  unsigned lanes_;
};

// How many registers the busiest innermost loop keeps occupied from one iteration to the next.
unsigned carried_registers(const Function& item, const Shapes& shapes) {
  unsigned most = 0;
  for (const Loop* loop : shapes.tree().loops().getLoopsInPreorder()) {
    if (!loop->isInnermost()) continue;
    SmallPtrSet<const Value*, 16> carried;
    for (const PHINode& phi : loop->getHeader()->phis()) carried.insert(&phi);
    for (const BasicBlock* block : loop->blocks()) {
      for (const Instruction& instruction : *block) {
        if (isa<PHINode>(instruction)) continue;
        for (const Value* operand : instruction.operand_values()) {
          if (loop->isLoopInvariant(operand) && !operand->getType()->isPointerTy()) carried.insert(operand);
        }
      }
    }
    unsigned registers = shapes.loop_diverges(loop->getHeader()) ? 2 : 0;
    for (const Value* value : carried) {
      if (!shapes.stride(value)) registers += divideCeil(bits_of(*value, item.getDataLayout()), 32);
    }
    most = std::max(most, registers);
  }
  return most;
}

// Several registers for each value give the processor independent work, while they all fit.
unsigned registers_per_value(const Function& item, const Shapes& shapes, const Estimate& estimate,
                             const TargetTransformInfo& costs) {
  if (item.getInstructionCount() > kMaxInstructionsForMoreRegisters || estimate.by_lane > estimate.wide / 4) return 1;
  const unsigned available = costs.getNumberOfRegisters(costs.getRegisterClassForType(true)) * 7 / 8;
  if (const unsigned carried = carried_registers(item, shapes))
    return std::bit_floor(std::clamp(available / (carried + 1), 1U, 4U));
  const bool has_wide_values = any_of(instructions(item), [&](const Instruction& instruction) {
    return !shapes.stride(&instruction) && !instruction.getType()->isIntOrPtrTy() &&
           bits_of(instruction, item.getDataLayout()) > 32;
  });
  return has_wide_values ? 1 : 2;
}

// Scalar code may win where work-items take different paths, touch scattered memory or have vectors of their own.
std::vector<uint32_t> other_widths(unsigned width, unsigned lanes, bool is_irregular) {
  std::vector<uint32_t> widths;
  if (is_irregular && width != 1) widths.push_back(1);
  if (width / 2 >= kNarrowestVector && (width > lanes || is_irregular)) widths.push_back(width / 2);
  if (width < kMaxWidth) widths.push_back(width == 1 ? lanes : width * 2);
  return widths;
}

void explain_scalar_code(const Estimate& estimate, const Shapes& shapes, Remarks& remarks) {
  for (const Instruction* instruction : estimate.done_by_lane) {
    if (isa<LoadInst, StoreInst>(instruction)) {
      remarks.add_scattered(*instruction, shapes, shapes.stride(getLoadStorePointerOperand(instruction)));
    } else {
      remarks.add_by_lane(*instruction);
    }
  }
}

}  // namespace

WidthChoice choose_width(Function& item, const Shapes& shapes, const SpinWait& wait, const KernelInfo& kernel,
                         const Variant& variant, const Effort& effort, const TargetTransformInfo& costs,
                         Remarks& remarks) {
  if (kernel.sub_group_size != 0) return {kernel.sub_group_size, "the kernel's sub-group size"};
  if (item.hasOptNone()) return {1, "optimisation is off"};
  if (wait.blocks_lanes) {
    remarks.add(*wait.read, "a loop may wait for this value to change, so work-items run one at a time");
    return {1, "a loop may wait for another work-item"};
  }
  // Every lane has its own copy of the private memory, even an idle one.
  if (kernel.private_bytes > target::kMaxPrivateBytesPerThread / kMaxWidth / 4) return {1, kLargeArrays};

  const unsigned lanes = variant.target->register_lanes();
  const Estimate estimate(item, shapes, lanes);
  const double scalar_time = kLeastCompileTime + kCompileTime * item.getInstructionCount();
  const double wide_time = std::max(scalar_time, kLeastCompileTime + kCompileTime * estimate.wide_size);
  const auto choose = [&](unsigned width, const char* reason) {
    return WidthChoice{width, reason, other_widths(width, lanes, estimate.is_irregular),
                       static_cast<uint32_t>(100 * wide_time / scalar_time)};
  };
  if (variant.choices.width != 0) return choose(variant.choices.width, "");
  const uint64_t row = variant.known_row_length();
  if (row == 1) return {1, "its rows have one work-item"};
  if (const unsigned hint = item.getFnAttributeAsParsedInteger(kWidthHint)) return choose(hint, "as the kernel hints");
  if (alloca_bytes(item) > kMaxPrivateBytesInLanes) return {1, kLargeArrays};
  if (estimate.wide > estimate.scalar) {
    explain_scalar_code(estimate, shapes, remarks);
    return choose(1, "too much would be done one lane at a time");
  }
  if (const double saving = wide_time - scalar_time; effort.work_items != 0 && saving > kLeastBaselineSaving &&
                                                     saving > kExpectedLaunches * kRunTime *
                                                                  static_cast<double>(effort.work_items) *
                                                                  instructions_run(item, effort.likely_values)) {
    WidthChoice choice =
        choose(1, "baseline code, for a long kernel and a short launch: it is widened if it keeps running");
    choice.is_baseline = true;
    return choice;
  }
  if (row != 0 && row < lanes)
    return choose(std::max<unsigned>(std::bit_ceil(row), kNarrowestVector), "its rows are short");
  const unsigned wanted = lanes * registers_per_value(item, shapes, estimate, costs);
  const auto width = std::min<uint64_t>(wanted, std::max<uint64_t>(lanes, variant.row_multiple()));
  return choose(width, width == lanes ? "one register" : "several registers");
}

}  // namespace weft::compiler

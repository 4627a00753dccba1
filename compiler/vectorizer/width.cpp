#include "compiler/vectorizer/width.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include <bit>

#include "compiler/analysis/estimate.h"
#include "compiler/analysis/private_bytes.h"
#include "compiler/analysis/remarks.h"
#include "compiler/analysis/work.h"
#include "compiler/ir_contract.h"
#include "target/capabilities.h"

namespace weft::compiler {

using namespace llvm;

namespace {

constexpr const char* kLargeArrays = "its private arrays are large";
// A longer kernel has enough independent work in one vector, and would be slow to compile with more.
constexpr unsigned kMaxInstructionsForMoreRegisters = 1500;
constexpr double kMaxWideSizeForMoreRegisters = 3000;
// Guesses, in nanoseconds: to run a scalar instruction, to compile one, and to compile any kernel.
constexpr double kRunTime = 0.25;
constexpr double kCompileTime = 55'000;
constexpr double kLeastCompileTime = 8'000'000;
// Baseline code is not worth a second compile unless it saves this much, even if the launch is repeated a few times.
constexpr double kLeastBaselineSaving = 40'000'000;
constexpr double kExpectedLaunches = 4;
constexpr size_t kMaxChainInstructions = 100;
constexpr unsigned kChainInstructionsPerAccess = 25;
constexpr unsigned kNarrowestVector = 4;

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

// As in a search, where each load waits for the one before it.
bool feeds_itself(const Instruction* load) {
  SmallSetVector<const User*, 16> reached(load->user_begin(), load->user_end());
  for (size_t next = 0; next < std::min(reached.size(), kMaxChainInstructions); ++next)
    reached.insert_range(reached[next]->users());
  return isa<LoadInst>(load) && reached.contains(load);
}

// Several registers for each value give the processor independent work, while they all fit.
unsigned registers_per_value(const Function& item, const Shapes& shapes, const Estimate& estimate,
                             const target::Target& target, const TargetTransformInfo& costs) {
  const unsigned size = item.getParent()->getInstructionCount();  // With the functions that stayed calls.
  if (size > kMaxInstructionsForMoreRegisters || estimate.wide_size > kMaxWideSizeForMoreRegisters) return 1;
  // Spills cost little beside such waits.
  if (estimate.by_lane > estimate.wide / 4)
    return size <= kMaxChainInstructions && any_of(estimate.done_by_lane, feeds_itself) ? 4 : 1;
  const unsigned available = costs.getNumberOfRegisters(costs.getRegisterClassForType(true)) * 7 / 8;
  if (const unsigned carried = carried_registers(item, shapes))
    return std::bit_floor(std::clamp(available / (carried + 1), 1U, 4U));
  const bool has_wide_values = any_of(instructions(item), [&](const Instruction& instruction) {
    return !shapes.stride(&instruction) && !instruction.getType()->isIntOrPtrTy() &&
           bits_of(instruction, item.getDataLayout()) > 32;
  });
  // Long chains of arithmetic, as in math functions, leave the processor waiting for results.
  const auto accesses = count_if(instructions(item), IsaPred<LoadInst, StoreInst>);
  const bool has_long_chains =
      size >= kChainInstructionsPerAccess * accesses && size <= kMaxInstructionsForMoreRegisters / 3;
  return std::min((has_wide_values ? 1 : 2) * (has_long_chains ? 2 : 1), target.has_memory_operands ? 4 : 2);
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

WidthChoice choose_width(Function& item, const Shapes& shapes, const SpinWait& wait, bool in_warps,
                         const KernelInfo& kernel, const Variant& variant, const Effort& effort,
                         const TargetTransformInfo& costs, Remarks& remarks) {
  if (kernel.sub_group_size != 0) return {kernel.sub_group_size, "the kernel's sub-group size"};
  if (item.hasOptNone()) return {1, "optimisation is off"};
  if (wait.blocks_lanes) {
    remarks.add(*wait.read, "a loop may wait for this value to change, so work-items run one at a time");
    return {1, "a loop may wait for another work-item"};
  }
  // Every lane has its own copy of the private memory, even an idle one.
  if (kernel.private_bytes > target::kMaxPrivateBytesPerThread / kMaxWidth / 4) return {1, kLargeArrays};
  if (in_warps) return {kWarpSize, "a warp, since the kernel may count on one running in step"};

  const unsigned lanes = variant.target->register_lanes();
  const Estimate estimate = estimate_costs(item, shapes, lanes);
  const double scalar_time = kLeastCompileTime + kCompileTime * estimate.scalar_size;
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
  const unsigned wanted = lanes * registers_per_value(item, shapes, estimate, *variant.target, costs);
  const auto width = std::min<uint64_t>(wanted, std::max<uint64_t>(lanes, variant.row_multiple()));
  return choose(width, width == lanes ? "one register" : "several registers");
}

}  // namespace weft::compiler

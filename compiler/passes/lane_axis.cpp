#include "compiler/passes/lane_axis.h"

#include <llvm/IR/InstIterator.h>

#include "compiler/analysis/estimate.h"
#include "compiler/analysis/item_parameters.h"
#include "compiler/ir_contract.h"

namespace weft::compiler {

using namespace llvm;

namespace {

// Another axis must be clearly better, since the launch's groups were shaped for x.
constexpr double kWinningShare = 0.7;

Estimate estimate_along(Function& item, const Variant& variant, unsigned dimension) {
  ShapeQuestion question = across(Scope::vector, item, variant.facts);
  std::swap(question.arguments[kAlong], question.arguments[kAlong + dimension]);
  return estimate_costs(item, Shapes(item, question), variant.target->register_lanes());
}

// Code from GPUs that leaves out barriers within a warp has these. It expects neighbours along x to run in step.
bool counts_on_neighbours(const Instruction& instruction) {
  const Value* address = getLoadStorePointerOperand(&instruction);
  return isa<FenceInst>(instruction) ||
         (address && instruction.isVolatile() && address->getType()->getPointerAddressSpace() == kLocalSpace);
}

void turn(Function& item, LaneAxis axis) {
  std::array<SmallVector<Use*>, 3> uses;
  std::array<Attribute, 3> ranges;
  for (unsigned dimension = 0; dimension < 3; ++dimension) {
    Argument* id = item.getArg(kAlong + dimension);
    append_range(uses[dimension], make_pointer_range(id->uses()));
    ranges[dimension] = id->getAttribute(Attribute::Range);
    id->removeAttr(Attribute::Range);
  }
  for (const auto [place, dimension] : enumerate(dimension_order(axis))) {
    Argument* id = item.getArg(kAlong + place);
    id->addAttr(ranges[dimension]);
    for (Use* use : uses[dimension]) use->set(id);
  }
}

}  // namespace

LaneAxis choose_lane_axis(Function& item, const Variant& variant) {
  const auto is_open = [&](LaneAxis axis) {
    return (variant.choices.open_axes & axis_bit(axis)) != 0 &&
           !item.getArg(kAlong + static_cast<unsigned>(axis))->use_empty();
  };
  if (!is_open(LaneAxis::y) && !is_open(LaneAxis::z)) return LaneAxis::x;
  if (any_of(instructions(item), counts_on_neighbours)) return LaneAxis::x;
  const Estimate along_x = estimate_along(item, variant, 0);
  if (along_x.by_lane == 0) return LaneAxis::x;
  LaneAxis best = LaneAxis::x;
  double least = kWinningShare * along_x.wide;
  for (const LaneAxis axis : {LaneAxis::y, LaneAxis::z}) {
    if (!is_open(axis)) continue;
    const double cost = estimate_along(item, variant, static_cast<unsigned>(axis)).wide;
    if (cost < least) std::tie(best, least) = std::pair(axis, cost);
  }
  turn(item, best);
  return best;
}

}  // namespace weft::compiler

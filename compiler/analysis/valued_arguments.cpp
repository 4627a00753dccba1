#include "compiler/analysis/valued_arguments.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/analysis/item_parameters.h"

namespace weft::compiler {

using namespace llvm;

namespace {

// Bounds the work for each argument.
constexpr size_t kMaxDerivedValues = 256;

std::optional<Worth> worth_of(const Use& use, const Shapes& shapes) {
  const auto& user = *cast<Instruction>(use.getUser());
  const Loop* loop = shapes.tree().loops()[user.getParent()];
  if (user.isIntDivRem())
    return use.getOperandNo() == 1 && (loop || !shapes.is_uniform(&user)) ? Worth::much : Worth::little;
  if (user.getOpcode() == Instruction::Mul || user.isShift())
    return shapes.is_strided(user.getOperand(1 - use.getOperandNo())) ? Worth::much : Worth::little;
  if (!isa<ICmpInst>(user)) return std::nullopt;
  const bool ends_loop = loop && any_of(user.users(), [&](const User* next) {
                           return isa<BranchInst>(next) && loop->contains(cast<BranchInst>(next)) &&
                                  loop->isLoopExiting(cast<BranchInst>(next)->getParent());
                         });
  if (ends_loop) return Worth::much_if_small;
  return loop && shapes.is_uniform(&user) ? std::optional(Worth::little) : std::nullopt;
}

std::optional<Worth> worth_of(const Argument& argument, const Shapes& shapes) {
  SmallSetVector<const Value*, 16> derived;
  derived.insert(&argument);
  std::optional<Worth> most;
  for (size_t next = 0; next < std::min(derived.size(), kMaxDerivedValues); ++next) {
    for (const Use& use : derived[next]->uses()) {
      most = std::max(most, worth_of(use, shapes));
      // What would be a constant too, if the other arguments were.
      const User* user = use.getUser();
      const auto is_derived = [&](const Value* operand) {
        const auto* parameter = dyn_cast<Argument>(operand);
        return isa<Constant>(operand) || derived.contains(operand) ||
               (parameter && parameter->getArgNo() >= kFirstArgument);
      };
      // The guard around a divisor looks at the dividend too.
      if (isa<SelectInst>(user) || (isa<BinaryOperator, CastInst, FreezeInst, MinMaxIntrinsic>(user) &&
                                    all_of(user->operand_values(), is_derived)))
        derived.insert(user);
    }
  }
  return most;
}

}  // namespace

std::vector<ValuedArgument> find_valued_arguments(const Function& item, const Shapes& shapes,
                                                  const KernelInfo& kernel) {
  std::vector<ValuedArgument> valued;
  for (uint32_t index = 0; index < kernel.arguments.size(); ++index) {
    const Argument& argument = *item.getArg(kFirstArgument + index);
    if (!argument.getType()->isIntegerTy()) continue;
    if (const std::optional<Worth> worth = worth_of(argument, shapes)) valued.push_back({index, *worth});
  }
  return valued;
}

}  // namespace weft::compiler

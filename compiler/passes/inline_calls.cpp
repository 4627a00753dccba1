#include "compiler/passes/inline_calls.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

#include "abi/image.h"
#include "compiler/analysis/calls.h"
#include "compiler/analysis/estimate.h"
#include "compiler/analysis/loop_depth.h"
#include "compiler/analysis/marks.h"
#include "compiler/ir_contract.h"

namespace weft::compiler {

using namespace llvm;

namespace {

// In instructions, with everything inlined.
constexpr uint64_t kComfortableSize = 60'000;
constexpr uint64_t kQuickSize = 4'000;
constexpr uint64_t kLongFunctionSize = 250;
constexpr uint64_t kSmallFunctionSize = 60;
constexpr uint64_t kMaxKernelSize = 2'000'000;
// Inlining drops the branches that constant arguments rule out, but no real kernel loses this much.
constexpr uint64_t kHopelessSize = 50 * kMaxKernelSize;
// Larger private arrays belong in scratch memory, which only the kernel itself can reach.
constexpr uint64_t kMaxStackArrayBytes = 16 << 10;

Function* defined_callee(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  Function* callee = call ? call->getCalledFunction() : nullptr;
  return callee && !callee->isDeclaration() ? callee : nullptr;
}

bool names_local_array(const Value* value) {
  if (isa<GlobalVariable>(value)) return value->getType()->getPointerAddressSpace() == kLocalSpace;
  return isa<ConstantExpr>(value) && any_of(cast<User>(value)->operand_values(), names_local_array);
}

bool belongs_in_kernel(const Instruction& instruction) {
  if (const auto* array = dyn_cast<AllocaInst>(&instruction)) {
    return array->getAllocationSize(array->getDataLayout()).value_or(TypeSize::getZero()) > kMaxStackArrayBytes;
  }
  // It may be part of a lock, which the vectorizer has to see whole.
  if (instruction.isAtomic() || instruction.isVolatile()) return true;
  const auto* call = dyn_cast<CallInst>(&instruction);
  const Function* callee = call ? call->getCalledFunction() : nullptr;
  if (callee && callee->isDeclaration() && !callee->isIntrinsic() && !calls_prefix(*call, primitive::kLanewisePrefix)) {
    return true;
  }
  return any_of(instruction.operand_values(), names_local_array);
}

// Decides which functions stay calls.
class Plan {
 public:
  explicit Plan(Function& kernel) {
    visit(kernel);
    // Give up on ever smaller functions until the kernel fits.
    while (measure().kernel > kComfortableSize && limit_ > kSmallFunctionSize) limit_ /= 2;
    // Those that take only values lose little as calls, so they stay calls wherever copies would double the code.
    limit_of_values_ = kLongFunctionSize;
    const uint64_t enough = std::max(kQuickSize, 2 * measure().all);
    for (limit_of_values_ = kComfortableSize; measure().all > enough;)
      limit_of_values_ = std::max(limit_of_values_ / 2, kLongFunctionSize);
  }

  bool inlines(const Function& function) const { return !facts_.at(&function).stays_a_call; }
  uint64_t size_before_pruning(const Function& function) const { return facts_.at(&function).size; }
  ArrayRef<Function*> callees_first() const { return order_; }

 private:
  struct Facts {
    SmallVector<const Function*> calls;
    bool must_inline = false;
    bool takes_only_values = false;
    bool stays_a_call = false;
    uint64_t own_size = 0;
    uint64_t size = 0;
  };

  void visit(Function& function) {
    Facts facts;
    facts.takes_only_values = has_vector_form(function) && none_of(function.args(), [](const Argument& argument) {
                                return argument.getType()->isPointerTy();
                              });
    for (const Instruction& instruction : instructions(function)) {
      ++facts.own_size;
      facts.must_inline |= belongs_in_kernel(instruction);
      Function* callee = defined_callee(instruction);
      if (!callee) continue;
      if (!facts_.contains(callee)) visit(*callee);
      facts.calls.push_back(callee);
      facts.must_inline |= facts_.at(callee).must_inline;
    }
    facts_[&function] = std::move(facts);
    order_.push_back(&function);
  }

  struct Sizes {
    uint64_t kernel;
    uint64_t all;  // With the functions that stay calls.
  };

  // If functions larger than their limit stay calls.
  Sizes measure() {
    uint64_t outside = 0;
    for (const Function* function : order_) {
      Facts& facts = facts_[function];
      facts.size = facts.own_size;
      for (const Function* callee : facts.calls) {
        if (inlines(*callee)) facts.size = SaturatingAdd(facts.size, facts_.at(callee).size);
      }
      const uint64_t limit = facts.takes_only_values ? std::min(limit_, limit_of_values_) : limit_;
      const bool is_costly = facts.size > limit && !function->hasOneUse();
      facts.stays_a_call = !facts.must_inline && (is_costly || function->hasFnAttribute(Attribute::NoInline));
      if (facts.stays_a_call) outside = SaturatingAdd(outside, facts.size);
    }
    const uint64_t kernel = facts_.at(order_.back()).size;
    return {kernel, SaturatingAdd(kernel, outside)};
  }

  DenseMap<const Function*, Facts> facts_;
  SmallVector<Function*> order_;
  uint64_t limit_ = kComfortableSize;
  uint64_t limit_of_values_ = kComfortableSize;
};

Value* image_format(CallInst& query, const Facts& facts) {
  IRBuilder<> ir(&query);
  const auto* image = dyn_cast<Argument>(query.getArgOperand(0)->stripPointerCasts());
  if (const auto known = image ? known_of(facts.image_formats, image->getArgNo()) : std::nullopt)
    return ir.getInt32(*known);
  LoadInst* format = ir.CreateLoad(ir.getInt32Ty(),
                                   ir.CreatePtrAdd(query.getArgOperand(0), ir.getInt64(offsetof(abi::Image, format))));
  set_mark(*format, mark::kTrusted);
  return format;
}

// Works in program order, so that a constant is in place before the calls that use it are copied.
Error flatten(Function& function, const Plan& plan, function_ref<Value*(CallInst&)> format_of) {
  SmallVector<CallBase*> pending;
  for (Instruction& instruction : instructions(function)) {
    if (auto* call = dyn_cast<CallInst>(&instruction)) pending.push_back(call);
  }
  std::ranges::reverse(pending);
  uint64_t size = function.getInstructionCount();
  while (!pending.empty()) {
    auto* call = cast<CallInst>(pending.pop_back_val());
    const Function* callee = defined_callee(*call);
    if (callee_name(*call) == primitive::kImageFormat) {
      call->replaceAllUsesWith(format_of(*call));
      call->eraseFromParent();
    } else if (callee && plan.inlines(*callee)) {
      size += callee->getInstructionCount();
      if (size > kMaxKernelSize || plan.size_before_pruning(function) > kHopelessSize) {
        return createStringError("the kernel has more than " + Twine(kMaxKernelSize) + " instructions after inlining");
      }
      InlineFunctionInfo inlined;
      const InlineResult result = InlineFunction(*call, inlined, false, nullptr, false);
      if (!result.isSuccess()) return createStringError(callee->getName() + ": " + result.getFailureReason());
      append_range(pending, reverse(inlined.InlinedCallSites));
    }
  }
  if (nests_loops_too_deeply(function)) return createStringError(loop_depth_message() + " after inlining");
  return Error::success();
}

}  // namespace

Error inline_calls(Function& kernel, const Facts& facts) {
  const Plan plan(kernel);
  for (Function* function : plan.callees_first()) {
    if (function != &kernel && plan.inlines(*function)) continue;
    if (Error error = flatten(*function, plan, [&](CallInst& query) { return image_format(query, facts); })) {
      return error;
    }
  }
  keep_only(kernel);
  return Error::success();
}

void keep_only(Function& root) {
  SetVector<const Constant*> reached;
  reached.insert(&root);
  const auto reach_operands = [&](const User& user) {
    for (const Value* operand : user.operand_values()) {
      if (isa_and_present<Constant>(operand) && !isa<ConstantData>(operand)) reached.insert(cast<Constant>(operand));
    }
  };
  for (size_t next = 0; next < reached.size(); ++next) {  // NOLINT(modernize-loop-convert): the set grows.
    reach_operands(*reached[next]);
    if (const auto* function = dyn_cast<Function>(reached[next])) for_each(instructions(*function), reach_operands);
  }

  SmallVector<GlobalValue*> unused;
  for (GlobalValue& global : root.getParent()->global_values()) {
    if (!reached.contains(&global)) {
      unused.push_back(&global);
    } else if (&global != &root && !global.isDeclarationForLinker()) {
      global.setLinkage(GlobalValue::InternalLinkage);
    }
  }
  for (GlobalValue* global : unused) {
    if (auto* function = dyn_cast<Function>(global)) function->dropAllReferences();
  }
  for (GlobalValue* global : unused) {
    global->replaceAllUsesWith(PoisonValue::get(global->getType()));
    global->eraseFromParent();
  }
}

}  // namespace weft::compiler

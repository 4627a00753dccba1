// The compiler's table of contents: every step from portable IR to the code generator's input, in order.

#include "compiler/pipeline.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/FormatVariadic.h>

#include "compiler/check/checks.h"
#include "compiler/contracts.h"
#include "compiler/ir_contract.h"
#include "compiler/library/library.h"
#include "compiler/passes/alias_scopes.h"
#include "compiler/passes/alignment.h"
#include "compiler/passes/barrier_regions.h"
#include "compiler/passes/calls.h"
#include "compiler/passes/contraction.h"
#include "compiler/passes/debug_variables.h"
#include "compiler/passes/defined_results.h"
#include "compiler/passes/element_stores.h"
#include "compiler/passes/entry.h"
#include "compiler/passes/generic_pointers.h"
#include "compiler/passes/idle_rows.h"
#include "compiler/passes/inline_calls.h"
#include "compiler/passes/item_function.h"
#include "compiler/passes/llvm_passes.h"
#include "compiler/passes/local_memory.h"
#include "compiler/passes/meeting_points.h"
#include "compiler/passes/outward_loops.h"
#include "compiler/passes/private_atomics.h"
#include "compiler/passes/private_memory.h"
#include "compiler/passes/row_blocks.h"
#include "compiler/passes/streaming_stores.h"
#include "compiler/passes/untraced_pointers.h"
#include "compiler/vectorizer/remarks.h"
#include "compiler/vectorizer/signals.h"
#include "compiler/vectorizer/wide_masks.h"
#include "compiler/vectorizer/widen.h"
#include "compiler/vectorizer/width.h"

namespace weft::compiler {

using namespace llvm;

namespace {

constexpr StringLiteral kPromote = "sroa<modify-cfg>,simplifycfg";

// Nothing here threads jumps or unswitches loops: copied paths would keep lanes from meeting again.
constexpr StringLiteral kSimplify =
    "sroa<modify-cfg>,resolve-generic-pointers,early-cse<memssa>,simplifycfg,instcombine<no-verify-fixpoint>,"
    "loop-mssa(loop-rotate,licm),loop(loop-deletion),request-unrolling,"
    "loop-unroll<O3;no-partial;no-peeling;no-runtime;no-upperbound>,sroa<modify-cfg>,gvn,"
    "instcombine<no-verify-fixpoint>,aggressive-instcombine,adce,simplifycfg";

constexpr StringLiteral kSplitVectors = "scalarizer,early-cse,instcombine<no-verify-fixpoint>";
constexpr StringLiteral kCombine = "early-cse,instcombine<no-verify-fixpoint>";
constexpr StringLiteral kTidyRegion = "early-cse,adce,simplifycfg";
constexpr StringLiteral kTidyWideRegion = "early-cse,adce,simplifycfg,jump-threading";

constexpr StringLiteral kOptimise =
    "early-cse,simplifycfg,instcombine<no-verify-fixpoint>,loop-mssa(licm),gvn,"
    "vector-combine,instcombine<no-verify-fixpoint>,adce,simplifycfg";

constexpr StringLiteral kStepAddresses = "loop-simplify,step-addresses-through-loops,adce,simplifycfg";

bool calls_primitive(const Instruction& instruction) {
  const StringRef name = callee_name(instruction);
  return is_stride_hint(instruction) || is_contained({primitive::kBarrier, kLooseBarrier, primitive::kSpaceOf}, name) ||
         name.starts_with(primitive::kAllLanesPrefix) || name.starts_with(primitive::kLanewisePrefix) ||
         (name.starts_with("_Z") && cast<CallInst>(instruction).getCalledFunction()->isDeclaration());
}

class Pipeline {
 public:
  Pipeline(Module& module, const KernelInfo& kernel, const Variant& variant, TargetMachine& target,
           StepObserver observer)
      : module_(module), kernel_(kernel), variant_(variant), llvm_passes_(target), observer_(observer) {}

  Expected<LoweredKernel> run() {
    Function& kernel = *module_.getFunction((kProgramPrefix + kernel_.name).str());
    optimises_ = !kernel.hasOptNone();
    DISubprogram* source = kernel.getSubprogram();
    const bool shows_variables = !optimises_ && kernel_.sub_group_size == 0 && source &&
                                 source->getUnit()->getEmissionKind() == DICompileUnit::FullDebug;
    DebugVariables variables;

    keep_only(kernel);
    for_each(module_, narrow_element_stores);
    for_each(module_, define_results);
    forbid_invented_races(module_);
    done("define");
    bind_known_arguments(kernel, kernel_, variant_);
    std::shared_ptr<CheckTable> check_table;
    if (Error error = add_checks(kernel, kernel_, variant_, llvm_passes_).moveInto(check_table)) return error;
    done("checks");
    for (Function& function : module_) optimise(function, kPromote);
    mark_builtin_calls(module_);
    if (Error error = link_builtins(module_, variant_.isa)) return error;
    resolve_contraction(module_, variant_.isa);
    done("link");
    if (shows_variables) DebugVariables::keep_call_sites(module_);
    if (Error error = inline_calls(kernel, kernel_, variant_)) return error;
    if (shows_variables) DebugVariables::add_surroundings(kernel);
    remove_device_descriptions(module_);
    done("inline");
    Function& item = *make_item_function(kernel, kernel_, variant_);
    done("item-function");
    pin_accesses_to_signals(item);
    for (Function& function : module_) optimise(function, kSimplify);
    answer_space_queries(item);
    for_each(module_, relax_buffer_alignment);
    drop_facts_for_untraced_pointers(item, kernel_, variant_, remarks_);
    done("simplify");

    choose_order(item);
    if (choice_.order_is_free && !may_wait_) move_loops_outward(item, variant_, remarks_);
    MemoryArea local_memory = place_local_arrays(item);
    const auto counters = privatise_counters(item, kernel_, variant_, local_memory, remarks_);
    MemoryArea item_memory;
    place_private_variables(item, choice_.width, item_memory, remarks_);
    if (shows_variables) variables.collect(item);
    // Sub-group functions work on vectors that hold all lanes, which are best left whole.
    if (choice_.width > 1) optimise(item, kernel_.sub_group_size == 0 ? kSplitVectors : kCombine);
    done("memory");

    llvm_passes_.make_structured(item);
    if (!may_wait_) add_meeting_points(item, variant_, remarks_);
    Regions regions = split_at_barriers(item, variant_, choice_.width, item_memory);
    for (Region& region : regions.all) prepare(region, regions);
    if (shows_variables) DebugVariables::mark(regions);
    done("regions");
    for (Region& region : regions.all) vectorize(region);
    done("vectorize");
    if (choice_.order_is_free) use_freedoms(regions);
    for_each(module_, unlock_local_atomics);
    done("freedoms");

    const EntryPlan plan{kernel_, variant_, choice_.width, regions, local_memory, item_memory, counters};
    Function& entry = *build_entry(plan, kEntryPrefix + Twine(kernel_.name));
    keep_only(entry);
    if (shows_variables) {
      variables.declare(module_);
    } else {
      entry.setSubprogram(source);
    }
    done("entry");
    for (Function& function : module_) {
      optimise(function, kOptimise);
      // Nothing is known of the pointers that a function which stayed a call follows.
      if (variant_.compact && !function.getName().starts_with(kProgramPrefix)) optimise(function, kStepAddresses);
    }
    lower_lanewise_calls(module_, variant_.isa);
    forbid_unfused_estimates(module_, variant_.isa);
    if (choice_.width > 1 && variant_.isa != abi::Isa::avx512) for_each(module_, widen_masks);
    describe_outer_functions(module_);
    for (const Function& function : module_) verify_none(function, calls_primitive, "no primitive is left");
    done("optimise");

    note_transformations(regions);
    LoweredKernel lowered{
        scratch_layout(plan), freedoms_, remarks_.transformations(),
        formatv("{0}: width {1} ({2})\n{3}", kernel_.name, choice_.width, choice_.reason, remarks_.lines()),
        std::move(check_table)};
    for (const Function& function : module_) lowered.layout.stack_bytes += private_bytes(function);
    return lowered;
  }

 private:
  void optimise(Function& function, StringRef passes) {
    if (optimises_ && !function.isDeclaration()) llvm_passes_.run(function, passes);
  }

  void choose_order(Function& item) {
    llvm_passes_.make_structured(item);
    const Shapes shapes(item, across(Scope::vector, item, variant_));
    const SpinWait wait = find_spin_wait(item, shapes);
    choice_ = choose_width(item, shapes, wait, kernel_, variant_, remarks_);
    ensure(std::has_single_bit(choice_.width) && choice_.width <= kMaxWidth, "the width is a small power of two");
    may_wait_ = wait.read != nullptr;
  }

  void prepare(Region& region, const Regions& regions) {
    Function& function = *region.function;
    // Lanes then find scattered neighbours, such as a[3 * k] and a[3 * k + 1], from one address.
    if (variant_.compact && choice_.width > 1) optimise(function, "step-addresses");
    optimise(function, kTidyRegion);
    llvm_passes_.make_structured(function);
    if (choice_.order_is_free && regions.items_stay_together) note_idle_rows(region, variant_, remarks_);
    add_alias_scopes(function, kernel_, variant_);
  }

  void vectorize(Region& region) {
    if (choice_.width == 1) return;
    Function& scalar = *region.function;
    optimise(scalar, "join-elements");
    const WidenOptions options{choice_.width, variant_.isa, scalar.getArg(kItemMemory), variant_.rows > 1};
    region.function = widen(scalar, across(Scope::vector, scalar, variant_), options, remarks_);
    optimise(*region.function, kTidyWideRegion);
  }

  void use_freedoms(Regions& regions) {
    freedoms_.width = true;
    freedoms_.scalar = choice_.scalar_may_win;
    for (Region& region : regions.all) {
      if (variant_.lane_axis == LaneAxis::linear || region.may_idle || !suits_row_blocks(*region.function)) continue;
      freedoms_.rows = true;
      if (variant_.rows > 1) region.row_block = make_row_block(*region.function, variant_.rows, remarks_);
    }
    // After the blocks, whose rows could not agree on the test of each store's alignment.
    for (StoreInst* store : find_streamable_stores(regions)) {
      freedoms_.streams_output = true;
      if (!variant_.streams_output) continue;
      remarks_.note(Transformation::streaming_stores);
      remarks_.add(*store, "stores bypass the caches");
      stream(*store, variant_.isa);
    }
  }

  // Those that belong to no one pass.
  void note_transformations(const Regions& regions) {
    const auto note_if = [&](bool holds, Transformation made) {
      if (holds) remarks_.note(made);
    };
    const auto is_value = [&](const KnownArgument& known) {
      return kernel_.arguments[known.index].kind == ArgumentKind::value;
    };
    note_if(choice_.width > 1, Transformation::vectors);
    note_if(variant_.lane_axis == LaneAxis::linear, Transformation::linear_lanes);
    note_if(any_of(variant_.known_arguments, is_value), Transformation::known_arguments);
    note_if(known_row_length(variant_) != 0, Transformation::known_group_size);
    note_if(variant_.disjoint_buffers, Transformation::disjoint_buffers);
    note_if(may_wait_, Transformation::spin_wait);
    note_if(regions.all.size() > 1, Transformation::regions);
    note_if(!regions.items_stay_together, Transformation::divergent_regions);
  }

  void done(StringRef step) const {
    if (observer_) observer_(step, module_);
    verify_ir(module_, "after the step " + step);
  }

  Module& module_;
  const KernelInfo& kernel_;
  Variant variant_;
  LlvmPasses llvm_passes_;
  StepObserver observer_;
  Remarks remarks_;
  WidthChoice choice_;
  Freedoms freedoms_;
  bool optimises_ = true;
  bool may_wait_ = false;  // A work-item, for an earlier one. No barrier may then be added.
};

}  // namespace

Expected<LoweredKernel> lower_kernel(Module& module, const KernelInfo& kernel, const Variant& variant,
                                     TargetMachine& target, StepObserver observer) {
  return Pipeline(module, kernel, variant, target, observer).run();
}

}  // namespace weft::compiler

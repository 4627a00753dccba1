// The compiler's table of contents: every step from portable IR to the code generator's input, in order.

#include "compiler/pipeline/pipeline.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

#include <functional>

#include "compiler/analysis/calls.h"
#include "compiler/analysis/estimate.h"
#include "compiler/analysis/private_bytes.h"
#include "compiler/analysis/remarks.h"
#include "compiler/analysis/signals.h"
#include "compiler/analysis/valued_arguments.h"
#include "compiler/check/checks.h"
#include "compiler/contracts.h"
#include "compiler/ir_contract.h"
#include "compiler/library/library.h"
#include "compiler/merged_groups.h"
#include "compiler/passes/alias_scopes.h"
#include "compiler/passes/alignment.h"
#include "compiler/passes/barrier_regions.h"
#include "compiler/passes/contraction.h"
#include "compiler/passes/debug_variables.h"
#include "compiler/passes/defined_results.h"
#include "compiler/passes/element_runs.h"
#include "compiler/passes/element_stores.h"
#include "compiler/passes/entry.h"
#include "compiler/passes/generic_pointers.h"
#include "compiler/passes/half_conversions.h"
#include "compiler/passes/idle_rows.h"
#include "compiler/passes/inline_calls.h"
#include "compiler/passes/item_function.h"
#include "compiler/passes/lane_axis.h"
#include "compiler/passes/llvm_passes.h"
#include "compiler/passes/local_memory.h"
#include "compiler/passes/long_blocks.h"
#include "compiler/passes/meeting_points.h"
#include "compiler/passes/memory_order.h"
#include "compiler/passes/outward_loops.h"
#include "compiler/passes/private_atomics.h"
#include "compiler/passes/private_memory.h"
#include "compiler/passes/row_blocks.h"
#include "compiler/passes/row_walks.h"
#include "compiler/passes/similar_cases.h"
#include "compiler/passes/streaming_stores.h"
#include "compiler/passes/tile_prefetch.h"
#include "compiler/passes/untraced_pointers.h"
#include "compiler/passes/warps.h"
#include "compiler/target/machine.h"
#include "compiler/vectorizer/wide_masks.h"
#include "compiler/vectorizer/widen.h"
#include "compiler/vectorizer/width.h"

namespace weft::compiler {

using namespace llvm;

namespace {

constexpr StringLiteral kPromote = "sroa<modify-cfg>,simplifycfg";
constexpr StringLiteral kPromoteInPlace = "sroa<preserve-cfg>,resolve-generic-pointers";

// Nothing here threads jumps or unswitches loops: copied paths would keep lanes from meeting again.
constexpr StringLiteral kSimplify =
    "sroa<modify-cfg>,resolve-generic-pointers,early-cse<memssa>,simplifycfg,instcombine<no-verify-fixpoint>,"
    "loop-mssa(loop-rotate,licm),loop(loop-deletion),request-unrolling,"
    "loop-unroll<O3;no-partial;no-peeling;no-runtime;no-upperbound>,sroa<modify-cfg>,gvn,"
    "instcombine<no-verify-fixpoint>,aggressive-instcombine,adce,simplifycfg";

constexpr StringLiteral kMakeTables = "simplifycfg<switch-to-lookup>";

constexpr StringLiteral kPromoteInLoops = "loop-mssa(licm)";
constexpr StringLiteral kSplitVectors = "scalarizer,early-cse,instcombine<no-verify-fixpoint>";
constexpr StringLiteral kCombine = "early-cse,instcombine<no-verify-fixpoint>";
constexpr StringLiteral kTidyRegion = "early-cse,adce,simplifycfg";
constexpr StringLiteral kTidyWideRegion = "early-cse,adce,simplifycfg,jump-threading";

constexpr StringLiteral kOptimise = "early-cse,simplifycfg,instcombine<no-verify-fixpoint>,loop-mssa(licm),gvn,";
constexpr StringLiteral kCombineShuffles = "vector-combine,";
constexpr StringLiteral kCleanUp = "instcombine<no-verify-fixpoint>,adce,simplifycfg";

constexpr StringLiteral kStepAddresses = "loop-simplify,step-addresses-through-loops,adce,simplifycfg";

// The guard against mixed wraps must see each loop as the vectorizer will.
constexpr StringLiteral kFindInnerVectors =
    "loop-simplify,keep-mixed-wraps-scalar,loop-vectorize,instcombine<no-verify-fixpoint>,simplifycfg,slp-vectorizer,"
    "vector-combine,"
    "instcombine<no-verify-fixpoint>,loop-mssa(licm),simplifycfg";

bool repeats_an_access(Function& function) {
  const LoopInfo loops{DominatorTree(function)};
  return any_of(instructions(function), [&](const Instruction& access) {
    const Loop* loop = loops[access.getParent()];
    const Value* address = getLoadStorePointerOperand(&access);
    return loop && address && loop->isLoopInvariant(address);
  });
}

size_t count_vector_values(const Function& function) {
  return count_if(instructions(function), [](const Instruction& value) { return value.getType()->isVectorTy(); });
}

bool calls_primitive(const Instruction& instruction) {
  const StringRef name = callee_name(instruction);
  return is_stride_hint(instruction) ||
         is_contained({primitive::kBarrier, mark::kLooseBarrier, mark::kWarpStep, primitive::kSpaceOf}, name) ||
         name.starts_with(primitive::kAllLanesPrefix) || name.starts_with(primitive::kLanewisePrefix) ||
         (name.starts_with("_Z") && cast<CallInst>(instruction).getCalledFunction()->isDeclaration());
}

class Pipeline {
 public:
  Pipeline(Module& module, const KernelInfo& kernel, Variant variant, const Effort& effort, TargetMachine& machine,
           StepObserver observer)
      : module_(module),
        kernel_(kernel),
        variant_(std::move(variant)),
        effort_(effort),
        function_(module.getFunction((kProgramPrefix + kernel.name).str())),
        source_(function_->getSubprogram()),
        costs_(machine.getTargetTransformInfo(*function_)),
        llvm_passes_(machine),
        observer_(observer),
        optimises_(!function_->hasOptNone()),
        variables_(*function_, kernel) {}

  Expected<CodeInfo> run() {
    if (Error error = make_one_function()) return error;
    simplify();
    place_memory();
    cut_into_regions();
    prepare_callees();
    for (Region& region : regions_.all) vectorize(region);
    done("vectorize");
    combine_rows();
    const EntryPlan plan{kernel_, variant_, width_.width, regions_, local_memory_, item_memory_, counters_};
    add_entry(plan);
    finish();
    return describe(plan);
  }

 private:
  Error make_one_function() {
    keep_only(*function_);
    // Before any of LLVM's passes, which would draw conclusions from what it takes to be undefined.
    for_each(module_, narrow_element_stores);
    for_each(module_, define_results);
    forbid_invented_races(module_);
    in_warps_ = optimises_ && runs_as_warps(module_, kernel_, variant_.warps);
    if (in_warps_) {
      choices_.lane_axis = lane_axis_for_warps(facts_);
      choices_.open_axes = 0;
    }
    done("define");

    bind_known_arguments(*function_, kernel_, facts_);
    // Checks must see each access of the source, before any is merged or removed.
    if (Error error = add_checks(*function_, kernel_, variant_, llvm_passes_).moveInto(check_table_)) return error;
    done("checks");

    // With variables in registers, inlining sees constant arguments and leaves out the paths that they rule out.
    for (Function& function : module_) optimise(function, in_warps_ ? kPromoteInPlace : kPromote);
    // Calls of built-ins can be told from the program's own only while they have no bodies.
    mark_builtin_calls(module_);
    if (Error error = link_builtins(module_, target_)) return error;
    // After the link, since built-ins contract too, and before constants are folded with the other rounding.
    resolve_contraction(module_, target_);
    done("link");

    variables_.keep_call_sites(module_);
    if (in_warps_) for_each(module_, have_local_accesses_inlined);
    if (Error error = inline_calls(*function_, facts_)) return error;
    variables_.add_surroundings(*function_);
    remove_device_descriptions(module_);
    done("inline");

    // Only now is every question about work-items in the kernel itself.
    if (choices_.merges_groups && optimises_ && can_merge_groups(kernel_, facts_, variant_.checks)) merge_groups();
    function_ = make_item_function(*function_, kernel_, variant_, merged_size_);
    done("item-function");
    return Error::success();
  }

  // From here on, the facts are those of the groups that really run.
  void merge_groups() {
    merged_size_ = std::exchange(facts_.local_size, {})[0];
    facts_.size_multiple = {1, 1, 1};
    choices_.lane_axis = LaneAxis::x;
    choices_.open_axes = 0;
    remarks_.note(Transformation::merged_groups);
    remarks_.add(*function_->getEntryBlock().getTerminator(), "work-groups are small, so lanes run across them");
  }

  void simplify() {
    // No pass has moved a load or store yet.
    if (in_warps_) {
      optimise(*function_, kPromoteInPlace);
      add_warp_steps(*function_);
    }
    pin_accesses_to_signals(*function_);
    // Before any switch becomes a table.
    mark_local_arrays_by_thread(module_);
    for (Function& function : module_) {
      // First, since folding their constants makes cases differ.
      if (optimises_ && merge_similar_cases(function)) {
        remarks_.note(Transformation::similar_cases);
        remarks_.add(*function.getEntryBlock().getTerminator(),
                     "cases of a switch that differ only in numbers run as one");
        optimise(function, kMakeTables);
      }
      optimise(function, kSimplify);
    }
    // These three need generic pointers resolved, and pointers traced through variables.
    answer_space_queries(*function_);
    for (Function& function : module_) relax_buffer_alignment(function, target_);
    drop_facts_for_untraced_pointers(*function_, kernel_, facts_, remarks_);
    // Before the width is chosen: `a[i].x += y` in a loop is then a variable, and not a gather and a scatter. Checks
    // are to see each iteration.
    if (!variant_.checks.any() && repeats_an_access(*function_)) {
      add_alias_scopes(*function_, kernel_, facts_);
      optimise(*function_, kPromoteInLoops);
    }
    done("simplify");
  }

  void place_memory() {
    Function& item = *function_;
    // The layout of private memory depends on the width, which depends on the simplified code.
    choose_lanes();
    if (width_.width > 1 && optimises_) {
      unroll_row_walks(item, facts_, width_.width, costs_, remarks_);
      if (remarks_.transformations().has(Transformation::row_walks)) llvm_passes_.make_structured(item);
    }
    // Its barriers make values cross, so it weighs private variables while they are still allocas.
    if (may_reorder_work_items())
      alternatives_.turns_loops = move_loops_outward(item, facts_, choices_.turns_loops, remarks_);
    local_memory_ = place_local_arrays(item);
    // The copies follow the kernel's own local arrays.
    counters_ = privatise_counters(item, facts_, local_memory_, remarks_);
    has_large_arrays_ = alloca_bytes(item) > kMaxPrivateBytesInLanes;
    place_private_variables(item, width_.width, item_memory_, remarks_);
    variables_.collect(item);
    // Sub-group functions work on vectors that hold all lanes, which are best left whole.
    if (width_.width > 1) optimise(item, has_sub_groups() ? kCombine : kSplitVectors);
    done("memory");
  }

  void choose_lanes() {
    llvm_passes_.make_structured(*function_);
    if (choices_.open_axes != 0 && choices_.lane_axis == LaneAxis::x) {
      may_wait_ =
          find_spin_wait(*function_, Shapes(*function_, across(Scope::vector, *function_, facts_))).read != nullptr;
      if (may_reorder_work_items()) choices_.lane_axis = choose_lane_axis(*function_, variant_);
      if (choices_.lane_axis != LaneAxis::x) {
        remarks_.note(Transformation::other_axis);
        remarks_.add(*function_->getEntryBlock().getTerminator(),
                     "lanes run along dimension " + std::to_string(static_cast<int>(choices_.lane_axis)) +
                         ", where work-items are neighbours in memory");
      }
    }
    const Shapes shapes(*function_, across(Scope::vector, *function_, facts_));
    const SpinWait wait = find_spin_wait(*function_, shapes, in_warps_);
    width_ = choose_width(*function_, shapes, wait, in_warps_, kernel_, variant_, effort_, costs_, remarks_);
    ensure(std::has_single_bit(width_.width) && width_.width <= kMaxWidth, "the width is a small power of two");
    alternatives_.arguments = find_valued_arguments(*function_, shapes, kernel_);
    may_wait_ = wait.read != nullptr;
    if (in_warps_ && width_.width == 1) remove_warp_steps(*function_);
  }

  void cut_into_regions() {
    llvm_passes_.make_structured(*function_);
    if (!may_wait_) add_meeting_points(*function_, facts_, remarks_);
    regions_ = split_at_barriers(*function_, variant_, width_.width, item_memory_);
    for (Region& region : regions_.all) {
      Function& function = *region.function;
      // Lanes then find scattered neighbours, such as a[3 * k] and a[3 * k + 1], from one address.
      if (facts_.fits_32_bits && width_.width > 1) optimise(function, "step-addresses");
      optimise(function, kTidyRegion);
      llvm_passes_.make_structured(function);
      // Whole warps that do nothing may as well be left out.
      if (may_reorder_vectors() && regions_.items_stay_together) note_idle_rows(region, facts_, remarks_);
      // Again, now that local and private arrays have their places.
      add_alias_scopes(function, kernel_, facts_);
    }
    variables_.mark(regions_);
    done("regions");
  }

  // Those that stayed calls get vector forms as they are needed.
  void prepare_callees() {
    if (width_.width == 1) return;
    for (Function& function : module_) {
      const bool is_region = is_contained(map_range(regions_.all, std::mem_fn(&Region::function)), &function);
      if (is_region || !has_vector_form(function)) continue;
      optimise(function, kSplitVectors);
      llvm_passes_.make_structured(function);
    }
  }

  void vectorize(Region& region) {
    if (width_.width == 1) return;
    Function& scalar = *region.function;
    {
      const Shapes shapes(scalar, across(Scope::vector, scalar, facts_));
      mark_scattered_accesses(scalar, shapes, width_.width);
      if (target_.has_structure_moves) mark_structure_fields(scalar, shapes, width_.width);
    }
    optimise(scalar, "join-elements");
    explain_element_runs(scalar, remarks_);
    const WidenOptions options{width_.width, target_, costs_, scalar.getArg(kItemMemory), choices_.rows > 1};
    region.function = widen(scalar, across(Scope::vector, scalar, facts_), options, remarks_);
    optimise(*region.function, kTidyWideRegion);
  }

  void combine_rows() {
    // Each row of a block has its own copy of the private arrays.
    if (may_reorder_work_items() && choices_.lane_axis != LaneAxis::linear && !has_large_arrays_) {
      for (Region& region : regions_.all) {
        if (region.may_idle || !suits_row_blocks(*region.function)) continue;
        alternatives_.rows = true;
        if (choices_.rows > 1) region.row_block = make_row_block(*region.function, choices_.rows, remarks_);
      }
    }
    // After the blocks, whose stores are streamed too.
    if (optimises_) stream_output();
    choices_.streams_output &= alternatives_.streams_output;
    if (!alternatives_.rows || choices_.rows == 0) choices_.rows = 1;
    // Until now, an atomic operation has kept lanes and rows from colliding.
    for_each(module_, unlock_local_atomics);
    done("rows");
  }

  void stream_output() {
    for (StoreInst* store : find_streamable_stores(regions_)) {
      alternatives_.streams_output = true;
      if (!choices_.streams_output) continue;
      remarks_.note(Transformation::streaming_stores);
      remarks_.add(*store, "stores bypass the caches");
      stream(*store);
    }
  }

  void add_entry(const EntryPlan& plan) {
    function_ = build_entry(plan, kEntryPrefix + Twine(kernel_.name));
    keep_only(*function_);
    if (!variables_.are_shown()) function_->setSubprogram(source_);
    variables_.declare(module_);
    done("entry");
  }

  void finish() {
    // That pass shortens a load whose last element is unused, which is then no longer one of whole structures.
    const bool keeps_shuffles = target_.has_structure_moves && width_.width > 1;
    const std::string passes = (kOptimise + (keeps_shuffles ? "" : kCombineShuffles.str()) + kCleanUp).str();
    for (Function& function : module_) {
      optimise(function, passes);
      // Nothing is known of the pointers that a function which stayed a call follows.
      if (facts_.fits_32_bits && !function.getName().starts_with(kProgramPrefix)) optimise(function, kStepAddresses);
      // Addresses are steps by now, so an index that may wrap is no obstacle.
      if (width_.width == 1 && !width_.is_baseline && !choices_.scalar_only && !may_wait_ && !variant_.checks.any())
        find_inner_vectors(function);
    }
    // Late, so that LLVM has hoisted and merged math calls as wholes.
    lower_lanewise_calls(module_, target_);
    if (!target_.keeps_memory_order) order_memory(module_, kernel_);
    guide_code_generator(module_, target_);
    // The optimiser would undo these.
    for (Function& function : module_) {
      if (!target_.has_half_conversions) expand_half_conversions(function);
      if (choices_.streams_output) align_streamed_stores(function, target_);
      if (width_.width > 1 && !target_.has_mask_registers) widen_masks(function, target_);
    }
    if (optimises_ && kernel_.uses_barriers && width_.width > 1)
      prefetch_next_tiles(*function_, variant_, width_.width, remarks_);
    for_each(module_, cut_long_blocks);
    describe_outer_functions(module_);
    for (const Function& function : module_) verify_none(function, calls_primitive, "no primitive is left");
    done("optimise");
  }

  // Scalar work-items may still have vectors inside them: in a loop, or in values that lie side by side.
  void find_inner_vectors(Function& function) {
    // LLVM would take a pragma that asks for vectors as leave to reorder a sum of floats.
    for (Instruction& instruction : instructions(function)) instruction.setMetadata(LLVMContext::MD_loop, nullptr);
    const size_t before = count_vector_values(function);
    optimise(function, kFindInnerVectors);
    if (count_vector_values(function) > before) remarks_.note(Transformation::inner_vectors);
  }

  CodeInfo describe(const EntryPlan& plan) {
    note_transformations();
    alternatives_.widths = width_.others;
    alternatives_.widening_percent = width_.widening_percent;
    CodeInfo info{.layout = scratch_layout(plan),
                  .relies_on = needed_facts(),
                  .is_baseline = width_.is_baseline,
                  .alternatives = std::move(alternatives_),
                  .transformations = remarks_.transformations(),
                  .width_reason = width_.reason,
                  .remarks = remarks_.lines(),
                  .check_table = std::move(check_table_)};
    info.layout.merged_group_size = merged_size_;
    info.layout.gains_from_long_rows = info.transformations.has(Transformation::outward_loops);
    for (const Function& function : module_) info.layout.stack_bytes += alloca_bytes(function);
    return info;
  }

  Facts needed_facts() const {
    Facts needed = facts_;
    if (merged_size_ != 0) needed.local_size = {merged_size_, 1, 1};
    for (auto [axis, multiple] : enumerate(needed.size_multiple)) {
      const bool has_lanes = choices_.lane_axis == LaneAxis::linear || axis == static_cast<size_t>(choices_.lane_axis);
      multiple = std::min<uint64_t>(multiple, has_lanes ? width_.width : 1);
    }
    std::erase_if(needed.buffer_sizes, [&](ArgumentFact size) {
      return none_of(counters_,
                     [&](const PrivateCounters& own) { return own.parameter == kFirstArgument + size.index; });
    });
    return needed;
  }

  // Those that belong to no one pass.
  void note_transformations() {
    const auto note_if = [&](bool holds, Transformation made) {
      if (holds) remarks_.note(made);
    };
    const auto is_integer = [&](const ArgumentFact& known) {
      return kernel_.arguments[known.index].kind == ArgumentKind::value;
    };
    note_if(width_.width > 1, Transformation::vectors);
    note_if(choices_.lane_axis == LaneAxis::linear, Transformation::linear_lanes);
    note_if(any_of(facts_.values, is_integer), Transformation::known_arguments);
    note_if(variant_.known_row_length() != 0, Transformation::known_group_size);
    note_if(facts_.disjoint_buffers, Transformation::disjoint_buffers);
    note_if(may_wait_, Transformation::spin_wait);
    note_if(regions_.all.size() > 1, Transformation::regions);
    note_if(!regions_.items_stay_together, Transformation::divergent_regions);
  }

  bool has_sub_groups() const { return kernel_.sub_group_size != 0; }
  // A sub-group's lanes must stay in step, a work-item that is waited for must get to its end, and a debugger is to
  // find the source's order.
  bool may_reorder_vectors() const { return !has_sub_groups() && !may_wait_ && optimises_; }
  bool may_reorder_work_items() const { return may_reorder_vectors() && !in_warps_; }

  void optimise(Function& function, StringRef passes) {
    if (optimises_ && !function.isDeclaration()) llvm_passes_.run(function, passes);
  }

  void done(StringRef step) const {
    if (observer_) observer_(step, module_);
    verify_ir(module_, "after the step " + step);
  }

  Module& module_;
  const KernelInfo& kernel_;
  Variant variant_;
  const target::Target& target_ = *variant_.target;
  Facts& facts_ = variant_.facts;
  Choices& choices_ = variant_.choices;
  const Effort& effort_;
  Function* function_;  // The kernel, then its item function, and at last the entry.
  DISubprogram* const source_;
  const TargetTransformInfo costs_;
  LlvmPasses llvm_passes_;
  StepObserver observer_;
  const bool optimises_;
  DebugVariables variables_;

  Remarks remarks_;
  std::shared_ptr<CheckTable> check_table_;
  uint32_t merged_size_ = 0;
  WidthChoice width_;
  bool may_wait_ = false;  // A work-item, for an earlier one. No barrier may then be added.
  bool in_warps_ = false;
  bool has_large_arrays_ = false;
  MemoryArea local_memory_;
  MemoryArea item_memory_;
  SmallVector<PrivateCounters, 1> counters_;
  Regions regions_;
  Alternatives alternatives_;
};

}  // namespace

Expected<CodeInfo> lower_kernel(Module& module, const KernelInfo& kernel, const Variant& variant, const Effort& effort,
                                TargetMachine& machine, StepObserver observer) {
  retarget(module, machine);
  return Pipeline(module, kernel, variant, effort, machine, observer).run();
}

}  // namespace weft::compiler

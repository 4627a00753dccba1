// The compiler's table of contents: every step from portable IR to the code generator's input, in order.

#include "compiler/pipeline.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/FormatVariadic.h>

#include "compiler/ir_contract.h"
#include "compiler/library/library.h"
#include "compiler/passes/alias_scopes.h"
#include "compiler/passes/barrier_regions.h"
#include "compiler/passes/contraction.h"
#include "compiler/passes/entry.h"
#include "compiler/passes/generic_pointers.h"
#include "compiler/passes/inline_calls.h"
#include "compiler/passes/item_function.h"
#include "compiler/passes/llvm_passes.h"
#include "compiler/passes/local_memory.h"
#include "compiler/passes/private_memory.h"
#include "compiler/vectorizer/remarks.h"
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
    "loop-mssa(loop-rotate,licm),loop(loop-deletion,loop-unroll-full),sroa<modify-cfg>,gvn,"
    "instcombine<no-verify-fixpoint>,aggressive-instcombine,adce,simplifycfg";

constexpr StringLiteral kSplitVectors = "scalarizer,early-cse,instcombine<no-verify-fixpoint>";
constexpr StringLiteral kTidyRegion = "early-cse,adce,simplifycfg";

constexpr StringLiteral kOptimise =
    "early-cse,simplifycfg,jump-threading,instcombine<no-verify-fixpoint>,loop-mssa(licm),gvn,"
    "instcombine<no-verify-fixpoint>,adce,simplifycfg";

class Pipeline {
 public:
  Pipeline(Module& module, const KernelInfo& kernel, const Variant& variant, TargetMachine& target,
           StepObserver observer)
      : module_(module), kernel_(kernel), variant_(variant), llvm_passes_(target), observer_(observer) {}

  Expected<LoweredKernel> run() {
    Function& kernel = *module_.getFunction((kProgramPrefix + kernel_.name).str());
    optimises_ = !kernel.hasOptNone();
    DISubprogram* source = kernel.getSubprogram();

    keep_only(kernel);
    bind_known_arguments(kernel, kernel_, variant_);
    for (Function& function : module_) optimise(function, kPromote);
    if (Error error = link_builtins(module_, variant_.isa)) return error;
    resolve_contraction(module_, variant_.isa);
    done("link");
    if (Error error = inline_calls(kernel, kernel_, variant_)) return error;
    done("inline");
    Function& item = *make_item_function(kernel, kernel_, variant_);
    done("item-function");
    for (Function& function : module_) optimise(function, kSimplify);
    answer_space_queries(item);
    done("simplify");

    llvm_passes_.make_structured(item);
    const WidthChoice choice = choose_width(item, kernel_, variant_);
    const unsigned width = choice.width;
    const MemoryArea local_memory = place_local_arrays(item);
    MemoryArea item_memory;
    place_private_variables(item, width, item_memory);
    if (width > 1) optimise(item, kSplitVectors);
    done("memory");

    Regions regions = split_at_barriers(item, variant_, width, item_memory, llvm_passes_);
    for (const Region& region : regions.all) {
      if (regions.all.size() > 1) optimise(*region.function, kTidyRegion);
      add_alias_scopes(*region.function, kernel_, variant_);
    }
    done("regions");
    for (Region& region : regions.all) {
      if (width > 1) region.function = vectorize(*region.function, width);
      unlock_local_atomics(*region.function);
    }
    done("vectorize");

    const EntryPlan plan{kernel_, variant_, width, regions, local_memory, item_memory};
    Function& entry = *build_entry(plan, kEntryPrefix + Twine(kernel_.name));
    keep_only(entry);
    entry.setSubprogram(source);
    done("entry");
    optimise(entry, kOptimise);
    lower_lanewise_calls(module_, variant_.isa);
    if (width > 1 && variant_.isa != abi::Isa::avx512) {
      widen_masks(entry);
      optimise(entry, "adce");
    }
    done("optimise");

    LoweredKernel lowered{scratch_layout(plan),
                          formatv("{0}: width {1} ({2})\n{3}", kernel_.name, width, choice.reason, remarks_.lines())};
    for (const Function& function : module_) lowered.layout.stack_bytes += private_bytes(function);
    return lowered;
  }

 private:
  void optimise(Function& function, StringRef passes) {
    if (optimises_ && !function.isDeclaration()) llvm_passes_.run(function, passes);
  }

  Function* vectorize(Function& scalar, unsigned width) {
    llvm_passes_.make_structured(scalar);
    const Shapes shapes(scalar, across_lanes(scalar, variant_));
    return widen(scalar, shapes, {width, variant_.isa, scalar.getArg(kItemMemory)}, remarks_);
  }

  void done(StringRef step) const {
    if (observer_) observer_(step, module_);
  }

  Module& module_;
  const KernelInfo& kernel_;
  const Variant& variant_;
  LlvmPasses llvm_passes_;
  StepObserver observer_;
  Remarks remarks_;
  bool optimises_ = true;
};

}  // namespace

Expected<LoweredKernel> lower_kernel(Module& module, const KernelInfo& kernel, const Variant& variant,
                                     TargetMachine& target, StepObserver observer) {
  return Pipeline(module, kernel, variant, target, observer).run();
}

}  // namespace weft::compiler

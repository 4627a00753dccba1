#include "compiler/passes/llvm_passes.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/PassTimingInfo.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Scalar/InferAddressSpaces.h>
#include <llvm/Transforms/Utils/Local.h>

#include "compiler/ir_contract.h"
#include "compiler/passes/address_steps.h"
#include "compiler/passes/element_runs.h"
#include "compiler/passes/mixed_wraps.h"
#include "compiler/passes/unrolling.h"

namespace weft::compiler {

using namespace llvm;

struct LlvmPasses::Managers {
  explicit Managers(TargetMachine* target) : builder(target, {}, std::nullopt, &callbacks) {
    timer.registerCallbacks(callbacks);
  }

  PassInstrumentationCallbacks callbacks;
  TimePassesHandler timer;  // For weft-opt --time-passes.
  PassBuilder builder;
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager call_graph;
  ModuleAnalysisManager modules;
};

LlvmPasses::LlvmPasses(TargetMachine& target) : LlvmPasses(&target, target.getTargetTriple()) {}

LlvmPasses::LlvmPasses(const Triple& triple) : LlvmPasses(nullptr, triple) {}

LlvmPasses::LlvmPasses(TargetMachine* target, const Triple& triple) : managers_(std::make_unique<Managers>(target)) {
  auto& [callbacks, timer, builder, loops, functions, call_graph, modules] = *managers_;
  // Kernels have no C library, and folding with the host's would change results.
  TargetLibraryInfoImpl no_library(triple);
  no_library.disableAllFunctions();
  functions.registerPass([&] { return TargetLibraryAnalysis(no_library); });
  builder.registerModuleAnalyses(modules);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, call_graph, modules);
  builder.registerPipelineParsingCallback(
      [](StringRef name, FunctionPassManager& passes, ArrayRef<PassBuilder::PipelineElement>) {
        if (name == "resolve-generic-pointers") {
          passes.addPass(InferAddressSpacesPass(kGenericSpace));
        } else if (name == "request-unrolling") {
          passes.addPass(RequestUnrolling());
        } else if (name == "step-addresses" || name == "step-addresses-through-loops") {
          passes.addPass(StepAddresses{.through_loops = name.ends_with("loops")});
        } else if (name == "keep-mixed-wraps-scalar") {
          passes.addPass(KeepMixedWrapsScalar());
        } else if (name == "join-elements") {
          passes.addPass(JoinElements());
        } else {
          return false;
        }
        return true;
      });
}

LlvmPasses::~LlvmPasses() = default;

void LlvmPasses::run(Function& function, StringRef pipeline) {
  FunctionPassManager passes;
  cantFail(managers_->builder.parsePassPipeline(passes, pipeline));
  passes.run(function, managers_->functions);
  // Our own passes do not say what they invalidate.
  managers_->functions.clear();
}

void LlvmPasses::make_structured(Function& function) {
  removeUnreachableBlocks(function);
  // Lowering a switch can prove its default dead, and then leaves behind the blocks that only the default led to.
  run(function, "lower-switch,unreachableblockelim,fix-irreducible,loop-simplify,lcssa");
}

}  // namespace weft::compiler

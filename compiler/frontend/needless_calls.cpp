#include "compiler/frontend/needless_calls.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/analysis/calls.h"
#include "compiler/frontend/references.h"
#include "compiler/passes/defined_results.h"
#include "compiler/passes/element_stores.h"
#include "compiler/passes/llvm_passes.h"

namespace weft::compiler {
namespace {

constexpr unsigned kMaxDepth = 64;
constexpr uint64_t kMaxSimplifiedInstructions = 1'000'000;
constexpr uint64_t kMaxInlinedInstructions = 50'000;

// Each function that leads to a recursion or to what is undefined, with a number that only those of its cycle share.
using Faulty = llvm::MapVector<llvm::Function*, unsigned>;

Faulty find_faulty(llvm::Module& module) {
  Faulty faulty;
  References references;
  llvm::CallGraph graph(module);
  const auto is_fault = [&](llvm::GlobalValue* value) {
    return is_undefined(value) || faulty.contains(llvm::dyn_cast<llvm::Function>(value));
  };
  unsigned number = 0;
  for (auto component = llvm::scc_begin(&graph); !component.isAtEnd(); ++component) {
    ++number;
    for (const llvm::CallGraphNode* node : *component) {
      llvm::Function* function = node->getFunction();
      if (function && (component.hasCycle() || llvm::any_of(references.direct(*function), is_fault)))
        faulty[function] = number;
    }
  }
  return faulty;
}

std::vector<llvm::CallInst*> calls_with_constants(const Faulty& faulty) {
  std::vector<llvm::CallInst*> calls;
  for (const auto& [function, cycle] : faulty) {
    for (llvm::User* user : function->users()) {
      auto* call = llvm::dyn_cast<llvm::CallInst>(user);
      if (call && call->getCalledFunction() == function && faulty.lookup(call->getFunction()) != cycle &&
          llvm::any_of(call->args(), llvm::IsaPred<llvm::Constant>))
        calls.push_back(call);
    }
  }
  return calls;
}

// Only if no call of itself remains, since the loop would hide which arguments are constant.
void turn_into_loop(llvm::Function& function, LlvmPasses& passes) {
  if (calls_to(function, function.getName()).empty()) return;
  llvm::ValueToValueMapTy values;
  llvm::Function* trial = llvm::CloneFunction(&function, values);
  for (llvm::CallInst* call : calls_to(*trial, function.getName())) call->setCalledFunction(trial);
  passes.run(*trial, "tailcallelim");
  if (trial->use_empty()) passes.run(function, "tailcallelim");
  trial->dropAllReferences();
  trial->eraseFromParent();
}

}  // namespace

bool remove_needless_calls(llvm::Module& module, llvm::ArrayRef<llvm::GlobalValue*> roots) {
  Faulty faulty = find_faulty(module);
  if (faulty.empty()) return false;
  llvm::SetVector<llvm::Function*> changed(llvm::from_range, llvm::make_first_range(faulty));

  LlvmPasses passes(module.getTargetTriple());
  uint64_t inlined = 0;
  uint64_t simplified = 0;
  for (unsigned depth = 0; depth <= kMaxDepth && !changed.empty() && simplified < kMaxSimplifiedInstructions; ++depth) {
    for (llvm::Function* function : changed.takeVector()) {
      simplified += function->getInstructionCount();
      narrow_element_stores(*function);
      define_results(*function);
      passes.run(*function, "sroa<preserve-cfg>,sccp,instsimplify,simplifycfg,adce");
      turn_into_loop(*function, passes);
    }
    keep_only(module, References().reached_from(roots));
    faulty = find_faulty(module);
    for (llvm::CallInst* call : calls_with_constants(faulty)) {
      inlined += call->getCalledFunction()->getInstructionCount();
      if (inlined > kMaxInlinedInstructions) return true;
      changed.insert(call->getFunction());
      llvm::InlineFunctionInfo info;
      llvm::InlineFunction(*call, info, false, nullptr, false);
    }
  }
  return true;
}

}  // namespace weft::compiler

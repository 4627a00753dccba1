#include "compiler/frontend/normalise.h"

#include <llvm/IR/AttributeMask.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include "compiler/frontend/blocks.h"
#include "compiler/frontend/defined_operations.h"
#include "compiler/frontend/opaque_types.h"
#include "compiler/frontend/printf_calls.h"
#include "compiler/ir_contract.h"
#include "compiler/library/library.h"

namespace weft::compiler {
namespace {

void merge_kernels_with_stubs(llvm::Module& module) {
  std::vector<llvm::Function*> bodies;
  for (llvm::Function& function : module)
    if (function.getName().starts_with(kKernelBodyPrefix)) bodies.push_back(&function);

  for (llvm::Function* body : bodies) {
    const std::string name = body->getName().drop_front(kKernelBodyPrefix.size()).str();
    if (llvm::Function* stub = module.getFunction(name)) {
      stub->replaceAllUsesWith(body);
      stub->eraseFromParent();
    }
    body->setName(name);
    if (body->isDeclaration()) continue;
    body->setLinkage(llvm::GlobalValue::ExternalLinkage);
    body->removeFnAttr(llvm::Attribute::AlwaysInline);
    body->addFnAttr(kKernelAttribute);
    if (llvm::DISubprogram* definition = body->getSubprogram()) definition->replaceLinkageName(nullptr);
  }
}

bool lists_constructors_or_destructors(const llvm::GlobalObject& object) {
  return object.hasAppendingLinkage() &&
         llvm::is_contained({"llvm.global_ctors", "llvm.global_dtors"}, object.getName());
}

// Aliases, and lists such as llvm.used, are for a system linker.
void remove_linker_directions(llvm::Module& module) {
  for (llvm::GlobalAlias& alias : llvm::make_early_inc_range(module.aliases())) {
    alias.replaceAllUsesWith(alias.getAliasee());
    alias.eraseFromParent();
  }
  for (llvm::GlobalVariable& variable : llvm::make_early_inc_range(module.globals()))
    if (variable.hasAppendingLinkage() && !lists_constructors_or_destructors(variable)) variable.eraseFromParent();
  for (llvm::GlobalObject& object : module.global_objects()) {
    object.setSection("");
    object.setComdat(nullptr);
    object.setVisibility(llvm::GlobalValue::DefaultVisibility);
    // A plain `inline` function stands in for an external definition, which programs seldom give.
    if (object.hasAvailableExternallyLinkage()) object.setLinkage(llvm::GlobalValue::LinkOnceODRLinkage);
  }
}

bool is_provided_by_weft(const llvm::GlobalObject& object) {
  const auto* function = llvm::dyn_cast<llvm::Function>(&object);
  return function && function->isDeclaration() &&
         (function->isIntrinsic() || is_printf(*function) || find_builtin(function->getName()));
}

void prefix_program_symbols(llvm::Module& module) {
  // All names are freed first, since one with the prefix may be in use.
  std::vector<std::pair<llvm::GlobalObject*, std::string>> symbols;
  for (llvm::GlobalObject& object : module.global_objects()) {
    if (is_provided_by_weft(object) || lists_constructors_or_destructors(object)) continue;
    symbols.emplace_back(&object, llvm::GlobalValue::dropLLVMManglingEscape(object.getName()));
    object.setName("");
  }
  for (const auto& [object, name] : symbols) object->setName(kProgramPrefix + name);
}

// For a function or a call.
template <typename Callable>
void reset_convention(Callable& callable) {
  callable.setCallingConv(llvm::CallingConv::C);
  for (const auto promise : {llvm::Attribute::NoAlias, llvm::Attribute::NoUndef}) {
    callable.removeRetAttr(promise);
    for (unsigned i = 0; i < callable.arg_size(); ++i) callable.removeParamAttr(i, promise);
  }
}

void record_options(llvm::Function& function, const BuildOptions& options) {
  if (options.relaxed_math) function.addFnAttr(kRelaxedMathAttribute);
  if (options.flush_denormals && function.hasFnAttribute(kKernelAttribute))
    function.addFnAttr(kFlushDenormalsAttribute);
  if (options.optimise) return;
  for (const auto wish : {llvm::Attribute::AlwaysInline, llvm::Attribute::MinSize, llvm::Attribute::OptimizeForSize})
    function.removeFnAttr(wish);
  function.addFnAttr(llvm::Attribute::OptimizeNone);
  function.addFnAttr(llvm::Attribute::NoInline);
}

}  // namespace

void normalise(llvm::Module& module, const BuildOptions& options) {
  module.setTargetTriple(llvm::Triple(kPortableTriple));
  module.setDataLayout(module.getTargetTriple().computeDataLayout());
  remove_linker_directions(module);
  merge_kernels_with_stubs(module);
  replace_opaque_types(module);
  normalise_blocks(module, options);
  prefix_program_symbols(module);
  lower_printf_calls(module);

  for (llvm::Function& function : module) {
    if (function.isIntrinsic()) continue;
    reset_convention(function);
    if (function.isDeclaration()) continue;
    for (llvm::Instruction& instruction : llvm::instructions(function))
      if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) reset_convention(*call);
    define_operations(function);
    record_options(function, options);
  }
}

}  // namespace weft::compiler

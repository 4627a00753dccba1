#include "compiler/frontend/frontend.h"

#include "compiler/frontend/blocks.h"
#include "compiler/frontend/checks.h"
#include "compiler/frontend/describe.h"
#include "compiler/frontend/needless_calls.h"
#include "compiler/frontend/normalise.h"
#include "compiler/frontend/program_scope.h"
#include "compiler/frontend/references.h"
#include "compiler/frontend/run_clang.h"
#include "compiler/frontend/width_hints.h"
#include "compiler/hidden_kernels.h"
#include "compiler/ir_contract.h"

namespace weft::compiler {

Translation translate_source(llvm::LLVMContext& context, llvm::StringRef source, const BuildOptions& options,
                             std::span<const EmbeddedHeader> headers) {
  Translation translation = run_clang(context, source, options, headers);
  if (!translation.module) return translation;
  note_width_hints(*translation.module);
  normalise(*translation.module, options);
  // Clang gets some of its own built-in functions wrong under OpenCL's types, and LLVM may crash on the result.
  if (const std::string faults = find_invalid_code(*translation.module); !faults.empty()) {
    translation.log += "error: Clang made invalid code of this program: " + faults;
    translation.module.reset();
  }
  return translation;
}

llvm::Expected<ExecutableInfo> finish_executable(llvm::Module& module) {
  make_program_scope_kernels(module);
  std::vector<llvm::Function*> kernels;
  for (llvm::Function& function : module)
    if (function.hasFnAttribute(kKernelAttribute)) kernels.push_back(&function);

  ExecutableInfo info;
  std::vector<llvm::GlobalValue*> roots(kernels.begin(), kernels.end());
  for (llvm::GlobalVariable& variable : module.globals()) {
    if (!is_writable_variable(variable) || variable.isDeclaration()) continue;
    roots.push_back(&variable);
    info.global_variable_bytes += module.getDataLayout().getTypeAllocSize(variable.getValueType());
  }

  References references;
  keep_only(module, references.reached_from(roots));
  if (auto error = check_program(module)) {
    // The first message speaks of the source as it was written.
    if (!remove_needless_calls(module, roots) || llvm::errorToBool(check_program(module))) return error;
    llvm::consumeError(std::move(error));
    references = References();
  }
  const size_t own_kernels = kernels.size();
  if (auto error = add_block_kernels(module, kernels)) return error;
  if (kernels.size() > own_kernels) references = References();

  KernelDescriber describer(references);
  for (llvm::Function* kernel : kernels) {
    auto description = describer.describe(*kernel);
    if (!description) return description.takeError();
    if (description->uses_device_enqueue &&
        llvm::is_contained({kConstructorKernel, kDestructorKernel}, description->name))
      return error_at(*kernel, "program-scope constructors and destructors cannot use device-side enqueue");
    info.kernels.push_back(std::move(*description));
  }
  return info;
}

}  // namespace weft::compiler

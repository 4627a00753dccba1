// From a program's portable IR to one variant of one kernel, ready for the code generator.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Support/Error.h>

#include <string>

#include "compiler/compiler.h"

namespace llvm {
class Module;
class TargetMachine;
}  // namespace llvm

namespace weft::compiler {

// The abi::KernelEntry in a lowered module is named this, followed by the kernel's name.
inline constexpr const char* kEntryPrefix = "weft.";

// Shown the module after each step, by name.
using StepObserver = llvm::function_ref<void(llvm::StringRef step, const llvm::Module& module)>;

// Needs: normalised IR (see ir_contract.h), fully read, in which program-scope variables are declarations.
// Leaves: the entry, as the only exported symbol. The layout's stack_bytes counts only what the IR allocates, not the
// code generator's spills.
llvm::Expected<CodeInfo> lower_kernel(llvm::Module& module, const KernelInfo& kernel, const Variant& variant,
                                      const Effort& effort, llvm::TargetMachine& machine,
                                      StepObserver observer = nullptr);

}  // namespace weft::compiler

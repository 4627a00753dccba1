// Adds the checks that a variant asks for to a kernel. They are ordinary IR, which the rest of the pipeline optimises
// and widens with the kernel, and they go in first, so that no optimisation can remove a bug or lose its line.
//
// Needs: normalised IR that has only the kernel and what it reaches.
// Leaves: built-ins linked, and the kernel flattened.
#pragma once

#include <llvm/IR/Function.h>
#include <llvm/Support/Error.h>

#include <memory>

#include "compiler/check_table.h"
#include "compiler/kernel_info.h"
#include "compiler/variant.h"

namespace weft::compiler {

class LlvmPasses;

// Gives null, and changes nothing, for a variant without checks.
llvm::Expected<std::shared_ptr<CheckTable>> add_checks(llvm::Function& kernel, const KernelInfo& info,
                                                       const Variant& variant, LlvmPasses& llvm_passes);

}  // namespace weft::compiler

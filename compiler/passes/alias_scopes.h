// Tells LLVM which accesses cannot meet: those in different address spaces, and those through different pointer
// arguments that are `restrict` or that the launch keeps apart. Unlike `noalias`, this stays true between work-items.
#pragma once

#include <llvm/IR/Function.h>

#include "compiler/kernel_info.h"
#include "compiler/variant.h"

namespace weft::compiler {

// Takes an item function or one of its regions.
void add_alias_scopes(llvm::Function& function, const KernelInfo& kernel, const Facts& facts);

}  // namespace weft::compiler

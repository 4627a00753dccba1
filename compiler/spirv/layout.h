// Khronos's translator writes modules that break two of the validator's rules, neither of which changes a meaning or
// matters to the translator when it reads them. These mend the copy that the validator sees.
#pragma once

#include "compiler/spirv/module.h"

namespace weft::compiler::spirv {

// Puts each block after those that dominate it.
void sort_blocks(Module& module);

// Makes each entry point list the variables that it reaches.
void complete_interfaces(Module& module);

}  // namespace weft::compiler::spirv

// Takes out of a module whatever does not change its results. Compilers add such things faster than Debian's validator
// and translator learn them, and both refuse what they do not know.
#pragma once

#include "compiler/spirv/module.h"

namespace weft::compiler::spirv {

// Also gives each member of a decoration group its own decorations.
void remove_hints(Module& module, bool keeps_debug_info);

}  // namespace weft::compiler::spirv

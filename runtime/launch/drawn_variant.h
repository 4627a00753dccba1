// For WEFT_SPECIALIZE=random, which tests that no fact or choice changes a result.
#pragma once

#include "compiler/compiler.h"

namespace weft::launch {

// A variant with some of the facts, and any choices. The same seed and program give the same draw.
compiler::Variant draw_variant(const compiler::Variant& facts, const compiler::Program& program, size_t kernel,
                               uint32_t seed);

}  // namespace weft::launch

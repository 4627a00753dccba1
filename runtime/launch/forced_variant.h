// The variants of WEFT_SPECIALIZE=never, always and random. The last two test that no fact or choice changes a result.
#pragma once

#include "runtime/launch/code.h"

namespace weft::launch {

// `known` has every fact, and `shared` only those of choose_variant. The same seed and program give the same draw.
compiler::Variant forced_variant(compiler::Variant known, const compiler::Variant& shared, const KernelSource& source);

}  // namespace weft::launch

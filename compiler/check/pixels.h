// Reports coordinates outside an image, where the sampler does not say what that means. The built-in functions keep
// inside the image by themselves, so the call stays as it is.
//
// Needs: built-ins not yet linked.
#pragma once

#include "compiler/check/check_builder.h"

namespace weft::compiler {

void check_pixels(CheckBuilder& ir);

}  // namespace weft::compiler

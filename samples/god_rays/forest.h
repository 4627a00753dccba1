// The picture that GodRays uses when it is given none.
#pragma once

#include "scaffold/picture.h"

namespace samples {

// A morning sun behind trees in mist. It has no shafts of light yet.
Picture<Light> make_forest(size_t width, size_t height);

}  // namespace samples

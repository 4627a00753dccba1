// The picture that ToneMapping uses when it is given none.
#pragma once

#include "scaffold/picture.h"

namespace samples {

// A low sun over mountains and a lake, in linear light. The sun is thousands of times as bright as the shadows.
Picture<Light> make_sunset(size_t width, size_t height);

}  // namespace samples

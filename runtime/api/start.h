// What happens at the application's first call.
#pragma once

#include "runtime/core/platform.h"

namespace weft::api {

// The platform, with the observers that the settings ask for.
core::Platform& the_platform();

}  // namespace weft::api

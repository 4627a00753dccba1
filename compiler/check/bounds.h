// Puts an access under a guard, so that it is reported and not performed where it does not fit its object.
//
//   x = a[i];   =>   if (4 * i < limit) x = a[i]; else { report(...); x = 0; }
#pragma once

#include "compiler/check/accesses.h"

namespace weft::compiler {

// Unless it `reports`, the other side performs the access too. The original is still reached only where it fits.
void guard_access(CheckBuilder& ir, const Access& access, bool reports);

}  // namespace weft::compiler

// The error code of a clCreate* call that is meant to fail.
#pragma once

#include <gtest/gtest.h>

#include "tests/harness/session.h"

namespace weft::test {

template <class Function, class... Arguments>
cl_int error_code(Function function, const Arguments&... arguments) {
  cl_int code = CL_SUCCESS;
  EXPECT_EQ(function(arguments..., &code), nullptr);
  return code;
}

}  // namespace weft::test

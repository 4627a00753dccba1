// The GoogleTest fixture for tests that use the device.
#pragma once

#include <gtest/gtest.h>

#include "tests/harness/session.h"

namespace weft::test {

class DeviceTest : public ::testing::Test, public Session {};

}  // namespace weft::test

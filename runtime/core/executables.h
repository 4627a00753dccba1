// A program's executables, and where one kernel is in each.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "runtime/core/platform.h"
#include "runtime/launch/code_store.h"

namespace weft::core {

struct DeviceExecutable {
  std::shared_ptr<const Device> device;
  std::shared_ptr<launch::Executable> executable;
};

// Never empty. The first answers queries that name no device.
using Executables = std::vector<DeviceExecutable>;

// The place in the list of the device's executable, or else of its nearest ancestor's. The list's size if there is
// none.
size_t find_executable(const Executables& executables, const Device& device);

// For a kernel of the first executable, its index in each. Empty unless all have it, with the same arguments.
std::vector<size_t> indices_of_kernel(const Executables& executables, size_t index);

}  // namespace weft::core

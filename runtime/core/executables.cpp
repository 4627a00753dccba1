#include "runtime/core/executables.h"

#include <algorithm>
#include <span>
#include <tuple>

namespace weft::core {
namespace {

using compiler::ArgumentInfo;
using compiler::KernelInfo;

bool are_alike(const ArgumentInfo& one, const ArgumentInfo& other) {
  return std::tie(one.kind, one.base_type, one.access, one.offset, one.size) ==
         std::tie(other.kind, other.base_type, other.access, other.offset, other.size);
}

}  // namespace

size_t find_executable(const Executables& executables, const Device& device) {
  for (size_t place = 0; place < executables.size(); ++place) {
    if (executables[place].device.get() == &device) return place;
  }
  return device.parent() == nullptr ? executables.size() : find_executable(executables, *device.parent());
}

std::vector<size_t> indices_of_kernel(const Executables& executables, size_t index) {
  const KernelInfo& wanted = executables.front().executable->kernels()[index];
  std::vector<size_t> indices;
  for (const DeviceExecutable& built : executables) {
    const std::span<const KernelInfo> kernels = built.executable->kernels();
    if (index >= kernels.size() || kernels[index].name != wanted.name) {
      index = std::ranges::find(kernels, wanted.name, &KernelInfo::name) - kernels.begin();
    }
    if (index == kernels.size() || !std::ranges::equal(kernels[index].arguments, wanted.arguments, are_alike))
      return {};
    indices.push_back(index);
  }
  return indices;
}

}  // namespace weft::core

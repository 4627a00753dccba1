// The fixture for kernel tests, most of which give one number for each work-item.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <functional>
#include <numeric>
#include <string>
#include <vector>

#include "tests/harness/device_test.h"

namespace weft::test {

// The values of `function` for 0 to count - 1.
template <class Function>
auto table(size_t count, const Function& function) {
  std::vector<decltype(function(0))> values(count);
  for (size_t i = 0; i < count; ++i) values[i] = function(static_cast<int>(i));
  return values;
}

inline size_t item_count(const Range& range) {
  return std::accumulate(range.global.begin(), range.global.end(), size_t{1}, std::multiplies());
}

// Work-item `i`'s place in a one-dimensional launch.
struct Item {
  int i;
  int lid;
  int size;

  int group() const { return i / size; }
  // The global id of another work-item of the group, counting round.
  int peer(int local_id) const { return group() * size + local_id % size; }
};

class KernelTest : public DeviceTest {
 protected:
  static constexpr int kGroups = 3;

  // Runs a kernel whose first argument is its output: one T, at first zero, for each work-item.
  template <class T, class... Arguments>
  std::vector<T> output_of(cl_kernel kernel, const Range& range, const Arguments&... arguments) const {
    const Memory output = zeros<T>(item_count(range));
    run(kernel, range, output, arguments...);
    return read<T>(output);
  }

  // Runs `body`, which sees `out`, `i`, `lid` and `size`, at local sizes below, at and between the vector widths. Each
  // out[i] must then be what `expected` gives.
  void expect_each(const std::string& body, const std::function<int(Item)>& expected, const std::string& functions = "",
                   const std::string& options = "") const {
    const Kernel compiled = kernel(functions + R"(
      kernel void k(global int* out) {
        const int i = get_global_id(0), lid = get_local_id(0), size = get_local_size(0);
    )" + body + "}",
                                   options);
    for (const int size : {1, 3, 16, 37, 64}) {
      const size_t count = kGroups * size;
      EXPECT_EQ(output_of<int>(compiled, {.global = {count}, .local = {count / kGroups}}),
                table(count, [&](int i) { return expected({i, i % size, size}); }))
          << "at local size " << size;
    }
  }
};

}  // namespace weft::test

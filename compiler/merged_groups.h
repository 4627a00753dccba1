// Lanes run across work-groups where those are smaller than a vector. The runtime then picks the groups that really
// run, as for a kernel that does not look at its group, and the kernel works out the ids that it would have had.
#pragma once

#include <algorithm>
#include <bit>

#include "compiler/kernel_info.h"
#include "compiler/variant.h"

namespace weft::compiler {

inline constexpr uint64_t kMaxMergedGroupSize = 8;

// The groups must share nothing but their ids. With one row of a power of two, each lies whole in a real group, and
// work-items keep their order. Checks are to see the application's own groups.
inline bool can_merge_groups(const KernelInfo& kernel, const Facts& facts, const Checks& checks) {
  const auto is_local = [](const ArgumentInfo& argument) { return argument.kind == ArgumentKind::local_pointer; };
  const bool shares = kernel.uses_barriers || kernel.local_bytes != 0 || kernel.sub_group_size != 0 ||
                      kernel.uses_device_enqueue || std::ranges::any_of(kernel.arguments, is_local);
  const uint64_t size = facts.local_size[0];
  return kernel.observes_group && !shares && !checks.any() && std::has_single_bit(size) &&
         size <= kMaxMergedGroupSize && abi::volume(facts.local_size) == size;
}

}  // namespace weft::compiler

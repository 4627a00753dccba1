#include "runtime/launch/ranges.h"

#include "runtime/base/arithmetic.h"
#include "runtime/base/error.h"
#include "target/capabilities.h"

namespace weft::launch {

Range read_global_range(uint32_t dimensions, const size_t* offset, const size_t* global_size) {
  require(dimensions >= 1 && dimensions <= 3, CL_INVALID_WORK_DIMENSION, "work_dim is ", dimensions,
          ", and must be from 1 to 3");
  Range range{.dimensions = dimensions};
  size_t items = 1;
  for (uint32_t axis = 0; axis < dimensions; ++axis) {
    range.global_size[axis] = global_size == nullptr ? 0 : global_size[axis];
    range.offset[axis] = offset == nullptr ? 0 : offset[axis];
    require(range.offset[axis] <= SIZE_MAX - range.global_size[axis], CL_INVALID_GLOBAL_OFFSET, "in dimension ", axis,
            ", the offset plus the global size does not fit in a size_t");
    items = saturating_multiply(items, range.global_size[axis]);
  }
  require(items <= INT64_MAX, CL_INVALID_GLOBAL_WORK_SIZE, "the range has 2^63 work-items or more");
  return range;
}

abi::Extent read_local_size(const compiler::KernelInfo& kernel, const Range& range, const size_t* given) {
  const abi::Extent& required = kernel.required_local_size;
  if (given == nullptr && required[0] == 0) return {};
  abi::Extent local{1, 1, 1};
  size_t items = 1;
  for (uint32_t axis = 0; axis < range.dimensions; ++axis) {
    local[axis] = given == nullptr ? required[axis] : given[axis];
    require(local[axis] != 0, CL_INVALID_WORK_GROUP_SIZE, "the local size is 0 in dimension ", axis);
    require(local[axis] <= target::kMaxGroupSize, CL_INVALID_WORK_ITEM_SIZE, "the local size is ", local[axis],
            " in dimension ", axis, ", and the limit is ", target::kMaxGroupSize);
    require(!kernel.requires_uniform_groups || range.global_size[axis] % local[axis] == 0, CL_INVALID_WORK_GROUP_SIZE,
            "in dimension ", axis, ", the local size ", local[axis], " does not divide the global size ",
            range.global_size[axis], "; only -cl-std=CL2.0 or later without -cl-uniform-work-group-size allows that");
    items *= local[axis];
  }
  require(required[0] == 0 || local == required, CL_INVALID_WORK_GROUP_SIZE, "the kernel requires the local size (",
          required[0], ", ", required[1], ", ", required[2], ")");
  const size_t limit = max_group_size(kernel);
  require(items <= limit, CL_INVALID_WORK_GROUP_SIZE, "a group has ", items, " work-items, and this kernel's limit is ",
          limit);
  return local;
}

}  // namespace weft::launch

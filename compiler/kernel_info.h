// A kernel as the runtime knows it. Queries and argument checks read only this table.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "abi/launch.h"

namespace weft::compiler {

enum class ArgumentKind : uint8_t {
  value,
  global_pointer,
  constant_pointer,
  local_pointer,
  image,
  sampler,
  pipe,
  queue
};
enum class ImageAccess : uint8_t { none, read_only, write_only, read_write };

struct ArgumentInfo {
  std::string name;
  std::string type_name;  // As written, for clGetKernelArgInfo.
  std::string base_type;  // Without typedefs, such as "image2d_t" or "uint".
  ArgumentKind kind = ArgumentKind::value;
  ImageAccess access = ImageAccess::none;
  bool is_const = false;
  bool is_restrict = false;
  bool is_volatile = false;
  uint32_t offset = 0;  // In the argument block.
  uint32_t size = 0;    // sizeof the value; 8 for every other kind.
};

struct KernelInfo {
  std::string name;
  std::string attributes;  // For CL_KERNEL_ATTRIBUTES.
  std::vector<ArgumentInfo> arguments;
  uint32_t argument_bytes = 0;
  uint64_t local_bytes = 0;           // Local arrays that the kernel declares.
  uint64_t private_bytes = 0;         // For each work-item, before optimisation.
  abi::Extent required_local_size{};  // Zeros without reqd_work_group_size.
  uint32_t sub_group_size = 0;        // Zero if the kernel neither uses sub-groups nor requires a size.
  bool requires_uniform_groups = true;
  bool uses_barriers = false;  // Also through work-group functions and async copies.
  // Barriers, local memory, sub-groups, local or group ids or sizes. Without these, any grouping gives the same result.
  bool observes_group = false;
  bool uses_printf = false;
  bool uses_device_enqueue = false;  // Also its events and queries.
  bool flushes_denormals = false;
};

}  // namespace weft::compiler

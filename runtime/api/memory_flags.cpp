#include "runtime/api/memory_flags.h"

#include <algorithm>
#include <bit>

#include "runtime/api/device_address.h"
#include "runtime/api/entry.h"

namespace weft::api {
namespace {

constexpr cl_mem_flags kKernelAccess = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
constexpr cl_mem_flags kHostAccess = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
constexpr cl_mem_flags kStorage = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

}  // namespace

void check_memory_flags(cl_mem_flags flags) {
  require((flags & ~(kKernelAccess | kHostAccess | kStorage)) == 0, CL_INVALID_VALUE, "the flags ", flags,
          " have an unknown bit");
  require(std::popcount(flags & kKernelAccess) <= 1, CL_INVALID_VALUE,
          "only one of CL_MEM_READ_WRITE, CL_MEM_WRITE_ONLY and CL_MEM_READ_ONLY may be given");
  require(std::popcount(flags & kHostAccess) <= 1, CL_INVALID_VALUE, "only one CL_MEM_HOST_* flag may be given");
  require((flags & CL_MEM_USE_HOST_PTR) == 0 || (flags & kStorage) == CL_MEM_USE_HOST_PTR, CL_INVALID_VALUE,
          "CL_MEM_USE_HOST_PTR excludes CL_MEM_ALLOC_HOST_PTR and CL_MEM_COPY_HOST_PTR");
}

void check_map_flags(cl_map_flags flags) {
  constexpr cl_map_flags kKeeping = CL_MAP_READ | CL_MAP_WRITE;
  require((flags & ~kKeeping) == 0 || flags == CL_MAP_WRITE_INVALIDATE_REGION, CL_INVALID_VALUE, "map_flags ", flags,
          " is neither CL_MAP_READ and CL_MAP_WRITE in any mix, nor CL_MAP_WRITE_INVALIDATE_REGION alone");
}

void check_migration_flags(cl_mem_migration_flags flags) {
  constexpr cl_mem_migration_flags kKnown = CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
  require((flags & ~kKnown) == 0, CL_INVALID_VALUE, "the flags ", flags, " have an unknown bit");
}

core::MemoryRequest request_storage(const cl_mem_properties* properties, cl_mem_flags flags, void* host_pointer) {
  core::MemoryRequest request{.flags = flags == 0 ? CL_MEM_READ_WRITE : flags, .host_pointer = host_pointer};
  request.properties =
      read_properties(properties, CL_INVALID_PROPERTY, [&](cl_mem_properties name, cl_mem_properties value) {
        require(name == ext::kDeviceAddressProperty, CL_INVALID_PROPERTY, "memory property ", name,
                " is not supported");
        require(value <= CL_TRUE, CL_INVALID_PROPERTY, "CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT is not a cl_bool");
        request.has_device_address = value == CL_TRUE;
      });
  check_memory_flags(flags);
  const bool needs_pointer = (flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0;
  require(needs_pointer == (host_pointer != nullptr), CL_INVALID_HOST_PTR,
          "host_ptr must be given with CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR, and only then");
  return request;
}

cl_mem_flags inherit_flags(const core::Memory& parent, cl_mem_flags flags) {
  check_memory_flags(flags);
  require((flags & kStorage) == 0, CL_INVALID_VALUE, "the CL_MEM_*_HOST_PTR flags come from the parent object");
  const cl_mem_flags kernel_limit = parent.flags() & (CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY);
  const cl_mem_flags host_limit = parent.flags() & kHostAccess;
  require(kernel_limit == 0 || (flags & kKernelAccess & ~kernel_limit) == 0, CL_INVALID_VALUE,
          "the flags give kernels an access that the parent object forbids");
  require(host_limit == 0 || (flags & kHostAccess & ~(host_limit | CL_MEM_HOST_NO_ACCESS)) == 0, CL_INVALID_VALUE,
          "the flags give the host an access that the parent object forbids");
  for (const cl_mem_flags family : {kKernelAccess, kHostAccess, kStorage}) {
    if ((flags & family) == 0) flags |= parent.flags() & family;
  }
  return flags;
}

size_t max_allocation_bytes(const core::Context& context) {
  size_t most = 0;
  for (const std::shared_ptr<core::Device>& device : context.devices()) {
    most = std::max(most, device->max_allocation_bytes());
  }
  return most;
}

}  // namespace weft::api

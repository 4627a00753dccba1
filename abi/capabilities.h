// What the device offers. The runtime's queries and checks and the compiler's macros all read these tables.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace weft::abi {

// The same packing as CL_MAKE_VERSION.
constexpr uint32_t version(uint32_t major, uint32_t minor, uint32_t patch) { return major << 22 | minor << 12 | patch; }

struct Capability {
  std::string_view name;
  uint32_t version = abi::version(1, 0, 0);
};

inline constexpr auto kExtensions = std::to_array<Capability>({
    {"cl_khr_icd"},
    {"cl_khr_byte_addressable_store"},
    {"cl_khr_fp64"},
    {"cl_khr_global_int32_base_atomics"},
    {"cl_khr_global_int32_extended_atomics"},
    {"cl_khr_local_int32_base_atomics"},
    {"cl_khr_local_int32_extended_atomics"},
    {"cl_intel_printf"},
    {"cl_khr_3d_image_writes"},
    {"cl_khr_image2d_from_buffer"},
});

// The optional features of OpenCL C 3.0.
inline constexpr auto kLanguageFeatures = std::to_array<Capability>({
    {"__opencl_c_int64", version(3, 0, 0)},
    {"__opencl_c_fp64", version(3, 0, 0)},
    {"__opencl_c_images", version(3, 0, 0)},
    {"__opencl_c_read_write_images", version(3, 0, 0)},
    {"__opencl_c_3d_image_writes", version(3, 0, 0)},
});

inline constexpr uint32_t kMaxGroupSize = 4096;

// A kernel that uses sub-group functions has one of these sizes, on every instruction set.
inline constexpr std::array<uint32_t, 3> kSubGroupSizes = {4, 8, 16};
inline constexpr uint32_t kDefaultSubGroupSize = 8;

}  // namespace weft::abi

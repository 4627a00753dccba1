// What the device offers. The runtime's queries and checks and the compiler's macros all read these tables.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace weft::target {

// The same packing as CL_MAKE_VERSION.
constexpr uint32_t version(uint32_t major, uint32_t minor, uint32_t patch) { return major << 22 | minor << 12 | patch; }

struct Capability {
  std::string_view name;
  uint32_t version = target::version(1, 0, 0);
};

inline constexpr auto kExtensions = std::to_array<Capability>({
    {"cl_khr_icd"},
    {"cl_khr_create_command_queue"},
    {"cl_khr_device_uuid"},
    {"cl_khr_extended_versioning"},
    {"cl_khr_suggested_local_work_size"},
    {"cl_khr_command_buffer", version(0, 9, 8)},
    {"cl_khr_command_buffer_mutable_dispatch", version(0, 9, 5)},
    {"cl_ext_buffer_device_address", version(1, 0, 2)},
    {"cl_intel_unified_shared_memory", version(1, 2, 0)},
    {"cl_intel_device_attribute_query"},
    {"cl_intel_device_partition_by_names"},
    {"cl_intel_exec_by_local_thread"},
    {"cl_khr_byte_addressable_store"},
    {"cl_khr_fp64"},
    {"cl_khr_global_int32_base_atomics"},
    {"cl_khr_global_int32_extended_atomics"},
    {"cl_khr_local_int32_base_atomics"},
    {"cl_khr_local_int32_extended_atomics"},
    {"cl_intel_printf"},
    {"cl_khr_3d_image_writes"},
    {"cl_khr_image2d_from_buffer"},
    {"cl_khr_depth_images"},
    {"cl_khr_srgb_image_writes"},
    {"cl_khr_fp16"},
    {"cl_khr_int64_base_atomics"},
    {"cl_khr_int64_extended_atomics"},
    {"cl_khr_extended_bit_ops"},
    {"cl_khr_integer_dot_product", version(2, 0, 0)},
    {"cl_khr_subgroup_extended_types"},
    {"cl_khr_subgroup_non_uniform_vote"},
    {"cl_khr_subgroup_ballot"},
    {"cl_khr_subgroup_non_uniform_arithmetic"},
    {"cl_khr_subgroup_shuffle"},
    {"cl_khr_subgroup_shuffle_relative"},
    {"cl_khr_subgroup_rotate"},
    {"cl_khr_subgroup_clustered_reduce"},
    {"cl_intel_subgroups"},
    {"cl_intel_subgroups_char"},
    {"cl_intel_subgroups_short"},
    {"cl_intel_subgroups_long"},
    {"cl_intel_subgroup_local_block_io"},
    {"cl_intel_vec_len_hint"},
    {"cl_ext_cxx_for_opencl"},
    {"cl_ext_float_atomics"},
    {"cl_khr_kernel_clock"},
    {"cl_intel_required_subgroup_size"},
});

// The optional features of OpenCL C 3.0.
inline constexpr auto kLanguageFeatures = std::to_array<Capability>({
    {"__opencl_c_int64", version(3, 0, 0)},
    {"__opencl_c_fp64", version(3, 0, 0)},
    {"__opencl_c_program_scope_global_variables", version(3, 0, 0)},
    {"__opencl_c_images", version(3, 0, 0)},
    {"__opencl_c_read_write_images", version(3, 0, 0)},
    {"__opencl_c_3d_image_writes", version(3, 0, 0)},
    {"__opencl_c_generic_address_space", version(3, 0, 0)},
    {"__opencl_c_atomic_order_acq_rel", version(3, 0, 0)},
    {"__opencl_c_atomic_order_seq_cst", version(3, 0, 0)},
    {"__opencl_c_atomic_scope_device", version(3, 0, 0)},
    {"__opencl_c_atomic_scope_all_devices", version(3, 0, 0)},
    {"__opencl_c_work_group_collective_functions", version(3, 0, 0)},
    {"__opencl_c_subgroups", version(3, 0, 0)},
    {"__opencl_c_pipes", version(3, 0, 0)},
    {"__opencl_c_device_enqueue", version(3, 0, 0)},
    {"__opencl_c_ext_fp16_global_atomic_load_store", version(3, 0, 0)},
    {"__opencl_c_ext_fp16_local_atomic_load_store", version(3, 0, 0)},
    {"__opencl_c_ext_fp16_global_atomic_add", version(3, 0, 0)},
    {"__opencl_c_ext_fp16_global_atomic_min_max", version(3, 0, 0)},
    {"__opencl_c_ext_fp16_local_atomic_add", version(3, 0, 0)},
    {"__opencl_c_ext_fp16_local_atomic_min_max", version(3, 0, 0)},
    {"__opencl_c_ext_fp32_global_atomic_add", version(3, 0, 0)},
    {"__opencl_c_ext_fp32_global_atomic_min_max", version(3, 0, 0)},
    {"__opencl_c_ext_fp32_local_atomic_add", version(3, 0, 0)},
    {"__opencl_c_ext_fp32_local_atomic_min_max", version(3, 0, 0)},
    {"__opencl_c_ext_fp64_global_atomic_add", version(3, 0, 0)},
    {"__opencl_c_ext_fp64_global_atomic_min_max", version(3, 0, 0)},
    {"__opencl_c_ext_fp64_local_atomic_add", version(3, 0, 0)},
    {"__opencl_c_ext_fp64_local_atomic_min_max", version(3, 0, 0)},
    {"__opencl_c_kernel_clock_scope_device", version(3, 0, 0)},
    {"__opencl_c_kernel_clock_scope_work_group", version(3, 0, 0)},
    {"__opencl_c_kernel_clock_scope_sub_group", version(3, 0, 0)},
    {"__opencl_c_integer_dot_product_input_4x8bit", version(3, 0, 0)},
    {"__opencl_c_integer_dot_product_input_4x8bit_packed", version(3, 0, 0)},
});

inline constexpr uint32_t kMaxGroupSize = 4096;
// What one thread may hold for the work-items that it has under way.
inline constexpr uint64_t kMaxPrivateBytesPerThread = uint64_t{1} << 30;
inline constexpr uint64_t kMaxGlobalVariableBytes = uint64_t{64} << 20;

// A kernel that uses sub-group functions has one of these sizes, on every instruction set.
inline constexpr std::array<uint32_t, 5> kSubGroupSizes = {4, 8, 16, 32, 64};
inline constexpr uint32_t kDefaultSubGroupSize = 8;

}  // namespace weft::target

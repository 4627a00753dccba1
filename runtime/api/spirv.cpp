// Programs from SPIR-V, and the device's queries about them.
#include "runtime/api/spirv.h"

#include <array>
#include <spirv/unified1/spirv.hpp>
#include <string>
#include <utility>

#include "compiler/spirv_tools.h"
#include "runtime/api/capability_lists.h"
#include "runtime/api/entry.h"
#include "runtime/core/compiler_library.h"
#include "runtime/core/program.h"

namespace weft::api {
namespace {

// Of cl_khr_spirv_queries, which Debian's headers lack.
constexpr cl_device_info kInstructionSetsQuery = 0x12B9;
constexpr cl_device_info kExtensionsQuery = 0x12BA;
constexpr cl_device_info kCapabilitiesQuery = 0x12BB;

constexpr auto kVersions = std::to_array<target::Capability>({
    {"SPIR-V", target::version(1, 0, 0)},
    {"SPIR-V", target::version(1, 1, 0)},
    {"SPIR-V", target::version(1, 2, 0)},
    {"SPIR-V", target::version(1, 3, 0)},
    {"SPIR-V", target::version(1, 4, 0)},
    {"SPIR-V", target::version(1, 5, 0)},
    {"SPIR-V", target::version(1, 6, 0)},
});

constexpr auto kOpenClExtensions = std::to_array<target::Capability>({
    {"cl_khr_il_program"},
    {"cl_khr_expect_assume"},
    {"cl_khr_spirv_linkonce_odr"},
    {"cl_khr_spirv_no_integer_wrap_decoration"},
    {"cl_khr_spirv_queries"},
    {"cl_intel_spirv_subgroups"},
});

constexpr auto kSpirvExtensions = std::to_array<const char*>({
    "SPV_EXT_relaxed_printf_string_address_space",
    "SPV_EXT_shader_atomic_float16_add",
    "SPV_EXT_shader_atomic_float_add",
    "SPV_EXT_shader_atomic_float_min_max",
    "SPV_INTEL_subgroups",
    "SPV_KHR_bit_instructions",
    "SPV_KHR_expect_assume",
    "SPV_KHR_integer_dot_product",
    "SPV_KHR_linkonce_odr",
    "SPV_KHR_no_integer_wrap_decoration",
    "SPV_KHR_shader_clock",
    "SPV_KHR_subgroup_rotate",
});

constexpr auto kSpirvCapabilities = std::to_array<cl_uint>({
    spv::CapabilityAddresses,
    spv::CapabilityAtomicFloat16AddEXT,
    spv::CapabilityAtomicFloat16MinMaxEXT,
    spv::CapabilityAtomicFloat32AddEXT,
    spv::CapabilityAtomicFloat32MinMaxEXT,
    spv::CapabilityAtomicFloat64AddEXT,
    spv::CapabilityAtomicFloat64MinMaxEXT,
    spv::CapabilityBitInstructions,
    spv::CapabilityDeviceEnqueue,
    spv::CapabilityDotProduct,
    spv::CapabilityDotProductInput4x8Bit,
    spv::CapabilityDotProductInput4x8BitPacked,
    spv::CapabilityExpectAssumeKHR,
    spv::CapabilityFloat16,
    spv::CapabilityFloat16Buffer,
    spv::CapabilityFloat64,
    spv::CapabilityGenericPointer,
    spv::CapabilityGroupNonUniform,
    spv::CapabilityGroupNonUniformArithmetic,
    spv::CapabilityGroupNonUniformBallot,
    spv::CapabilityGroupNonUniformClustered,
    spv::CapabilityGroupNonUniformRotateKHR,
    spv::CapabilityGroupNonUniformShuffle,
    spv::CapabilityGroupNonUniformShuffleRelative,
    spv::CapabilityGroupNonUniformVote,
    spv::CapabilityGroups,
    spv::CapabilityImage1D,
    spv::CapabilityImageBasic,
    spv::CapabilityImageBuffer,
    spv::CapabilityImageReadWrite,
    spv::CapabilityInt16,
    spv::CapabilityInt64,
    spv::CapabilityInt64Atomics,
    spv::CapabilityInt8,
    spv::CapabilityKernel,
    spv::CapabilityLinkage,
    spv::CapabilityLiteralSampler,
    spv::CapabilityPipes,
    spv::CapabilitySampled1D,
    spv::CapabilitySampledBuffer,
    spv::CapabilityShaderClockKHR,
    spv::CapabilitySubgroupBufferBlockIOINTEL,
    spv::CapabilitySubgroupDispatch,
    spv::CapabilitySubgroupImageBlockIOINTEL,
    spv::CapabilitySubgroupShuffleINTEL,
    spv::CapabilityUniformDecoration,
    spv::CapabilityVector16,
});

bool reads_spirv() { return compiler::spirv::has_tools(); }

void require_spirv() { require(reads_spirv(), CL_INVALID_OPERATION, compiler::spirv::kToolsAdvice); }

template <class T, size_t kCount>
std::vector<T> if_offered(const std::array<T, kCount>& items) {
  return reads_spirv() ? std::vector(items.begin(), items.end()) : std::vector<T>();
}

std::string version_names() {
  std::string names;
  for (const target::Capability& language : if_offered(kVersions)) {
    names += join(names.empty() ? "" : " ", language.name, "_", CL_VERSION_MAJOR(language.version), ".",
                  CL_VERSION_MINOR(language.version));
  }
  return names;
}

}  // namespace

std::vector<target::Capability> all_extensions() {
  std::vector<target::Capability> extensions = if_offered(kOpenClExtensions);
  extensions.insert(extensions.begin(), target::kExtensions.begin(), target::kExtensions.end());
  return extensions;
}

bool answer_spirv(cl_device_info name, const Answer& answer) {
  switch (name) {
    case CL_DEVICE_IL_VERSION:
      answer.text(version_names());
      return true;
    case CL_DEVICE_ILS_WITH_VERSION:
      answer.list(versions_of(if_offered(kVersions)));
      return true;
    case kInstructionSetsQuery:
      answer.list(if_offered(std::to_array<const char*>({"OpenCL.std"})));
      return true;
    case kExtensionsQuery:
      answer.list(if_offered(kSpirvExtensions));
      return true;
    case kCapabilitiesQuery:
      answer.list(if_offered(kSpirvCapabilities));
      return true;
    default:
      return false;
  }
}

}  // namespace weft::api

using namespace weft;
using namespace weft::api;

cl_program clCreateProgramWithIL(cl_context context, const void* bytes, size_t length, cl_int* error) {
  return guarded(context, error, [&] {
    auto& owner = object<core::Context>(context);
    require_spirv();
    required_list(static_cast<const char*>(bytes), length, "il");
    std::string module(static_cast<const char*>(bytes), length);
    compiler::SpirvInspection inspection = core::load_compiler(CL_OUT_OF_RESOURCES).inspect_spirv(module);
    require(inspection.status != compiler::BuildStatus::invalid_binary, CL_INVALID_VALUE,
            "il is not a module that the device can take: ", inspection.log);
    require(inspection.status == compiler::BuildStatus::success, CL_OUT_OF_RESOURCES, inspection.log);
    return create<core::Program>(
        owner, core::Spirv{.module = std::move(module), .constant_sizes = std::move(inspection.constant_sizes)});
  });
}

cl_int clSetProgramSpecializationConstant(cl_program program, cl_uint id, size_t size, const void* value) {
  return guarded(program, [&] {
    auto& target = object<core::Program>(program);
    require_spirv();
    target.set_constant(id, size, value);
  });
}

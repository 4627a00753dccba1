// What follows from target/capabilities.h for the queries and checks of the API.
#pragma once

#include <algorithm>
#include <string_view>

#include "target/capabilities.h"

namespace weft::core {

// Whether the device has an extension or an OpenCL C feature.
constexpr bool offers(std::string_view name) {
  const auto named = [&](const target::Capability& capability) { return capability.name == name; };
  return std::ranges::any_of(target::kExtensions, named) || std::ranges::any_of(target::kLanguageFeatures, named);
}

inline constexpr bool kHasImages = offers("__opencl_c_images");
inline constexpr bool kHasReadWriteImages = offers("__opencl_c_read_write_images");
inline constexpr bool kHas3dImageWrites = offers("cl_khr_3d_image_writes");
inline constexpr bool kHasImage2dFromBuffer = offers("cl_khr_image2d_from_buffer");
inline constexpr bool kHasSubGroups = offers("__opencl_c_subgroups");

}  // namespace weft::core

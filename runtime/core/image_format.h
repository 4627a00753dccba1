// The image formats: which exist, which the device has, and how a colour becomes a pixel.
#pragma once

#include <CL/cl.h>

#include <cstddef>
#include <vector>

namespace weft::core {

std::vector<cl_image_format> supported_image_formats();

// Throws CL_INVALID_IMAGE_FORMAT_DESCRIPTOR or CL_IMAGE_FORMAT_NOT_SUPPORTED unless the device has the format.
size_t pixel_bytes(const cl_image_format& format);

// `color` is four floats, ints or unsigned ints, whichever the format is written with.
std::vector<std::byte> encode_pixel(const cl_image_format& format, const void* color);

}  // namespace weft::core

// The image formats: which exist, which the device has, and how a colour becomes a pixel.
#pragma once

#include <CL/cl.h>

#include <cstddef>
#include <vector>

namespace weft::core {

std::vector<cl_image_format> supported_image_formats(cl_mem_object_type image_type);

// Throws CL_INVALID_IMAGE_FORMAT_DESCRIPTOR or CL_IMAGE_FORMAT_NOT_SUPPORTED unless the device has the format.
size_t pixel_bytes(const cl_image_format& format);

// Whether the order is for images of this type. Depth is for two dimensions only.
bool suits(cl_channel_order order, cl_mem_object_type type);

// The order with the same layout that is neither sRGB nor depth.
cl_channel_order plain_order(cl_channel_order order);

// `color` is four floats, ints or unsigned ints, whichever the format is written with; or one float of depth.
std::vector<std::byte> encode_pixel(const cl_image_format& format, const void* color);

}  // namespace weft::core

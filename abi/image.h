// Images and samplers as kernels see them. The runtime and the built-in library both compile this file.
#pragma once

namespace weft::abi {

// The pixel (x, y, z) is at data + z * slice_pitch + y * row_pitch + x * the pixel's size. In both kinds of array, z
// is the layer. Unused dimensions have size 1.
struct Image {
  unsigned long data;
  unsigned long row_pitch;
  unsigned long slice_pitch;
  int width;
  int height;
  int depth;  // Or the number of layers.
  unsigned format;
};

// Image::format, from a cl_channel_order and a cl_channel_type.
constexpr unsigned image_format(unsigned order, unsigned type) { return order << 16 | type; }
constexpr unsigned channel_order(unsigned format) { return format >> 16; }
constexpr unsigned channel_type(unsigned format) { return format & 0xffff; }

// A sampler is these bits, which are the CLK_* values of OpenCL C.
enum SamplerBits : unsigned {
  kNormalizedCoordinates = 0x1,
  kAddressNone = 0x0,
  kAddressClampToEdge = 0x2,
  kAddressClamp = 0x4,
  kAddressRepeat = 0x6,
  kAddressMirroredRepeat = 0x8,
  kAddressMask = 0xe,
  kFilterNearest = 0x10,
  kFilterLinear = 0x20,
};

}  // namespace weft::abi

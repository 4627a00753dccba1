#include "runtime/core/image_format.h"

#include <CL/cl_half.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "runtime/base/error.h"
#include "target/float_mode.h"

namespace weft::core {
namespace {

enum class Encoding : uint8_t { unsigned_normalized, signed_normalized, unsigned_integer, signed_integer, floating };

struct ChannelType {
  cl_channel_type name;
  size_t bytes;
  Encoding encoding;
};

constexpr auto kChannelTypes = std::to_array<ChannelType>({
    {CL_UNORM_INT8, 1, Encoding::unsigned_normalized},
    {CL_UNORM_INT16, 2, Encoding::unsigned_normalized},
    {CL_SNORM_INT8, 1, Encoding::signed_normalized},
    {CL_SNORM_INT16, 2, Encoding::signed_normalized},
    {CL_UNSIGNED_INT8, 1, Encoding::unsigned_integer},
    {CL_UNSIGNED_INT16, 2, Encoding::unsigned_integer},
    {CL_UNSIGNED_INT32, 4, Encoding::unsigned_integer},
    {CL_SIGNED_INT8, 1, Encoding::signed_integer},
    {CL_SIGNED_INT16, 2, Encoding::signed_integer},
    {CL_SIGNED_INT32, 4, Encoding::signed_integer},
    {CL_HALF_FLOAT, 2, Encoding::floating},
    {CL_FLOAT, 4, Encoding::floating},
});

// The channel types that the specification allows with an order.
enum class Types : uint8_t { any, one_byte, read_as_float, depth, srgb };

struct ChannelOrder {
  cl_channel_order name;
  std::string_view channels;  // As they lie in memory.
  Types types;
};

constexpr auto kChannelOrders = std::to_array<ChannelOrder>({
    {CL_R, "r", Types::any},
    {CL_A, "a", Types::any},
    {CL_RG, "rg", Types::any},
    {CL_RA, "ra", Types::any},
    {CL_RGBA, "rgba", Types::any},
    {CL_BGRA, "bgra", Types::one_byte},
    {CL_ARGB, "argb", Types::one_byte},
    {CL_INTENSITY, "r", Types::read_as_float},
    {CL_LUMINANCE, "r", Types::read_as_float},
    {CL_DEPTH, "r", Types::depth},
    {CL_sRGBA, "rgba", Types::srgb},
    {CL_sBGRA, "bgra", Types::srgb},
});

bool go_together(const ChannelOrder& order, const ChannelType& type) {
  if (order.types == Types::one_byte) return type.bytes == 1;
  if (order.types == Types::depth) return type.name == CL_UNORM_INT16 || type.name == CL_FLOAT;
  if (order.types == Types::srgb) return type.name == CL_UNORM_INT8;
  const bool integer = type.encoding == Encoding::unsigned_integer || type.encoding == Encoding::signed_integer;
  return order.types == Types::any || !integer;
}

struct Format {
  const ChannelOrder& order;
  const ChannelType& type;
};

Format look_up(const cl_image_format& format) {
  const cl_channel_order order_name = format.image_channel_order;
  const cl_channel_type type_name = format.image_channel_data_type;
  require(order_name >= CL_R && order_name <= CL_ABGR, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, order_name,
          " is not a channel order");
  require(type_name >= CL_SNORM_INT8 && type_name <= CL_UNORM_INT_101010_2, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
          type_name, " is not a channel type");
  const auto* order = std::ranges::find(kChannelOrders, order_name, &ChannelOrder::name);
  const auto* type = std::ranges::find(kChannelTypes, type_name, &ChannelType::name);
  require(order != kChannelOrders.end() && type != kChannelTypes.end(), CL_IMAGE_FORMAT_NOT_SUPPORTED,
          "the device has no format with channel order ", order_name, " and channel type ", type_name);
  require(go_together(*order, *type), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "channel order ", order_name,
          " cannot have channel type ", type_name);
  return {.order = *order, .type = *type};
}

// The result's low bytes are the channel.
uint32_t encode_channel(const ChannelType& type, uint32_t bits) {
  const auto unsigned_max = static_cast<uint32_t>((uint64_t{1} << (8 * type.bytes)) - 1);
  const auto signed_max = static_cast<int32_t>(unsigned_max / 2);
  const auto value = std::bit_cast<float>(bits);
  const auto normalize = [&](float lowest, uint32_t scale) {
    if (std::isnan(value)) return 0;
    return static_cast<int>(std::lrint(std::clamp(value, lowest, 1.0F) * static_cast<float>(scale)));
  };
  switch (type.encoding) {
    case Encoding::unsigned_normalized:
      return normalize(0.0F, unsigned_max);
    case Encoding::signed_normalized:
      return normalize(-1.0F, signed_max);
    case Encoding::unsigned_integer:
      return std::min(bits, unsigned_max);
    case Encoding::signed_integer:
      return std::clamp(static_cast<int32_t>(bits), -signed_max - 1, signed_max);
    case Encoding::floating:
      break;
  }
  return type.name == CL_HALF_FLOAT ? cl_half_from_float(value, CL_HALF_RTE) : bits;
}

uint32_t to_srgb(uint32_t bits) {
  const auto linear = std::bit_cast<float>(bits);
  return std::bit_cast<uint32_t>(linear > 0.0031308F ? 1.055F * std::pow(linear, 1 / 2.4F) - 0.055F : 12.92F * linear);
}

}  // namespace

bool suits(cl_channel_order order, cl_mem_object_type type) {
  return order != CL_DEPTH || type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
}

cl_channel_order plain_order(cl_channel_order order) {
  if (order == CL_DEPTH) return CL_R;
  if (order == CL_sRGBA) return CL_RGBA;
  return order == CL_sBGRA ? CL_BGRA : order;
}

std::vector<cl_image_format> supported_image_formats(cl_mem_object_type image_type) {
  std::vector<cl_image_format> formats;
  for (const ChannelOrder& order : kChannelOrders) {
    for (const ChannelType& type : kChannelTypes) {
      if (go_together(order, type) && suits(order.name, image_type)) formats.push_back({order.name, type.name});
    }
  }
  return formats;
}

size_t pixel_bytes(const cl_image_format& format) {
  const auto [order, type] = look_up(format);
  return order.channels.size() * type.bytes;
}

std::vector<std::byte> encode_pixel(const cl_image_format& format, const void* color) {
  const auto [order, type] = look_up(format);
  std::vector<std::byte> pixel(order.channels.size() * type.bytes);
  const target::FloatMode mode;
  std::array<uint32_t, 4> components{};
  std::memcpy(components.data(), color, order.types == Types::depth ? sizeof(float) : sizeof components);
  if (order.types == Types::srgb) std::transform(components.begin(), components.end() - 1, components.begin(), to_srgb);
  for (size_t index = 0; index < order.channels.size(); ++index) {
    const uint32_t channel = encode_channel(type, components[std::string_view("rgba").find(order.channels[index])]);
    std::memcpy(&pixel[index * type.bytes], &channel, type.bytes);
  }
  return pixel;
}

}  // namespace weft::core

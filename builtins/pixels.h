// One pixel, between memory and the four components that kernels see. A format is normally a constant by the time
// kernels are simplified, so the switches here fold away. Until then they are out of line, to keep the library small.
#pragma once

#include "abi/image.h"
#include "builtins/conversions.h"
#include "builtins/srgb.h"

namespace weft::builtins {

using Int4 = Vector<int, 4>;
using Uint4 = Vector<uint, 4>;
using Float4 = Vector<float, 4>;

// The values of cl_channel_order and cl_channel_type.
enum class Order : ushort {
  r = 0x10B0,
  a = 0x10B1,
  rg = 0x10B2,
  ra = 0x10B3,
  rgba = 0x10B5,
  bgra = 0x10B6,
  argb = 0x10B7,
  intensity = 0x10B8,
  luminance = 0x10B9,
  depth = 0x10BD,
  srgba = 0x10C1,
  sbgra = 0x10C2,
};
enum class Channel : ushort {
  snorm8 = 0x10D0,
  snorm16 = 0x10D1,
  unorm8 = 0x10D2,
  unorm16 = 0x10D3,
  int8 = 0x10D7,
  int16 = 0x10D8,
  int32 = 0x10D9,
  uint8 = 0x10DA,
  uint16 = 0x10DB,
  uint32 = 0x10DC,
  float16 = 0x10DD,
  float32 = 0x10DE,
};

struct Format {
  explicit Format(uint format)
      : order(Order(abi::channel_order(format))), channel(Channel(abi::channel_type(format))) {}

  [[nodiscard]] uint channel_bytes() const {
    using enum Channel;
    if (channel == snorm8 || channel == unorm8 || channel == int8 || channel == uint8) return 1;
    return channel == int32 || channel == uint32 || channel == float32 ? 4 : 2;
  }

  [[nodiscard]] uint pixel_bytes() const {
    using enum Order;
    if (order == rgba || order == bgra || order == argb || is_srgb()) return 4 * channel_bytes();
    return order == rg || order == ra ? 2 * channel_bytes() : channel_bytes();
  }

  [[nodiscard]] bool is_srgb() const { return order == Order::srgba || order == Order::sbgra; }
  [[nodiscard]] bool is_snorm() const { return channel == Channel::snorm8 || channel == Channel::snorm16; }
  [[nodiscard]] bool is_float() const { return channel == Channel::float16 || channel == Channel::float32; }
  [[nodiscard]] bool is_unsigned() const { return channel >= Channel::uint8 && channel <= Channel::uint32; }
  [[nodiscard]] uint spare_bits() const { return 32 - 8 * channel_bytes(); }
  // The stored value that stands for 1.0.
  [[nodiscard]] float unit() const { return is_float() ? 1 : float(~0U >> spare_bits() >> uint{is_snorm()}); }

  Order order;
  Channel channel;
};

// The channels in the order of memory, zero-extended. All are zero unless `inside`, which gives the border's colour.
[[gnu::noinline]] inline Uint4 load_channels(const WEFT_GLOBAL uchar* pixel, bool inside, uint format_bits) {
  using Pair [[gnu::aligned(1)]] = Vector<uint, 2>;
  using Quad [[gnu::aligned(1)]] = Uint4;
  const Format format(format_bits);
  Uint4 words = 0;
  if (inside) {
    switch (format.pixel_bytes()) {
      case 1:
        words.x = *pixel;
        break;
      case 2:
        words.x = *reinterpret_cast<const WEFT_GLOBAL ushort*>(pixel);
        break;
      case 4:
        words.x = *reinterpret_cast<const WEFT_GLOBAL uint*>(pixel);
        break;
      case 8:
        words.xy = *reinterpret_cast<const WEFT_GLOBAL Pair*>(pixel);
        break;
      default:
        words = *reinterpret_cast<const WEFT_GLOBAL Quad*>(pixel);
    }
  }
  switch (format.channel_bytes()) {
    case 1:
      return words.xxxx >> Uint4{0, 8, 16, 24} & 0xff;
    case 2:
      return words.xxyy >> Uint4{0, 16, 0, 16} & 0xffff;
    default:
      return words;
  }
}

[[gnu::noinline]] inline void store_channels(WEFT_GLOBAL uchar* pixel, Uint4 channels, uint format_bits) {
  using Pair [[gnu::aligned(1)]] = Vector<uint, 2>;
  using Quad [[gnu::aligned(1)]] = Uint4;
  const Format format(format_bits);
  Uint4 words = channels & ~0U >> format.spare_bits();
  if (format.channel_bytes() == 1) words.x |= words.y << 8 | words.z << 16 | words.w << 24;
  if (format.channel_bytes() == 2) words.xy = words.xz | words.yw << 16;
  switch (format.pixel_bytes()) {
    case 1:
      *pixel = words.x;
      break;
    case 2:
      *reinterpret_cast<WEFT_GLOBAL ushort*>(pixel) = words.x;
      break;
    case 4:
      *reinterpret_cast<WEFT_GLOBAL uint*>(pixel) = words.x;
      break;
    case 8:
      *reinterpret_cast<WEFT_GLOBAL Pair*>(pixel) = words.xy;
      break;
    default:
      *reinterpret_cast<WEFT_GLOBAL Quad*>(pixel) = words;
  }
}

// From the order of memory to red, green, blue and alpha.
template <class T>
[[gnu::noinline]] Vector<T, 4> to_rgba(Vector<T, 4> channels, Order order) {
  switch (order) {
    case Order::rgba:
    case Order::srgba:
      return channels;
    case Order::bgra:
    case Order::sbgra:
      return channels.zyxw;
    case Order::argb:
      return channels.yzwx;
    case Order::a:
      return {0, 0, 0, channels.x};
    case Order::rg:
      return {channels.x, channels.y, 0, 1};
    case Order::ra:
      return {channels.x, 0, 0, channels.y};
    case Order::intensity:
      return channels.xxxx;
    case Order::luminance:
      return {channels.x, channels.x, channels.x, 1};
    default:
      return {channels.x, 0, 0, 1};
  }
}

inline Uint4 from_rgba(Uint4 color, Order order) {
  switch (order) {
    case Order::bgra:
    case Order::sbgra:
      return color.zyxw;
    case Order::argb:
      return color.wxyz;
    case Order::a:
      return color.wwww;
    case Order::ra:
      return color.xwww;
    default:
      return color;
  }
}

// SPIR-V reads and writes signed and unsigned channels alike, so the format decides.
inline Int4 sign_extend(Uint4 channels, Format format) {
  if (format.is_unsigned()) return as<Int4>(channels);
  return as<Int4>(channels << format.spare_bits()) >> int(format.spare_bits());
}

// The channels' values times Format::unit. Dividing by that can wait until after filtering.
[[gnu::noinline]] inline Float4 decode_unscaled(Uint4 channels, uint format_bits) {
  const Format format(format_bits);
  if (format.channel == Channel::float32) return as<Float4>(channels);
  if (format.channel == Channel::float16) {
    return __builtin_convertvector(as<Vector<half, 4>>(__builtin_convertvector(channels, Vector<ushort, 4>)), Float4);
  }
  if (format.is_srgb())
    return {from_srgb(float(channels.x)), from_srgb(float(channels.y)), from_srgb(float(channels.z)),
            float(channels.w)};
  if (!format.is_snorm()) return __builtin_convertvector(as<Int4>(channels), Float4);
  const Float4 lowest = -format.unit();
  return greater(__builtin_convertvector(sign_extend(channels, format), Float4), lowest);
}

[[gnu::noinline]] inline Uint4 encode(Float4 color, uint format_bits) {
  const Format format(format_bits);
  if (format.channel == Channel::float32) return as<Uint4>(color);
  if (format.channel == Channel::float16) {
    return __builtin_convertvector(as<Vector<ushort, 4>>(__builtin_convertvector(color, Vector<half, 4>)), Uint4);
  }
  const Float4 scaled = color * format.unit();
  const Float4 highest = format.unit();
  const Float4 zero = 0;
  Float4 bounded =
      format.is_snorm() ? limit(scaled == scaled ? scaled : zero, -highest - 1, highest) : limit(scaled, zero, highest);
  if (format.is_srgb()) bounded = {to_srgb(bounded.x), to_srgb(bounded.y), to_srgb(bounded.z), bounded.w};
  return as<Uint4>(__builtin_convertvector(real::rint(bounded), Int4));
}

inline Uint4 encode(Uint4 color, uint format_bits) {
  const Uint4 highest = kHighest<uint> >> Format(format_bits).spare_bits();
  return lesser(color, highest);
}

inline Uint4 encode(Int4 color, uint format_bits) {
  if (Format(format_bits).is_unsigned()) return encode(as<Uint4>(color), format_bits);
  const Int4 highest = kHighest<int> >> Format(format_bits).spare_bits();
  return as<Uint4>(limit(color, ~highest, highest));
}

}  // namespace weft::builtins

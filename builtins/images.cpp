// Reading, sampling and writing images. No coordinate reaches memory outside the image, even where the specification
// leaves the result undefined: programs tried only on GPUs rely on that.
#include "builtins/pixels.h"
#include "builtins/primitives.h"

namespace weft::builtins {

// An image argument points to its abi::Image. These types only tell overloads apart, whatever the access qualifier.
template <int kDimensionCount, bool kHasLayers>
struct Shape {
  static constexpr int kDimensions = kDimensionCount;
  static constexpr bool kLayered = kHasLayers;
};
struct Image1d : Shape<1, false> {};
struct Image1dBuffer : Shape<1, false> {};
struct Image1dArray : Shape<1, true> {};
struct Image2d : Shape<2, false> {};
struct Image2dArray : Shape<2, true> {};
struct Image2dDepth : Shape<2, false> {};
struct Image2dArrayDepth : Shape<2, true> {};
struct Image3d : Shape<3, false> {};

// Holds abi::SamplerBits.
using Sampler = void*;

namespace {

using Int2 = Vector<int, 2>;
using Half4 = Vector<half, 4>;

template <class Image, class T>
using Coordinates = __type_pack_element<Image::kDimensions + int{Image::kLayered} - 1, T, Vector<T, 2>, Vector<T, 4>>;

// Packing marks loads from constant memory as invariant, so that they can leave loops that store.
const WEFT_CONSTANT abi::Image& describe(const void* image) { return *(const WEFT_CONSTANT abi::Image*)image; }

template <int kAxis>
int size_along(const void* image) {
  if (kAxis == 0) return describe(image).width;
  return kAxis == 1 ? describe(image).height : describe(image).depth;
}

// In bytes. Layers are along axis 2.
template <int kAxis>
ulong offset_along(const void* image, int index) {
  if (kAxis == 0) return ulong{Format(primitive::image_format(image)).pixel_bytes()} * uint(index);
  return (kAxis == 1 ? describe(image).row_pitch : describe(image).slice_pitch) * uint(index);
}

template <int kIndex, class V>
auto component(V coordinates) {
  if constexpr (sizeof(V) == sizeof(int)) {
    return coordinates;
  } else {
    return coordinates[kIndex];
  }
}

// A place in an image, or a step toward one along some of its axes.
struct Place {
  Place operator+(Place other) const { return {offset + other.offset, inside && other.inside}; }

  ulong offset = 0;
  bool inside = true;
};

WEFT_GLOBAL uchar* address_of(const void* image, Place place) {
  return reinterpret_cast<WEFT_GLOBAL uchar*>(describe(image).data) + place.offset;
}

Uint4 load(const void* image, Place place) {
  return load_channels(address_of(image, place), place.inside, primitive::image_format(image));
}

int to_index(float whole) { return int(limit(whole, -2.0F, 0x1p30F)); }

template <int kAxis>
Place address(const void* image, int index, uint mode) {
  const int size = size_along<kAxis>(image);
  if (mode == abi::kAddressClamp) return {offset_along<kAxis>(image, index), uint(index) < uint(size)};
  if (mode == abi::kAddressRepeat) index += (index < 0 ? size : 0) - (index >= size ? size : 0);
  return {offset_along<kAxis>(image, limit(index, 0, size - 1))};
}

// In pixels, and within one period of a repeating mode.
template <int kAxis>
float unnormalize(const void* image, float coordinate, uint sampler) {
  if ((sampler & abi::kNormalizedCoordinates) == 0) return coordinate;
  const uint mode = sampler & abi::kAddressMask;
  if (mode == abi::kAddressRepeat) coordinate -= real::floor(coordinate);
  if (mode == abi::kAddressMirroredRepeat) coordinate = real::abs(coordinate - 2 * real::rint(coordinate / 2));
  return coordinate * float(size_along<kAxis>(image));
}

template <int kAxis>
Place nearest_along(const void* image, float coordinate, uint sampler) {
  const int index = to_index(real::floor(unnormalize<kAxis>(image, coordinate, sampler)));
  return address<kAxis>(image, index, sampler & abi::kAddressMask);
}

// With no addressing mode, a test keeps neighbouring work-items' loads contiguous, where a clamp would not.
template <int kAxis>
Place nearest_along(const void* image, int index, uint sampler) {
  const uint mode = sampler & abi::kAddressMask;
  return address<kAxis>(image, index, mode == abi::kAddressNone ? abi::kAddressClamp : mode);
}

int to_layer(int layer) { return layer; }
int to_layer(float layer) { return to_index(real::rint(layer)); }

template <class Image, class V>
Place layer_of(const Image* image, V coordinates, uint mode = abi::kAddressClampToEdge) {
  if constexpr (Image::kLayered) return address<2>(image, to_layer(component<Image::kDimensions>(coordinates)), mode);
  return {};
}

// The nearest pixel within a layer.
template <int kAxes, class V>
Place nearest(const void* image, V coordinates, uint sampler) {
  if constexpr (kAxes == 0) {
    return {};
  } else {
    return nearest<kAxes - 1>(image, coordinates, sampler) +
           nearest_along<kAxes - 1>(image, component<kAxes - 1>(coordinates), sampler);
  }
}

// Interpolates along the first kAxes axes; `place` is the position along the others.
template <int kAxes, class V>
[[gnu::always_inline]] Float4 interpolate(const void* image, V coordinates, uint sampler, Place place) {
  if constexpr (kAxes == 0) {
    return decode_unscaled(load(image, place), primitive::image_format(image));
  } else {
    constexpr int kAxis = kAxes - 1;
    const float position = unnormalize<kAxis>(image, component<kAxis>(coordinates), sampler) - 0.5F;
    const int index = to_index(real::floor(position));
    const Float4 share = position - real::floor(position);
    const uint mode = sampler & abi::kAddressMask;
    const Float4 low = interpolate<kAxis>(image, coordinates, sampler, place + address<kAxis>(image, index, mode));
    const Float4 high = interpolate<kAxis>(image, coordinates, sampler, place + address<kAxis>(image, index + 1, mode));
    return real::mad(share, high - low, low);
  }
}

template <class T, class Image, class V>
[[gnu::noinline]] Vector<T, 4> read(const Image* image, Sampler handle, V coordinates) {
  const uint sampler = reinterpret_cast<ulong>(handle);
  const uint format_bits = primitive::image_format(image);
  const Format format(format_bits);
  const Place layer = layer_of(image, coordinates);
  if constexpr (Real<T> && Same<V, Coordinates<Image, float>>) {
    if ((sampler & abi::kFilterLinear) != 0) {
      const Float4 unscaled = interpolate<Image::kDimensions>(image, coordinates, sampler, layer);
      return to_rgba<T>(unscaled * (1 / format.unit()), format.order);
    }
  }
  const Uint4 channels = load(image, layer + nearest<Image::kDimensions>(image, coordinates, sampler));
  if constexpr (Real<T>) {
    return to_rgba<T>(decode_unscaled(channels, format_bits) * (1 / format.unit()), format.order);
  } else if constexpr (kSigned<T>) {
    return to_rgba<T>(sign_extend(channels, format), format.order);
  } else {
    return to_rgba<T>(channels, format.order);
  }
}

template <class Image, class V, class Color>
void write(const Image* image, V coordinates, Color color) {
  const Place place = layer_of(image, coordinates, abi::kAddressClamp) +
                      nearest<Image::kDimensions>(image, coordinates, abi::kAddressClamp);
  const uint format = primitive::image_format(image);
  if (!place.inside) return;
  store_channels(address_of(image, place), from_rgba(encode(color, format), Format(format).order), format);
}

}  // namespace

Sampler make_sampler(uint bits) asm("__translate_sampler_initializer");
Sampler make_sampler(uint bits) { return reinterpret_cast<Sampler>(ulong{bits}); }

template <class Image, class T>
struct SampledReads {
  using At = Coordinates<Image, T>;

  static Float4 read_imagef(Image* image, Sampler sampler, At at) { return read<float>(image, sampler, at); }
  static Half4 read_imageh(Image* image, Sampler sampler, At at) {
    return __builtin_convertvector(read<float>(image, sampler, at), Half4);
  }
  static Int4 read_imagei(Image* image, Sampler sampler, At at) { return read<int>(image, sampler, at); }
  static Uint4 read_imageui(Image* image, Sampler sampler, At at) { return read<uint>(image, sampler, at); }
};

template <class Image>
struct ImageFunctions {
  using At = Coordinates<Image, int>;
  using Reads = SampledReads<Image, int>;

  static Float4 read_imagef(Image* image, At at) { return Reads::read_imagef(image, nullptr, at); }
  static Half4 read_imageh(Image* image, At at) { return Reads::read_imageh(image, nullptr, at); }
  static Int4 read_imagei(Image* image, At at) { return Reads::read_imagei(image, nullptr, at); }
  static Uint4 read_imageui(Image* image, At at) { return Reads::read_imageui(image, nullptr, at); }

  static void write_imagef(Image* image, At at, Float4 color) { write(image, at, color); }
  static void write_imageh(Image* image, At at, Half4 color) {
    write(image, at, __builtin_convertvector(color, Float4));
  }
  static void write_imagei(Image* image, At at, Int4 color) { write(image, at, color); }
  static void write_imageui(Image* image, At at, Uint4 color) { write(image, at, color); }
};

template <class Image>
struct DepthFunctions {
  using At = Coordinates<Image, int>;

  static float read_imagef(Image* image, Sampler sampler, Coordinates<Image, float> at) {
    return read<float>(image, sampler, at).x;
  }
  static float read_imagef(Image* image, Sampler sampler, At at) { return read<float>(image, sampler, at).x; }
  static float read_imagef(Image* image, At at) { return read_imagef(image, nullptr, at); }
  static void write_imagef(Image* image, At at, float depth) { write(image, at, Float4{depth, 0, 0, 0}); }
};

template <class Image>
struct ImageQueries {
  static int get_image_width(Image* image) { return describe(image).width; }
  static int get_image_height(Image* image) { return describe(image).height; }
  static int get_image_depth(Image* image) { return describe(image).depth; }
  static ulong get_image_array_size(Image* image) { return describe(image).depth; }
  static int get_image_channel_order(Image* image) { return int(Format(primitive::image_format(image)).order); }
  static int get_image_channel_data_type(Image* image) { return int(Format(primitive::image_format(image)).channel); }

  static Vector<int, Image::kDimensions == 3 ? 4 : 2> get_image_dim(Image* image) {
    if constexpr (Image::kDimensions == 3) {
      return {describe(image).width, describe(image).height, describe(image).depth, 0};
    } else {
      return {describe(image).width, describe(image).height};
    }
  }
};

#define WEFT_IMAGE(Image)                     \
  template struct SampledReads<Image, int>;   \
  template struct SampledReads<Image, float>; \
  template struct ImageFunctions<Image>;      \
  template struct ImageQueries<Image>

WEFT_IMAGE(Image1d);
WEFT_IMAGE(Image1dBuffer);
WEFT_IMAGE(Image1dArray);
WEFT_IMAGE(Image2d);
WEFT_IMAGE(Image2dArray);
WEFT_IMAGE(Image3d);

template struct DepthFunctions<Image2dDepth>;
template struct DepthFunctions<Image2dArrayDepth>;
template struct ImageQueries<Image2dDepth>;
template struct ImageQueries<Image2dArrayDepth>;

namespace {

// Intel's block functions see rows of raw words, with `at.x` in bytes. Reads clamp to the edge; writes past it are
// lost.
template <class T>
T read_block(Image2d* image, Int2 at) {
  using Word [[gnu::aligned(1)]] = T;
  const int last = int(offset_along<0>(image, describe(image).width) - sizeof(T));
  if (last < 0) return 0;
  const Place column{ulong(limit(at.x + int(sizeof(T) * primitive::lane()), 0, last))};
  return *reinterpret_cast<WEFT_GLOBAL Word*>(
      address_of(image, column + address<1>(image, at.y, abi::kAddressClampToEdge)));
}

template <class T>
void write_block(Image2d* image, Int2 at, T data) {
  using Word [[gnu::aligned(1)]] = T;
  const ulong x = uint(at.x + int(sizeof(T) * primitive::lane()));
  const Place column{x, x + sizeof(T) <= offset_along<0>(image, describe(image).width)};
  const Place place = column + address<1>(image, at.y, abi::kAddressClamp);
  if (place.inside) *reinterpret_cast<WEFT_GLOBAL Word*>(address_of(image, place)) = data;
}

}  // namespace

#define WEFT_IMAGE_BLOCK(suffix, T)                                                                  \
  T intel_sub_group_block_read##suffix(Image2d* image, Int2 at) { return read_block<T>(image, at); } \
  void intel_sub_group_block_write##suffix(Image2d* image, Int2 at, T data) { write_block(image, at, data); }

#define WEFT_IMAGE_BLOCKS(suffix, T, N)                                                              \
  Vector<T, N> intel_sub_group_block_read##suffix##N(Image2d* image, Int2 at) {                      \
    Vector<T, N> data = 0;                                                                           \
    _Pragma("unroll") for (int i = 0; i < (N); ++i) data[i] = read_block<T>(image, at + Int2{0, i}); \
    return data;                                                                                     \
  }                                                                                                  \
  void intel_sub_group_block_write##suffix##N(Image2d* image, Int2 at, Vector<T, N> data) {          \
    _Pragma("unroll") for (int i = 0; i < (N); ++i) write_block<T>(image, at + Int2{0, i}, data[i]); \
  }

WEFT_BLOCK_FORMS(WEFT_IMAGE_BLOCK, WEFT_IMAGE_BLOCKS)

}  // namespace weft::builtins

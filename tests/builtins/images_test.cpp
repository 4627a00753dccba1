// Image functions against the specification's formulas.
#include <gmock/gmock.h>

#include <cstring>

#include "tests/builtins/expressions.h"

namespace weft::test {
namespace {

using ::testing::ElementsAre;

// For each of red, green, blue and alpha, the channel that holds it, or the constant.
struct Order {
  cl_channel_order code;
  size_t channels;
  std::array<int, 4> sources;
};
constexpr int kZero = -1;
constexpr int kOne = -2;
constexpr auto kOrders = std::to_array<Order>({
    {CL_R, 1, {0, kZero, kZero, kOne}},
    {CL_A, 1, {kZero, kZero, kZero, 0}},
    {CL_RG, 2, {0, 1, kZero, kOne}},
    {CL_RA, 2, {0, kZero, kZero, 1}},
    {CL_RGBA, 4, {0, 1, 2, 3}},
    {CL_BGRA, 4, {2, 1, 0, 3}},
    {CL_ARGB, 4, {1, 2, 3, 0}},
    {CL_INTENSITY, 1, {0, 0, 0, 0}},
    {CL_LUMINANCE, 1, {0, 0, 0, kOne}},
});

struct Shape {
  std::string type;
  cl_mem_object_type code;
  size_t dimensions;
  bool layered;
  std::array<size_t, 3> size;  // Along the coordinates, the layer included.
  std::string components;
};

const std::vector<Shape>& shapes() {
  static const std::vector<Shape> kShapes = {
      {"image1d_t", CL_MEM_OBJECT_IMAGE1D, 1, false, {5, 1, 1}, "x"},
      {"image1d_array_t", CL_MEM_OBJECT_IMAGE1D_ARRAY, 1, true, {5, 3, 1}, "xy"},
      {"image2d_t", CL_MEM_OBJECT_IMAGE2D, 2, false, {5, 3, 1}, "xy"},
      {"image2d_array_t", CL_MEM_OBJECT_IMAGE2D_ARRAY, 2, true, {5, 3, 2}, "xyzw"},
      {"image3d_t", CL_MEM_OBJECT_IMAGE3D, 3, false, {5, 3, 2}, "xyzw"},
  };
  return kShapes;
}

struct Sampling {
  cl_bool normalized;
  cl_addressing_mode addressing;
  cl_filter_mode filter;
};

// The two pixels that a coordinate lies between, and the second one's share.
struct Span {
  std::array<long, 2> index;
  double share;
};

Span locate(double coordinate, long size, const Sampling& sampling) {
  if (sampling.addressing == CL_ADDRESS_REPEAT) coordinate -= std::floor(coordinate);
  if (sampling.addressing == CL_ADDRESS_MIRRORED_REPEAT)
    coordinate = std::abs(coordinate - (2 * std::rint(coordinate / 2)));
  const bool linear = sampling.filter == CL_FILTER_LINEAR;
  const double position = (coordinate * (sampling.normalized == CL_TRUE ? double(size) : 1)) - (linear ? 0.5 : 0);
  const long low = std::lround(std::floor(position));
  Span span{.index = {low, low + 1}, .share = linear ? position - double(low) : 0};
  for (long& index : span.index) {
    if (sampling.addressing == CL_ADDRESS_REPEAT) index = (index + size) % size;
    if (sampling.addressing != CL_ADDRESS_CLAMP) index = std::clamp(index, 0L, size - 1);
  }
  return span;
}

double sample(const Shape& shape, const std::vector<float>& pixels, const cl_float4& at, const Sampling& sampling) {
  double sum = 0;
  for (size_t corner = 0; corner < 8; ++corner) {
    double weight = 1;
    long pixel = 0;
    for (const size_t axis : {2, 1, 0}) {
      const auto size = static_cast<long>(shape.size[axis]);
      const long layer = std::clamp(std::lrint(at.s[axis]), 0L, size - 1);
      const Span span = axis < shape.dimensions ? locate(at.s[axis], size, sampling) : Span{{layer, layer}, 0};
      const size_t side = corner >> axis & 1;
      weight *= side == 1 ? span.share : 1 - span.share;
      if (span.index[side] < 0 || span.index[side] >= size) weight = 0;
      pixel = (pixel * size) + span.index[side];
    }
    if (weight != 0) sum += weight * pixels[pixel];
  }
  return sum;
}

class ImageTest : public ExpressionTest {
 protected:
  template <class T>
  Memory image(const Shape& shape, cl_image_format format, std::vector<T> contents) const {
    cl_image_desc description{};
    description.image_type = shape.code;
    description.image_width = shape.size[0];
    description.image_height = shape.size[1];
    description.image_depth = shape.size[2];
    description.image_array_size = shape.layered ? shape.size[shape.dimensions] : 0;
    return create<Memory>(clCreateImage, context(), CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, &format, &description,
                          contents.data());
  }

  template <class T>
  std::vector<T> pixels_of(cl_mem memory, const Shape& shape, size_t channels) const {
    std::vector<T> contents(shape.size[0] * shape.size[1] * shape.size[2] * channels);
    const std::array<size_t, 3> origin{};
    check(clEnqueueReadImage(queue(), memory, CL_TRUE, origin.data(), shape.size.data(), 0, 0, contents.data(), 0,
                             nullptr, nullptr));
    return contents;
  }

  [[nodiscard]] bool is_supported(cl_image_format wanted) const {
    std::vector<cl_image_format> formats(512);
    check(clGetSupportedImageFormats(context(), CL_MEM_READ_WRITE, CL_MEM_OBJECT_IMAGE2D, formats.size(),
                                     formats.data(), nullptr));
    return std::ranges::any_of(
        formats, [&](cl_image_format format) { return std::memcmp(&format, &wanted, sizeof format) == 0; });
  }

  // Writes colours to an image whose channels are `Stored`, with `unit` standing for 1, and reads them back as `T`.
  template <class Stored, class T>
  void expect_round_trips(cl_channel_type type, double unit = 1) {
    const std::string suffix = std::is_integral_v<T> ? (std::is_signed_v<T> ? "i" : "ui") : "f";
    const Kernel copy = kernel("kernel void k(read_write image2d_t image, global " + type_name<T>() + R"(4* colors) {
          const int2 at = (int2)(get_global_id(0), get_global_id(1));
          write_image)" + suffix + R"((image, at, colors[get_global_linear_id()]);
          atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_work_item);
          colors[get_global_linear_id()] = read_image)" +
                                   suffix + "(image, at); }",
                               "-cl-std=CL3.0");
    const Shape& shape = shapes()[2];
    std::vector<T> colors(4 * shape.size[0] * shape.size[1]);
    for (T& component : colors) {
      component = std::is_integral_v<T> ? T(T(random_()) / T(1U << random_() % 31))
                                        : T(double(int(random_() % 4001) - 2000) / 1600);
    }
    for (const Order& order : kOrders) {
      if (order.code != CL_RGBA && !is_supported({order.code, type})) continue;
      const Memory target = image(shape, {order.code, type}, std::vector<Stored>(colors.size()));
      const Memory memory = buffer(colors);
      run(copy, {.global = {shape.size[0], shape.size[1]}}, target, memory);
      const std::vector<Stored> stored = pixels_of<Stored>(target, shape, order.channels);
      const std::vector<T> back = read<T>(memory);
      for (size_t i = 0; i < colors.size(); ++i) {
        SCOPED_TRACE(::testing::Message()
                     << std::hex << "order " << order.code << ", type " << type << ", component " << i);
        const int source = order.sources[i % 4];
        if (source < 0) {
          ASSERT_EQ(back[i], source == kOne ? 1 : 0);
          continue;
        }
        const auto channel = static_cast<double>(stored[(i / 4 * order.channels) + source]);
        const T written = order.sources[0] == source ? colors[i / 4 * 4] : colors[i];
        ASSERT_EQ(channel, static_cast<double>(to_stored<Stored>(written * static_cast<T>(unit))));
        const double value = unit == 1 ? channel : std::max(channel / unit, -1.0);
        ASSERT_NEAR(back[i], value, unit == 1 || std::abs(value) == 1 ? 0 : std::abs(value) * 0x1.8p-23);
      }
    }
  }

  template <class Stored>
  static Stored to_stored(double value) {
    if constexpr (std::is_integral_v<Stored>) {
      value = std::clamp<double>(std::nearbyint(value), std::numeric_limits<Stored>::min(),
                                 std::numeric_limits<Stored>::max());
    }
    return static_cast<Stored>(value);
  }
};

TEST_F(ImageTest, NormalizedFormatsRoundAndSaturate) {
  expect_round_trips<uint8_t, float>(CL_UNORM_INT8, 255);
  expect_round_trips<uint16_t, float>(CL_UNORM_INT16, 65535);
  expect_round_trips<int8_t, float>(CL_SNORM_INT8, 127);
  expect_round_trips<int16_t, float>(CL_SNORM_INT16, 32767);
}

TEST_F(ImageTest, FloatFormatsKeepTheirValues) {
  expect_round_trips<Half, float>(CL_HALF_FLOAT);
  expect_round_trips<float, float>(CL_FLOAT);
}

TEST_F(ImageTest, IntegerFormatsSaturate) {
  expect_round_trips<int8_t, int32_t>(CL_SIGNED_INT8);
  expect_round_trips<int16_t, int32_t>(CL_SIGNED_INT16);
  expect_round_trips<int32_t, int32_t>(CL_SIGNED_INT32);
  expect_round_trips<uint8_t, uint32_t>(CL_UNSIGNED_INT8);
  expect_round_trips<uint16_t, uint32_t>(CL_UNSIGNED_INT16);
  expect_round_trips<uint32_t, uint32_t>(CL_UNSIGNED_INT32);
}

TEST_F(ImageTest, EverySamplerFollowsTheFormulasOnEveryShape) {
  std::vector<Sampling> samplings;
  for (const cl_filter_mode filter : {CL_FILTER_NEAREST, CL_FILTER_LINEAR}) {
    samplings.insert(samplings.end(), {{CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, filter},
                                       {CL_FALSE, CL_ADDRESS_CLAMP, filter},
                                       {CL_TRUE, CL_ADDRESS_CLAMP, filter},
                                       {CL_TRUE, CL_ADDRESS_REPEAT, filter},
                                       {CL_TRUE, CL_ADDRESS_MIRRORED_REPEAT, filter}});
  }
  // Sixteenths keep all the arithmetic exact.
  std::vector<cl_float4> places(200);
  for (cl_float4& place : places) {
    for (float& coordinate : place.s)
      coordinate = static_cast<float>(int(random_() % 128) - 32) / (random_() % 2 == 0 ? 16.0F : 64.0F);
  }
  std::vector<float> pixels(30);
  for (float& pixel : pixels) pixel = static_cast<float>(1 + (random_() % 15));

  for (const Shape& shape : shapes()) {
    const Kernel reader = kernel("kernel void k(global float* out, global float4* at, sampler_t s, " + shape.type +
                                 " image) { size_t i = get_global_id(0); out[i] = read_imagef(image, s, at[i]." +
                                 shape.components + ").x; }");
    const Memory source = image(shape, {CL_R, CL_FLOAT}, pixels);
    for (const Sampling& sampling : samplings) {
      const std::array<cl_sampler_properties, 7> properties = {CL_SAMPLER_NORMALIZED_COORDS,
                                                               sampling.normalized,
                                                               CL_SAMPLER_ADDRESSING_MODE,
                                                               sampling.addressing,
                                                               CL_SAMPLER_FILTER_MODE,
                                                               sampling.filter,
                                                               0};
      const Memory out = zeros<float>(places.size());
      run(reader, {.global = {places.size()}}, out, buffer(places),
          create<Sampler>(clCreateSamplerWithProperties, context(), properties.data()), source);
      const std::vector<float> got = read<float>(out);
      for (size_t i = 0; i < places.size(); ++i) {
        ASSERT_NEAR(got[i], sample(shape, pixels, places[i], sampling), 1e-5)
            << shape.type << std::hex << " with " << sampling.normalized << " " << sampling.addressing << " "
            << sampling.filter;
      }
    }
  }
}

TEST_F(ImageTest, WritesReachEveryPixelOfEveryShapeAndNothingOutside) {
  for (const Shape& shape : shapes()) {
    const Kernel writer = kernel("kernel void k(write_only " + shape.type + R"( image) {
          int4 at = (int4)(get_global_id(0) - 2, get_global_id(1), get_global_id(2), 0);
          write_imagei(image, at.)" + shape.components +
                                     ", (int4)(at.x + 5 * at.y + 15 * at.z)); }",
                                 "-cl-std=CL3.0");
    const Memory target = image(shape, {CL_R, CL_SIGNED_INT16}, std::vector<int16_t>(30));
    run(writer, {.global = {shape.size[0] + 4, shape.size[1], shape.size[2]}}, target);
    const std::vector<int16_t> got = pixels_of<int16_t>(target, shape, 1);
    for (size_t i = 0; i < got.size(); ++i) ASSERT_EQ(got[i], i) << shape.type;
  }
}

TEST_F(ImageTest, TheBorderIsOpaqueOnlyWithoutAnAlphaChannelAndWildCoordinatesAreSafe) {
  const std::string source = R"(
      #pragma OPENCL EXTENSION cl_khr_fp16 : enable
      constant sampler_t border = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
      kernel void k(global float* out, image2d_t red, image2d_t rgba, float wild) {
        const sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
        const sampler_t repeat = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_LINEAR;
        out[0] = read_imagef(red, border, (int2)(-1, 0)).w;
        out[1] = read_imagef(rgba, border, (int2)(0, INT_MAX)).w;
        out[2] = read_imageh(rgba, edge, (int2)(INT_MIN, INT_MAX)).w;
        out[3] = read_imagef(red, (int2)(1 << 30)).x;
        out[4] = read_imagef(red, edge, (float2)(wild, -wild)).x;
        out[5] = read_imagef(red, repeat, (float2)(wild - wild)).w;
      })";
  const Memory out = zeros<float>(6);
  const std::vector<uint8_t> white(60, 255);
  run(kernel(source), {.global = {1}}, out, image(shapes()[2], {CL_R, CL_UNORM_INT8}, white),
      image(shapes()[2], {CL_RGBA, CL_UNORM_INT8}, white), INFINITY);
  EXPECT_THAT(read<float>(out), ElementsAre(1, 0, 1, 0, 1, 1));
}

TEST_F(ImageTest, QueriesDescribeTheImage) {
  const std::string source = R"(
      kernel void k(global int* out, image3d_t volume, write_only image1d_array_t rows) {
        vstore4(get_image_dim(volume), 0, out);
        vstore4((int4)(get_image_width(rows), get_image_array_size(rows), get_image_height(volume), get_image_depth(volume)), 1, out);
        vstore2((int2)(get_image_channel_order(volume), get_image_channel_data_type(rows)), 4, out);
      })";
  const Memory out = zeros<int>(10);
  const std::vector<float> contents(60);
  run(kernel(source), {.global = {1}}, out, image(shapes()[4], {CL_RG, CL_FLOAT}, contents),
      image(shapes()[1], {CL_R, CL_HALF_FLOAT}, contents));
  EXPECT_THAT(read<int>(out), ElementsAre(5, 3, 2, 0, 5, 3, 3, 2, CL_RG, CL_HALF_FLOAT));
}

TEST_F(ImageTest, IntelBlocksClampReadsAndDropWritesPastTheEdge) {
  const std::string source = R"(
      __attribute__((intel_reqd_sub_group_size(4))) kernel void k(write_only image2d_t out, image2d_t in) {
        intel_sub_group_block_write2(out, (int2)(8, 1), intel_sub_group_block_read2(in, (int2)(12, 1)));
      })";
  const cl_image_format format = {CL_R, CL_UNSIGNED_INT32};
  const Memory out = image(shapes()[2], format, std::vector<int>(15));
  run(kernel(source), {.global = {4}, .local = {4}}, out,
      image<int>(shapes()[2], format, {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}));
  EXPECT_THAT(pixels_of<int>(out, shapes()[2], 1), ElementsAre(0, 0, 0, 0, 0, 0, 0, 9, 10, 10, 0, 0, 14, 15, 15));
}

}  // namespace
}  // namespace weft::test

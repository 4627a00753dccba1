// Images, their commands, and samplers.
#include <gmock/gmock.h>

#include <array>
#include <cmath>
#include <cstdint>
#include <numeric>

#include "tests/harness/device_test.h"
#include "tests/runtime/error_code.h"

namespace weft::test {
namespace {

using Triple = std::array<size_t, 3>;
using Words = std::vector<cl_uint>;

constexpr cl_image_format kWordFormat{CL_R, CL_UNSIGNED_INT32};
constexpr Triple kOrigin{};

// `size` as a command's region would give it.
cl_image_desc describe(cl_mem_object_type type, const Triple& size) {
  cl_image_desc description{};
  description.image_type = type;
  description.image_width = size[0];
  description.image_height = size[1];
  description.image_depth = size[2];
  description.image_array_size = type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? size[1] : size[2];
  return description;
}

Words counting(size_t count) {
  Words words(count);
  std::iota(words.begin(), words.end(), 1);
  return words;
}

class ImageTest : public DeviceTest {
 protected:
  Memory image(const cl_image_desc& description, const cl_image_format& format = kWordFormat, cl_mem_flags flags = 0,
               void* host = nullptr) {
    return create<Memory>(clCreateImage, context(), flags, &format, &description, host);
  }

  template <class T = cl_uint>
  std::vector<T> pixels(cl_mem source, const Triple& region, const Triple& origin = kOrigin) {
    const auto pixel_bytes = info<size_t>(clGetImageInfo, source, CL_IMAGE_ELEMENT_SIZE);
    std::vector<T> result(region[0] * region[1] * region[2] * pixel_bytes / sizeof(T));
    check(clEnqueueReadImage(queue(), source, CL_TRUE, origin.data(), region.data(), 0, 0, result.data(), 0, nullptr,
                             nullptr));
    return result;
  }

  // One pixel of `format`, filled with `color`.
  template <class Channel, class Color>
  std::vector<Channel> filled(const cl_image_format& format, const std::array<Color, 4>& color) {
    const Triple one{1, 1, 1};
    const Memory target = image(describe(CL_MEM_OBJECT_IMAGE2D, one), format);
    check(clEnqueueFillImage(queue(), target, color.data(), kOrigin.data(), one.data(), 0, nullptr, nullptr));
    return pixels<Channel>(target, one);
  }
};

TEST_F(ImageTest, DepthImagesHoldOneFloatAndHaveTypesOfTheirOwn) {
  const cl_image_format depth{CL_DEPTH, CL_UNORM_INT16};
  EXPECT_EQ((filled<cl_ushort, float>(depth, {0.5F})), std::vector<cl_ushort>{32768});
  const Memory flat = image(describe(CL_MEM_OBJECT_IMAGE2D, {2, 1, 1}), {CL_DEPTH, CL_FLOAT});
  const Memory layers = image(describe(CL_MEM_OBJECT_IMAGE2D_ARRAY, {1, 1, 3}), depth);
  const Program program = build(R"(
    kernel void put(write_only image2d_depth_t flat, write_only image2d_array_depth_t layers) {
      write_imagef(flat, (int2)(0, 0), 2.0f);
      write_imagef(flat, (int2)(1, 0), 4.0f);
      write_imagef(layers, (int4)(0, 0, 2, 0), 7.0f);
    }
    kernel void get(read_only image2d_depth_t flat, read_only image2d_array_depth_t layers, global float* out) {
      const sampler_t blend = CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;
      out[0] = read_imagef(flat, blend, (float2)(1, 0.5f));
      out[1] = read_imagef(flat, blend, (float2)(2, 0.5f));
      out[2] = read_imagef(layers, (int4)(0, 0, 2, 0));
      out[3] = get_image_array_size(layers) + (get_image_channel_order(flat) == 0x10BD);
    })");
  const Memory out = zeros<float>(4);
  run(kernel(program, "put"), {.global = {1}}, flat, layers);
  const Kernel get = kernel(program, "get");
  run(get, {.global = {1}}, flat, layers, out);
  EXPECT_THAT(read<float>(out), ::testing::ElementsAre(3, 2, 1, 4));

  const Memory red = image(describe(CL_MEM_OBJECT_IMAGE2D, {1, 1, 1}));
  EXPECT_EQ(clSetKernelArg(get, 0, sizeof(cl_mem), red.address()), CL_INVALID_ARG_VALUE);
  const cl_image_desc volume = describe(CL_MEM_OBJECT_IMAGE3D, {2, 2, 2});
  EXPECT_EQ(error_code(clCreateImage, context(), 0, &depth, &volume, nullptr), CL_IMAGE_FORMAT_NOT_SUPPORTED);
}

TEST_F(ImageTest, SrgbColoursAreLinearInKernelsAndSurviveACopy) {
  EXPECT_EQ((filled<cl_uchar, float>({CL_sBGRA, CL_UNORM_INT8}, {0.5F, 0.001F, 2, 0.2F})),
            (std::vector<cl_uchar>{255, 3, 188, 51}));
  const cl_image_format srgb{CL_sRGBA, CL_UNORM_INT8};
  Words codes(256);
  for (cl_uint code = 0; code < codes.size(); ++code) codes[code] = code * 0x01010101;
  const cl_image_desc row = describe(CL_MEM_OBJECT_IMAGE2D, {codes.size(), 1, 1});
  const Memory source = image(row, srgb, CL_MEM_COPY_HOST_PTR, codes.data());
  const Memory target = image(row, srgb);
  const Memory colors = zeros<cl_float4>(codes.size());
  run(kernel(R"(
    kernel void k(read_only image2d_t source, write_only image2d_t target, global float4* colors) {
      int2 at = (int2)(get_global_id(0), 0);
      write_imagef(target, at, colors[at.x] = read_imagef(source, at));
    })"),
      {.global = {codes.size()}}, source, target, colors);
  EXPECT_EQ(pixels(target, {codes.size(), 1, 1}), codes);
  const std::vector<float> linear = read<float>(colors);
  for (size_t code = 0; code < codes.size(); ++code) {
    const double value = static_cast<double>(code) / 255;
    EXPECT_NEAR(linear[4 * code + 1], value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4), 1e-6);
    EXPECT_NEAR(linear[4 * code + 3], value, 2e-7);
  }
}

TEST_F(ImageTest, AnImageFromAnImageSeesItsPixelsAsSrgbOrLinear) {
  cl_image_desc description = describe(CL_MEM_OBJECT_IMAGE2D, {1, 1, 1});
  const Memory plain = image(description, {CL_RGBA, CL_UNORM_INT8});
  description.mem_object = plain;
  const Memory view = image(description, {CL_sRGBA, CL_UNORM_INT8});
  run(kernel("kernel void k(write_only image2d_t view) { write_imagef(view, (int2)0, (float4)0.5f); }"),
      {.global = {1}}, view);
  EXPECT_EQ(pixels<cl_uchar>(plain, {1, 1, 1}), (std::vector<cl_uchar>{188, 188, 188, 128}));

  cl_image_format other{CL_sBGRA, CL_UNORM_INT8};
  EXPECT_EQ(error_code(clCreateImage, context(), 0, &other, &description, nullptr), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  other.image_channel_order = CL_sRGBA;
  description.image_width = 2;
  EXPECT_EQ(error_code(clCreateImage, context(), 0, &other, &description, nullptr), CL_INVALID_IMAGE_DESCRIPTOR);
}

TEST_F(ImageTest, CommandsAndKernelsAgreeOnWhereAPixelIsInEveryType) {
  struct Shape {
    cl_mem_object_type type;
    Triple size;
    std::string kernel_type;
    std::string last_pixel_but_one;
  };
  for (const Shape& shape :
       std::vector<Shape>{{CL_MEM_OBJECT_IMAGE1D, {5, 1, 1}, "image1d_t", "3"},
                          {CL_MEM_OBJECT_IMAGE1D_ARRAY, {5, 4, 1}, "image1d_array_t", "(int2)(3, 3)"},
                          {CL_MEM_OBJECT_IMAGE2D, {5, 4, 1}, "image2d_t", "(int2)(3, 3)"},
                          {CL_MEM_OBJECT_IMAGE2D_ARRAY, {5, 4, 3}, "image2d_array_t", "(int4)(3, 3, 2, 0)"},
                          {CL_MEM_OBJECT_IMAGE3D, {5, 4, 3}, "image3d_t", "(int4)(3, 3, 2, 0)"}}) {
    SCOPED_TRACE(shape.kernel_type);
    const Triple& size = shape.size;
    const Words words = counting(size[0] * size[1] * size[2]);
    const Memory target = image(describe(shape.type, size));
    check(clEnqueueWriteImage(queue(), target, CL_FALSE, kOrigin.data(), size.data(), 0, 0, words.data(), 0, nullptr,
                              nullptr));
    EXPECT_EQ(pixels(target, {1, 1, 1}, {3, size[1] - 1, size[2] - 1})[0], words.size() - 1);
    const Memory seen = zeros<cl_uint>(1);
    run(kernel("kernel void k(read_only " + shape.kernel_type + " i, global uint* v) { *v = read_imageui(i, " +
               shape.last_pixel_but_one + ").x; }"),
        {.global = {1}}, target, seen);
    EXPECT_EQ(read<cl_uint>(seen)[0], words.size() - 1);
    const Memory copy = zeros<cl_uint>(words.size());
    check(clEnqueueCopyImageToBuffer(queue(), target, copy, kOrigin.data(), size.data(), 0, 0, nullptr, nullptr));
    EXPECT_EQ(read<cl_uint>(copy), words);
  }
}

TEST_F(ImageTest, HostPitchesAreKeptWhenUsedAndDroppedWhenCopied) {
  Words host = counting(24);
  cl_image_desc description = describe(CL_MEM_OBJECT_IMAGE3D, {2, 2, 2});
  description.image_row_pitch = 3 * sizeof(cl_uint);
  description.image_slice_pitch = 12 * sizeof(cl_uint);
  const Memory copied = image(description, kWordFormat, CL_MEM_COPY_HOST_PTR, host.data());
  const Memory used = image(description, kWordFormat, CL_MEM_USE_HOST_PTR, host.data());
  EXPECT_EQ(pixels(copied, {2, 2, 2}), (Words{1, 2, 4, 5, 13, 14, 16, 17}));
  EXPECT_EQ(pixels(used, {2, 2, 2}), pixels(copied, {2, 2, 2}));
  EXPECT_EQ(info<size_t>(clGetImageInfo, copied, CL_IMAGE_ROW_PITCH), 8);
  size_t row_pitch = 0;
  size_t slice_pitch = 0;
  const Triple one{1, 1, 1};
  EXPECT_EQ(create<void*>(clEnqueueMapImage, queue(), used, CL_TRUE, CL_MAP_READ, one.data(), one.data(), &row_pitch,
                          &slice_pitch, 0, nullptr, nullptr),
            &host[16]);
  EXPECT_EQ(row_pitch, 12);
  EXPECT_EQ(slice_pitch, 48);

  description.image_slice_pitch <<= 56;
  EXPECT_EQ(error_code(clCreateImage, context(), CL_MEM_COPY_HOST_PTR, &kWordFormat, &description, host.data()),
            CL_INVALID_IMAGE_DESCRIPTOR);
}

TEST_F(ImageTest, TheLayersOfA1dArrayAreASlicePitchApart) {
  Words host = counting(12);
  cl_image_desc description = describe(CL_MEM_OBJECT_IMAGE1D_ARRAY, {2, 3, 1});
  description.image_slice_pitch = 4 * sizeof(cl_uint);
  const Memory layers = image(description, kWordFormat, CL_MEM_USE_HOST_PTR, host.data());
  Words spread(6);
  check(clEnqueueReadImage(queue(), layers, CL_TRUE, Triple{0, 1, 0}.data(), Triple{2, 2, 1}.data(), 0, 12,
                           spread.data(), 0, nullptr, nullptr));
  EXPECT_EQ(spread, (Words{5, 6, 0, 9, 10, 0}));
}

TEST_F(ImageTest, PixelsAreCopiedBetweenTypesButNotFormatsNorOntoThemselves) {
  const Memory flat = image(describe(CL_MEM_OBJECT_IMAGE2D, {3, 2, 1}));
  const Memory solid = image(describe(CL_MEM_OBJECT_IMAGE3D, {4, 4, 4}));
  const Triple region{2, 2, 1};
  const auto copy = [&](cl_mem from, cl_mem to, const Triple& target) {
    return clEnqueueCopyImage(queue(), from, to, Triple{1, 0, 0}.data(), target.data(), region.data(), 0, nullptr,
                              nullptr);
  };
  check(clEnqueueCopyBufferToImage(queue(), buffer(counting(7)), flat, 4, kOrigin.data(), Triple{3, 2, 1}.data(), 0,
                                   nullptr, nullptr));
  check(copy(flat, solid, {2, 1, 3}));
  EXPECT_EQ(pixels(solid, region, {2, 1, 3}), (Words{3, 4, 6, 7}));
  EXPECT_EQ(copy(flat, solid, {3, 0, 0}), CL_INVALID_VALUE);
  EXPECT_EQ(copy(flat, flat, kOrigin), CL_MEM_COPY_OVERLAP);
  EXPECT_EQ(copy(flat, image(describe(CL_MEM_OBJECT_IMAGE2D, region), {CL_R, CL_FLOAT}), kOrigin),
            CL_IMAGE_FORMAT_MISMATCH);
}

TEST_F(ImageTest, AnImageFromABufferSharesItsBytes) {
  const Memory words = buffer(counting(6));
  cl_image_desc description = describe(CL_MEM_OBJECT_IMAGE2D, {2, 2, 1});
  description.image_row_pitch = 12;
  description.buffer = words;
  const std::array<cl_uint, 4> nine{9};
  check(clEnqueueFillImage(queue(), image(description), nine.data(), kOrigin.data(), Triple{2, 2, 1}.data(), 0, nullptr,
                           nullptr));
  description = describe(CL_MEM_OBJECT_IMAGE1D_BUFFER, {6, 1, 1});
  description.buffer = words;
  EXPECT_EQ(pixels(image(description), {6, 1, 1}), (Words{9, 9, 3, 9, 9, 6}));
  description.image_width = 7;
  EXPECT_EQ(error_code(clCreateImage, context(), 0, &kWordFormat, &description, nullptr), CL_INVALID_IMAGE_DESCRIPTOR);
}

TEST_F(ImageTest, AFillColourIsRoundedSaturatedAndOrdered) {
  using ::testing::ElementsAre;
  EXPECT_THAT((filled<uint8_t, float>({CL_BGRA, CL_UNORM_INT8}, {2.0F, 0.5F, NAN, 0.2F})),
              ElementsAre(0, 128, 255, 51));
  EXPECT_THAT((filled<int16_t, float>({CL_RA, CL_SNORM_INT16}, {-3.0F, 0, 0, 0.25F})), ElementsAre(-32767, 8192));
  EXPECT_THAT((filled<int8_t, int>({CL_ARGB, CL_SIGNED_INT8}, {-200, 200, -5, 6})), ElementsAre(6, -128, 127, -5));
  EXPECT_THAT((filled<uint16_t, cl_uint>({CL_A, CL_UNSIGNED_INT16}, {1, 2, 3, 70'000})), ElementsAre(65535));
  EXPECT_THAT((filled<uint16_t, float>({CL_RG, CL_HALF_FLOAT}, {1.0F, -2.0F})), ElementsAre(0x3c00, 0xc000));
}

TEST_F(ImageTest, EveryListedFormatMakesAnImageAndOthersGetTheirCodes) {
  cl_uint count = 0;
  check(clGetSupportedImageFormats(context(), CL_MEM_READ_WRITE, CL_MEM_OBJECT_IMAGE2D, 0, nullptr, &count));
  std::vector<cl_image_format> formats(count);
  check(
      clGetSupportedImageFormats(context(), CL_MEM_READ_WRITE, CL_MEM_OBJECT_IMAGE2D, count, formats.data(), nullptr));
  EXPECT_EQ(count, 84);
  for (const cl_image_format& format : formats)
    create<Memory>(clCreateImage2D, context(), 0, &format, 2, 2, 0, nullptr);
  const auto code = [&](cl_image_format format, size_t width) {
    return error_code(clCreateImage2D, context(), 0, &format, width, 2, 0, nullptr);
  };
  EXPECT_EQ(code({CL_RGB, CL_UNORM_SHORT_565}, 2), CL_IMAGE_FORMAT_NOT_SUPPORTED);
  EXPECT_EQ(code({CL_BGRA, CL_FLOAT}, 2), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  EXPECT_EQ(code({1, 2}, 2), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  EXPECT_EQ(code(kWordFormat, 0), CL_INVALID_IMAGE_SIZE);
  EXPECT_EQ(code(kWordFormat, SIZE_MAX), CL_INVALID_IMAGE_SIZE);
}

TEST_F(ImageTest, OneKernelFollowsItsSamplerAndFormatFromLaunchToLaunch) {
  const Kernel sample = kernel(
      "kernel void k(read_only image2d_t i, sampler_t s, global float* v) { *v = read_imagef(i, s, (float2)(1.25f, "
      "0.5f)).x; }");
  std::array<float, 2> floats{10, 20};
  std::array<uint8_t, 2> bytes{0, 255};
  const cl_image_desc description = describe(CL_MEM_OBJECT_IMAGE2D, {2, 1, 1});
  const Memory of_floats = image(description, {CL_R, CL_FLOAT}, CL_MEM_COPY_HOST_PTR, floats.data());
  const Memory of_bytes = image(description, {CL_R, CL_UNORM_INT8}, CL_MEM_COPY_HOST_PTR, bytes.data());
  const auto sampled = [&](const Memory& source, cl_bool normalized, cl_addressing_mode addressing,
                           cl_filter_mode filter) {
    const Memory value = zeros<float>(1);
    run(sample, {.global = {1}}, source, create<Sampler>(clCreateSampler, context(), normalized, addressing, filter),
        value);
    return read<float>(value)[0];
  };
  EXPECT_EQ(sampled(of_floats, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST), 20);
  EXPECT_EQ(sampled(of_floats, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_LINEAR), 17.5F);
  EXPECT_EQ(sampled(of_floats, CL_TRUE, CL_ADDRESS_REPEAT, CL_FILTER_NEAREST), 10);
  EXPECT_EQ(sampled(of_floats, CL_TRUE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST), 0);
  EXPECT_EQ(sampled(of_bytes, CL_TRUE, CL_ADDRESS_MIRRORED_REPEAT, CL_FILTER_NEAREST), 1);
}

TEST_F(ImageTest, AnImageArgumentMustSuitItsParameter) {
  const Kernel reader = kernel("kernel void k(read_only image2d_t i) {}");
  const auto code = [&](const Memory& value) { return clSetKernelArg(reader, 0, sizeof(cl_mem), value.address()); };
  EXPECT_EQ(code(zeros<int>(1)), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(code(image(describe(CL_MEM_OBJECT_IMAGE3D, {2, 2, 2}))), CL_INVALID_ARG_VALUE);
  EXPECT_EQ(code(image(describe(CL_MEM_OBJECT_IMAGE2D, {2, 2, 1}), kWordFormat, CL_MEM_WRITE_ONLY)),
            CL_INVALID_ARG_VALUE);
}

TEST_F(ImageTest, NoValueIsNoSampler) {
  EXPECT_EQ(clSetKernelArg(kernel("kernel void k(sampler_t s) {}"), 0, sizeof(cl_sampler), nullptr),
            CL_INVALID_SAMPLER);
}

TEST_F(ImageTest, ASamplerHasTheSpecifiedDefaults) {
  const std::vector<cl_sampler_properties> properties{CL_SAMPLER_FILTER_MODE, CL_FILTER_LINEAR, 0};
  const auto sampler = create<Sampler>(clCreateSamplerWithProperties, context(), properties.data());
  EXPECT_EQ(info<cl_bool>(clGetSamplerInfo, sampler, CL_SAMPLER_NORMALIZED_COORDS), CL_TRUE);
  EXPECT_EQ(info<cl_addressing_mode>(clGetSamplerInfo, sampler, CL_SAMPLER_ADDRESSING_MODE), CL_ADDRESS_CLAMP);
  EXPECT_EQ(info<std::vector<cl_sampler_properties>>(clGetSamplerInfo, sampler, CL_SAMPLER_PROPERTIES), properties);
  EXPECT_EQ(error_code(clCreateSampler, context(), CL_TRUE, CL_FILTER_LINEAR, CL_FILTER_LINEAR), CL_INVALID_VALUE);
}

}  // namespace
}  // namespace weft::test

// An image: a memory object with a format and a shape. Pixels lie in plain rows.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>

#include "abi/image.h"
#include "runtime/core/memory.h"
#include "runtime/core/transfer.h"

namespace weft::core {

// x, y and z. As for kernels, z is the layer in both kinds of array.
using Pixels = std::array<size_t, 3>;

struct ImageType {
  cl_mem_object_type name;
  std::string_view kernel_type;
  size_t dimensions;  // Without layers.
  bool has_layers;
  size_t max_size;

  bool has_slices() const { return has_layers || dimensions == 3; }
};

// Null if `name` is not a type of image.
const ImageType* find_image_type(cl_mem_object_type name);

struct ImageLayout {
  cl_image_format format{};
  size_t pixel_bytes = 0;
  Pixels size{};
  size_t row_pitch = 0;
  size_t slice_pitch = 0;

  BoxSize box_size(const Pixels& region) const {
    return {.row_bytes = region[0] * pixel_bytes, .rows = region[1], .slices = region[2]};
  }
};

// Every Memory that is not a buffer is one of these.
class Image : public Memory {
 public:
  Image(Context& context, MemoryRequest request, const ImageLayout& layout);

  const ImageType& image_type() const { return *find_image_type(type()); }
  // Such as image2d_t.
  std::string_view kernel_type() const;
  const ImageLayout& layout() const { return layout_; }
  const abi::Image& descriptor() const { return descriptor_; }

  Box box_at(const Pixels& origin) const;

 private:
  const ImageLayout layout_;
  const abi::Image descriptor_;
};

}  // namespace weft::core

#include "runtime/core/image.h"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "runtime/base/limits.h"

namespace weft::core {
namespace {

constexpr auto kImageTypes = std::to_array<ImageType>({
    {CL_MEM_OBJECT_IMAGE1D, "image1d_t", 1, false, kMaxImage2dSize},
    {CL_MEM_OBJECT_IMAGE1D_BUFFER, "image1d_buffer_t", 1, false, kMaxImageBufferPixels},
    {CL_MEM_OBJECT_IMAGE1D_ARRAY, "image1d_array_t", 1, true, kMaxImage2dSize},
    {CL_MEM_OBJECT_IMAGE2D, "image2d_t", 2, false, kMaxImage2dSize},
    {CL_MEM_OBJECT_IMAGE2D_ARRAY, "image2d_array_t", 2, true, kMaxImage2dSize},
    {CL_MEM_OBJECT_IMAGE3D, "image3d_t", 3, false, kMaxImage3dSize},
});

}  // namespace

const ImageType* find_image_type(cl_mem_object_type name) {
  const auto* type = std::ranges::find(kImageTypes, name, &ImageType::name);
  return type == kImageTypes.end() ? nullptr : type;
}

Image::Image(Context& context, MemoryRequest request, const ImageLayout& layout)
    : Memory(context, std::move(request)),
      layout_(layout),
      descriptor_{
          .data = reinterpret_cast<uintptr_t>(data()),
          .row_pitch = layout.row_pitch,
          .slice_pitch = layout.slice_pitch,
          .width = static_cast<int>(layout.size[0]),
          .height = static_cast<int>(layout.size[1]),
          .depth = static_cast<int>(layout.size[2]),
          .format = abi::image_format(layout.format.image_channel_order, layout.format.image_channel_data_type)} {}

std::string_view Image::kernel_type() const {
  if (layout_.format.image_channel_order != CL_DEPTH) return image_type().kernel_type;
  return image_type().has_layers ? "image2d_array_depth_t" : "image2d_depth_t";
}

Box Image::box_at(const Pixels& origin) const {
  return {.data = data() + origin[2] * layout_.slice_pitch + origin[1] * layout_.row_pitch +
                  origin[0] * layout_.pixel_bytes,
          .row_pitch = layout_.row_pitch,
          .slice_pitch = layout_.slice_pitch,
          .owner = this};
}

}  // namespace weft::core

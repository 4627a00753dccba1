// Making images, and asking about them and their formats.
#include "runtime/core/image.h"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "runtime/api/answer.h"
#include "runtime/api/boxes.h"
#include "runtime/api/entry.h"
#include "runtime/api/memory_flags.h"
#include "runtime/base/arithmetic.h"
#include "runtime/base/limits.h"
#include "runtime/core/features.h"
#include "runtime/core/image_format.h"

using namespace weft;
using namespace weft::api;
using core::Image;
using core::ImageLayout;
using core::ImageType;
using core::Memory;

namespace {

core::Pixels image_size(const ImageType& type, const cl_image_desc& description) {
  const auto checked = [](size_t size, size_t limit, const char* name) {
    require(size != 0, CL_INVALID_IMAGE_DESCRIPTOR, name, " is 0");
    require(size <= limit, CL_INVALID_IMAGE_SIZE, name, " is ", size, ", and the limit is ", limit);
    return size;
  };
  core::Pixels size{checked(description.image_width, type.max_size, "image_width"), 1, 1};
  if (type.dimensions >= 2) size[1] = checked(description.image_height, type.max_size, "image_height");
  if (type.dimensions == 3) size[2] = checked(description.image_depth, type.max_size, "image_depth");
  if (type.has_layers) size[2] = checked(description.image_array_size, kMaxImageLayers, "image_array_size");
  return size;
}

size_t bytes_of(const ImageLayout& layout) { return saturating_multiply(layout.slice_pitch, layout.size[2]); }

ImageLayout with_pitches(ImageLayout layout, size_t row_pitch, size_t slice_pitch) {
  const size_t row_bytes = layout.size[0] * layout.pixel_bytes;
  layout.row_pitch = row_pitch == 0 ? row_bytes : row_pitch;
  require(layout.row_pitch >= row_bytes && layout.row_pitch % layout.pixel_bytes == 0, CL_INVALID_IMAGE_DESCRIPTOR,
          "image_row_pitch is ", row_pitch, ", and must be whole pixels and at least ", row_bytes);
  const size_t slice_bytes = saturating_multiply(layout.row_pitch, layout.size[1]);
  layout.slice_pitch = slice_pitch == 0 ? slice_bytes : slice_pitch;
  require(layout.slice_pitch >= slice_bytes && layout.slice_pitch % layout.row_pitch == 0, CL_INVALID_IMAGE_DESCRIPTOR,
          "image_slice_pitch is ", slice_pitch, ", and must be whole rows and at least ", slice_bytes);
  require(bytes_of(layout) < kAddressSpaceBytes, CL_INVALID_IMAGE_DESCRIPTOR,
          "the pitches reach beyond the address space");
  return layout;
}

cl_mem create_image_from_buffer(core::Context& context, core::MemoryRequest request, const ImageLayout& layout,
                                cl_mem buffer) {
  const bool may_share = request.type == CL_MEM_OBJECT_IMAGE1D_BUFFER ||
                         (request.type == CL_MEM_OBJECT_IMAGE2D && core::kHasImage2dFromBuffer);
  require(may_share, CL_INVALID_IMAGE_DESCRIPTOR, "an image of this type cannot be made from a buffer");
  auto& parent = object<Memory>(buffer, CL_INVALID_IMAGE_DESCRIPTOR);
  require(parent.is_buffer() && &parent.context() == &context, CL_INVALID_IMAGE_DESCRIPTOR,
          "the descriptor's memory object is not a buffer of this context");
  request.size = bytes_of(layout);
  require(request.size <= parent.size(), CL_INVALID_IMAGE_DESCRIPTOR, "the image takes ", request.size,
          " bytes, and its buffer has ", parent.size());
  require(reinterpret_cast<uintptr_t>(parent.data()) % layout.pixel_bytes == 0, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
          "the buffer's host memory is not aligned to a pixel");
  request.parent = &parent;
  return create<Image>(context, std::move(request), layout);
}

// The same pixels under another name: as linear or sRGB, or as red or depth.
cl_mem create_view(core::Context& context, core::MemoryRequest request, ImageLayout layout, size_t row_pitch,
                   Image& parent) {
  const ImageLayout& original = parent.layout();
  require(request.type == CL_MEM_OBJECT_IMAGE2D && parent.type() == request.type && &parent.context() == &context,
          CL_INVALID_IMAGE_DESCRIPTOR,
          "only a 2D image can be made from an image, and only from a 2D one of its context");
  require(layout.size == original.size && (row_pitch == 0 || row_pitch == original.row_pitch),
          CL_INVALID_IMAGE_DESCRIPTOR, "the size or the row pitch is not that of the descriptor's image");
  require(layout.format.image_channel_data_type == original.format.image_channel_data_type &&
              core::plain_order(layout.format.image_channel_order) ==
                  core::plain_order(original.format.image_channel_order),
          CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "the format does not have the layout of the descriptor's image");
  layout = with_pitches(layout, original.row_pitch, 0);
  request.size = parent.size();
  request.parent = &parent;
  return create<Image>(context, std::move(request), layout);
}

cl_mem create_image(cl_context context, const cl_mem_properties* properties, cl_mem_flags flags,
                    const cl_image_format* format, const cl_image_desc* description, void* host_pointer) {
  auto& owner = object<core::Context>(context);
  require(core::kHasImages, CL_INVALID_OPERATION, "the device has no images");
  core::MemoryRequest request = request_storage(properties, flags, host_pointer);
  require(!request.has_device_address, CL_INVALID_PROPERTY, "only a buffer can have a device address");
  require(format != nullptr, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "image_format is null");
  const size_t pixel_bytes = core::pixel_bytes(*format);
  require(description != nullptr, CL_INVALID_IMAGE_DESCRIPTOR, "image_desc is null");
  const ImageType* type = core::find_image_type(description->image_type);
  require(type != nullptr, CL_INVALID_IMAGE_DESCRIPTOR, description->image_type, " is not a type of image");
  require(description->num_mip_levels == 0 && description->num_samples == 0, CL_INVALID_IMAGE_DESCRIPTOR,
          "num_mip_levels and num_samples must be 0");
  require(core::suits(format->image_channel_order, type->name), CL_IMAGE_FORMAT_NOT_SUPPORTED,
          "only 2D images and their arrays hold depth");
  request.type = type->name;

  const ImageLayout shape{.format = *format, .pixel_bytes = pixel_bytes, .size = image_size(*type, *description)};
  const size_t row_pitch = description->image_row_pitch;
  const size_t slice_pitch = type->has_slices() ? description->image_slice_pitch : 0;
  const ImageLayout given = with_pitches(shape, row_pitch, slice_pitch);
  if (description->buffer != nullptr || type->name == CL_MEM_OBJECT_IMAGE1D_BUFFER) {
    auto& parent = object<Memory>(description->buffer, CL_INVALID_IMAGE_DESCRIPTOR);
    request.flags = inherit_flags(parent, flags);
    if (parent.is_image()) return create_view(owner, std::move(request), shape, row_pitch, static_cast<Image&>(parent));
    return create_image_from_buffer(owner, std::move(request), given, description->buffer);
  }
  require(host_pointer != nullptr || (row_pitch == 0 && slice_pitch == 0), CL_INVALID_IMAGE_DESCRIPTOR,
          "the pitches must be 0 when there is no host_ptr");

  const ImageLayout layout = (flags & CL_MEM_USE_HOST_PTR) != 0 ? given : with_pitches(shape, 0, 0);
  request.size = bytes_of(layout);
  const size_t limit = max_allocation_bytes(owner);
  require(request.size <= limit, CL_MEM_OBJECT_ALLOCATION_FAILURE, "the image takes ", request.size,
          " bytes, and the limit is ", limit);
  const auto image = std::make_shared<Image>(owner, std::move(request), layout);
  if (image->has(CL_MEM_COPY_HOST_PTR)) {
    const core::Box from = host_box(host_pointer, {.row = given.row_pitch, .slice = given.slice_pitch});
    core::copy_initial_contents(from, image->box_at({}), layout.box_size(layout.size));
  }
  return image->retain();
}

// OpenCL 1.1 had no descriptor, and one code for every fault in what became one.
cl_mem create_image_without_descriptor(cl_context context, cl_mem_flags flags, const cl_image_format* format,
                                       const cl_image_desc& description, void* host_pointer) {
  try {
    return create_image(context, nullptr, flags, format, &description, host_pointer);
  } catch (const Error& error) {
    if (error.code() != CL_INVALID_IMAGE_DESCRIPTOR) throw;
    fail(CL_INVALID_IMAGE_SIZE, error.what());
  }
}

void answer_image(const Image& image, cl_image_info name, const Answer& answer) {
  const ImageLayout& layout = image.layout();
  const ImageType& type = image.image_type();
  switch (name) {
    case CL_IMAGE_FORMAT:
      return answer.value<cl_image_format>(layout.format);
    case CL_IMAGE_ELEMENT_SIZE:
      return answer.value<size_t>(layout.pixel_bytes);
    case CL_IMAGE_ROW_PITCH:
      return answer.value<size_t>(layout.row_pitch);
    case CL_IMAGE_SLICE_PITCH:
      return answer.value<size_t>(type.has_slices() ? layout.slice_pitch : 0);
    case CL_IMAGE_WIDTH:
      return answer.value<size_t>(layout.size[0]);
    case CL_IMAGE_HEIGHT:
      return answer.value<size_t>(type.dimensions >= 2 ? layout.size[1] : 0);
    case CL_IMAGE_DEPTH:
      return answer.value<size_t>(type.dimensions == 3 ? layout.size[2] : 0);
    case CL_IMAGE_ARRAY_SIZE:
      return answer.value<size_t>(type.has_layers ? layout.size[2] : 0);
    case CL_IMAGE_BUFFER:
      return answer.value<cl_mem>(image.parent() == nullptr ? nullptr : image.parent()->handle());
    case CL_IMAGE_NUM_MIP_LEVELS:
    case CL_IMAGE_NUM_SAMPLES:
      return answer.value<cl_uint>(0);
    default:
      Answer::unknown(name);
  }
}

bool kernels_can_use(cl_mem_object_type type, cl_mem_flags flags) {
  const bool reads_and_writes = (flags & CL_MEM_KERNEL_READ_AND_WRITE) != 0;
  const bool writes = reads_and_writes || (flags & CL_MEM_WRITE_ONLY) != 0;
  if (reads_and_writes && !core::kHasReadWriteImages) return false;
  if (writes && type == CL_MEM_OBJECT_IMAGE3D) return core::kHas3dImageWrites;
  return core::kHasImages;
}

}  // namespace

cl_mem clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format* format,
                     const cl_image_desc* description, void* host_pointer, cl_int* error) {
  return guarded(context, error,
                 [&] { return create_image(context, nullptr, flags, format, description, host_pointer); });
}

cl_mem clCreateImageWithProperties(cl_context context, const cl_mem_properties* properties, cl_mem_flags flags,
                                   const cl_image_format* format, const cl_image_desc* description, void* host_pointer,
                                   cl_int* error) {
  return guarded(context, error,
                 [&] { return create_image(context, properties, flags, format, description, host_pointer); });
}

cl_mem clCreateImage2D(cl_context context, cl_mem_flags flags, const cl_image_format* format, size_t width,
                       size_t height, size_t row_pitch, void* host_pointer, cl_int* error) {
  return guarded(context, error, [&] {
    cl_image_desc description{};
    description.image_type = CL_MEM_OBJECT_IMAGE2D;
    description.image_width = width;
    description.image_height = height;
    description.image_row_pitch = row_pitch;
    return create_image_without_descriptor(context, flags, format, description, host_pointer);
  });
}

cl_mem clCreateImage3D(cl_context context, cl_mem_flags flags, const cl_image_format* format, size_t width,
                       size_t height, size_t depth, size_t row_pitch, size_t slice_pitch, void* host_pointer,
                       cl_int* error) {
  return guarded(context, error, [&] {
    object<core::Context>(context);
    require(depth > 1, CL_INVALID_IMAGE_SIZE, "image_depth must be more than 1");
    cl_image_desc description{};
    description.image_type = CL_MEM_OBJECT_IMAGE3D;
    description.image_width = width;
    description.image_height = height;
    description.image_depth = depth;
    description.image_row_pitch = row_pitch;
    description.image_slice_pitch = slice_pitch;
    return create_image_without_descriptor(context, flags, format, description, host_pointer);
  });
}

cl_int clGetImageInfo(cl_mem image, cl_image_info name, size_t room, void* place, size_t* size) {
  return guarded(image, [&] {
    const auto& memory = object<Memory>(image);
    require(memory.is_image(), CL_INVALID_MEM_OBJECT, "a buffer or a pipe was given where an image belongs");
    answer_image(static_cast<const Image&>(memory), name, {room, place, size});
  });
}

cl_int clGetSupportedImageFormats(cl_context context, cl_mem_flags flags, cl_mem_object_type type, cl_uint room,
                                  cl_image_format* formats, cl_uint* count) {
  return guarded(context, [&] {
    object<core::Context>(context);
    check_memory_flags(flags & ~cl_mem_flags{CL_MEM_KERNEL_READ_AND_WRITE});
    require(core::find_image_type(type) != nullptr, CL_INVALID_VALUE, type, " is not a type of image");
    require(formats == nullptr || room != 0, CL_INVALID_VALUE, "num_entries is 0, but a list is given");
    std::vector<cl_image_format> supported;
    if (kernels_can_use(type, flags)) supported = core::supported_image_formats(type);
    if (formats != nullptr) std::copy_n(supported.begin(), std::min<size_t>(room, supported.size()), formats);
    store(count, static_cast<cl_uint>(supported.size()));
  });
}

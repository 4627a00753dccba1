// Reading, writing, copying, filling and mapping images.
#include <utility>

#include "runtime/api/boxes.h"
#include "runtime/api/entry.h"
#include "runtime/api/recorder.h"
#include "runtime/api/submission.h"
#include "runtime/base/arithmetic.h"
#include "runtime/core/image_format.h"

using namespace weft;
using namespace weft::api;
using core::Box;
using core::Image;

namespace {

// A part of an image, with its rows and slices as the API counts them: the layers of a 1D array are rows.
struct Part {
  Part(const Image& image, const size_t* origin, const size_t* region) {
    require(origin != nullptr && region != nullptr, CL_INVALID_VALUE, "origin or region is null");
    const bool layers_are_rows = image.type() == CL_MEM_OBJECT_IMAGE1D_ARRAY;
    core::Pixels limit = image.layout().size;
    core::Pixels start{origin[0], origin[1], origin[2]};
    if (layers_are_rows) std::swap(limit[1], limit[2]);
    for (size_t axis = 0; axis < limit.size(); ++axis) {
      require(region[axis] != 0, CL_INVALID_VALUE, "region[", axis, "] is 0");
      require(saturating_add(origin[axis], region[axis]) <= limit[axis], CL_INVALID_VALUE, "in dimension ", axis, ", ",
              region[axis], " pixels from ", origin[axis], " on do not fit in the image's ", limit[axis]);
    }
    if (layers_are_rows) std::swap(start[1], start[2]);
    size = image.layout().box_size({region[0], region[1], region[2]});
    box = image.box_at(start);
    if (layers_are_rows) box.row_pitch = box.slice_pitch;
  }

  Box box;
  BoxSize size;
};

Box host_pixels(const Image& image, const void* pointer, Pitches pitches, const BoxSize& size) {
  if (image.type() == CL_MEM_OBJECT_IMAGE1D_ARRAY) {
    const Pitches of_one_layer = resolve_pitches(pitches, {.row_bytes = size.row_bytes});
    pitches = {.row = of_one_layer.slice};
  }
  // The specification wants 0 here, but applications pass the size of the whole picture.
  if (!image.image_type().has_slices()) pitches.slice = 0;
  return host_box(pointer, resolve_pitches(pitches, size));
}

void copy_image(Submission& submission, cl_mem source, cl_mem target, const size_t* source_origin,
                const size_t* target_origin, const size_t* region) {
  const Image& from_image = submission.image(source);
  const Image& to_image = submission.image(target);
  require(from_image.descriptor().format == to_image.descriptor().format, CL_IMAGE_FORMAT_MISMATCH,
          "the images have different formats");
  const Part from(from_image, source_origin, region);
  const Part to(to_image, target_origin, region);
  submission.enqueue_copy(CL_COMMAND_COPY_IMAGE, from.box, to.box, from.size);
}

void copy_image_to_buffer(Submission& submission, cl_mem image, cl_mem buffer, const size_t* origin,
                          const size_t* region, size_t offset) {
  const Image& source = submission.image(image);
  const core::Memory& target = submission.buffer(buffer);
  require(source.type() != CL_MEM_OBJECT_IMAGE1D_BUFFER || source.parent() != &target, CL_INVALID_MEM_OBJECT,
          "the image was made from this buffer");
  const Part from(source, origin, region);
  submission.enqueue_copy(CL_COMMAND_COPY_IMAGE_TO_BUFFER, from.box, packed_box(target, offset, from.size), from.size);
}

void copy_buffer_to_image(Submission& submission, cl_mem buffer, cl_mem image, size_t offset, const size_t* origin,
                          const size_t* region) {
  const core::Memory& source = submission.buffer(buffer);
  const Image& target = submission.image(image);
  require(target.type() != CL_MEM_OBJECT_IMAGE1D_BUFFER || target.parent() != &source, CL_INVALID_MEM_OBJECT,
          "the image was made from this buffer");
  const Part to(target, origin, region);
  submission.enqueue_copy(CL_COMMAND_COPY_BUFFER_TO_IMAGE, packed_box(source, offset, to.size), to.box, to.size);
}

void fill_image(Submission& submission, cl_mem image, const void* color, const size_t* origin, const size_t* region) {
  const Image& target = submission.image(image);
  require(color != nullptr, CL_INVALID_VALUE, "fill_color is null");
  const Part to(target, origin, region);
  const std::vector<std::byte> pixel = core::encode_pixel(target.layout().format, color);
  submission.enqueue(CL_COMMAND_FILL_IMAGE,
                     std::make_unique<core::Fill>(submission.device().team(), to.box, to.size, pixel));
}

}  // namespace

cl_int clEnqueueReadImage(cl_command_queue queue, cl_mem image, cl_bool blocking, const size_t* origin,
                          const size_t* region, size_t row_pitch, size_t slice_pitch, void* pointer, cl_uint wait_count,
                          const cl_event* waits, cl_event* event) {
  return guarded(queue, [&] {
    Submission submission(queue, wait_count, waits, event);
    const Image& source = submission.image(image);
    const Part from(source, origin, region);
    const Box to = host_pixels(source, pointer, {.row = row_pitch, .slice = slice_pitch}, from.size);
    require_host_reads(source);
    submission.enqueue_copy(CL_COMMAND_READ_IMAGE, from.box, to, from.size, blocking);
  });
}

cl_int clEnqueueWriteImage(cl_command_queue queue, cl_mem image, cl_bool blocking, const size_t* origin,
                           const size_t* region, size_t row_pitch, size_t slice_pitch, const void* pointer,
                           cl_uint wait_count, const cl_event* waits, cl_event* event) {
  return guarded(queue, [&] {
    Submission submission(queue, wait_count, waits, event);
    const Image& target = submission.image(image);
    const Part to(target, origin, region);
    const Box from = host_pixels(target, pointer, {.row = row_pitch, .slice = slice_pitch}, to.size);
    require_host_writes(target);
    submission.enqueue_copy(CL_COMMAND_WRITE_IMAGE, from, to.box, to.size, blocking);
  });
}

cl_int clEnqueueCopyImage(cl_command_queue queue, cl_mem source, cl_mem target, const size_t* source_origin,
                          const size_t* target_origin, const size_t* region, cl_uint wait_count, const cl_event* waits,
                          cl_event* event) {
  return guarded(queue, [&] {
    Submission submission(queue, wait_count, waits, event);
    copy_image(submission, source, target, source_origin, target_origin, region);
  });
}

cl_int khr::clCommandCopyImageKHR(CommandBuffer commands, cl_command_queue queue, const cl_properties* properties,
                                  cl_mem source, cl_mem target, const size_t* source_origin,
                                  const size_t* target_origin, const size_t* region, cl_uint wait_count,
                                  const SyncPoint* waits, SyncPoint* point, MutableCommand* command) {
  return guarded(commands, [&] {
    Recorder recorder(commands, queue, properties, wait_count, waits, point, command);
    copy_image(recorder, source, target, source_origin, target_origin, region);
  });
}

cl_int clEnqueueCopyImageToBuffer(cl_command_queue queue, cl_mem image, cl_mem buffer, const size_t* origin,
                                  const size_t* region, size_t offset, cl_uint wait_count, const cl_event* waits,
                                  cl_event* event) {
  return guarded(queue, [&] {
    Submission submission(queue, wait_count, waits, event);
    copy_image_to_buffer(submission, image, buffer, origin, region, offset);
  });
}

cl_int khr::clCommandCopyImageToBufferKHR(CommandBuffer commands, cl_command_queue queue,
                                          const cl_properties* properties, cl_mem image, cl_mem buffer,
                                          const size_t* origin, const size_t* region, size_t offset, cl_uint wait_count,
                                          const SyncPoint* waits, SyncPoint* point, MutableCommand* command) {
  return guarded(commands, [&] {
    Recorder recorder(commands, queue, properties, wait_count, waits, point, command);
    copy_image_to_buffer(recorder, image, buffer, origin, region, offset);
  });
}

cl_int clEnqueueCopyBufferToImage(cl_command_queue queue, cl_mem buffer, cl_mem image, size_t offset,
                                  const size_t* origin, const size_t* region, cl_uint wait_count, const cl_event* waits,
                                  cl_event* event) {
  return guarded(queue, [&] {
    Submission submission(queue, wait_count, waits, event);
    copy_buffer_to_image(submission, buffer, image, offset, origin, region);
  });
}

cl_int khr::clCommandCopyBufferToImageKHR(CommandBuffer commands, cl_command_queue queue,
                                          const cl_properties* properties, cl_mem buffer, cl_mem image, size_t offset,
                                          const size_t* origin, const size_t* region, cl_uint wait_count,
                                          const SyncPoint* waits, SyncPoint* point, MutableCommand* command) {
  return guarded(commands, [&] {
    Recorder recorder(commands, queue, properties, wait_count, waits, point, command);
    copy_buffer_to_image(recorder, buffer, image, offset, origin, region);
  });
}

cl_int clEnqueueFillImage(cl_command_queue queue, cl_mem image, const void* color, const size_t* origin,
                          const size_t* region, cl_uint wait_count, const cl_event* waits, cl_event* event) {
  return guarded(queue, [&] {
    Submission submission(queue, wait_count, waits, event);
    fill_image(submission, image, color, origin, region);
  });
}

cl_int khr::clCommandFillImageKHR(CommandBuffer commands, cl_command_queue queue, const cl_properties* properties,
                                  cl_mem image, const void* color, const size_t* origin, const size_t* region,
                                  cl_uint wait_count, const SyncPoint* waits, SyncPoint* point,
                                  MutableCommand* command) {
  return guarded(commands, [&] {
    Recorder recorder(commands, queue, properties, wait_count, waits, point, command);
    fill_image(recorder, image, color, origin, region);
  });
}

void* clEnqueueMapImage(cl_command_queue queue, cl_mem image, cl_bool blocking, cl_map_flags flags,
                        const size_t* origin, const size_t* region, size_t* row_pitch, size_t* slice_pitch,
                        cl_uint wait_count, const cl_event* waits, cl_event* event, cl_int* error) {
  return guarded(queue, error, [&] {
    Submission submission(queue, wait_count, waits, event);
    Image& mapped = submission.image(image);
    const Part part(mapped, origin, region);
    const bool has_slices = mapped.image_type().has_slices();
    require(row_pitch != nullptr, CL_INVALID_VALUE, "image_row_pitch is null");
    require(slice_pitch != nullptr || !has_slices, CL_INVALID_VALUE, "image_slice_pitch is null");
    *row_pitch = mapped.layout().row_pitch;
    store(slice_pitch, has_slices ? mapped.layout().slice_pitch : 0);
    return submission.enqueue_map(CL_COMMAND_MAP_IMAGE, mapped, flags, part.box.data, blocking);
  });
}

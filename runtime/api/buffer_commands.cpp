// Reading, writing, copying, filling and mapping buffers.
#include "runtime/api/boxes.h"
#include "runtime/api/entry.h"
#include "runtime/api/recorder.h"
#include "runtime/api/submission.h"
#include "runtime/base/arithmetic.h"
#include "runtime/base/limits.h"

using namespace weft;
using namespace weft::api;
using core::Box;
using core::Memory;

namespace {

BoxSize rectangle_size(const size_t* region) {
  require(region != nullptr, CL_INVALID_VALUE, "region is null");
  require(region[0] != 0 && region[1] != 0 && region[2] != 0, CL_INVALID_VALUE, "the region has a size of 0");
  return {.row_bytes = region[0], .rows = region[1], .slices = region[2]};
}

// One side of a rectangular transfer.
struct Rectangle {
  Rectangle(const size_t* origin, Pitches given, const BoxSize& size) : pitches(resolve_pitches(given, size)) {
    require(origin != nullptr, CL_INVALID_VALUE, "an origin is null");
    offset = saturating_add(origin[0], saturating_multiply(origin[1], pitches.row));
    offset = saturating_add(offset, saturating_multiply(origin[2], pitches.slice));
    end = saturating_add(offset, span_bytes(size, pitches.row, pitches.slice));
    require(end < kAddressSpaceBytes, CL_INVALID_VALUE, "the region reaches beyond the address space");
    require(pitches.slice % pitches.row == 0, CL_INVALID_VALUE, "the slice pitch ", pitches.slice,
            " is not a multiple of the row pitch ", pitches.row);
  }

  Box in(const Memory& buffer) const {
    require(end <= buffer.size(), CL_INVALID_VALUE, "the region ends at byte ", end, " of a buffer of ", buffer.size());
    return {.data = buffer.data() + offset, .row_pitch = pitches.row, .slice_pitch = pitches.slice, .owner = &buffer};
  }

  Box in_host(const void* pointer) const {
    Box box = host_box(pointer, pitches);
    box.data += offset;
    return box;
  }

  Pitches pitches;
  size_t offset = 0;
  size_t end = 0;
};

void copy_buffer(Submission& submission, cl_mem source, cl_mem target, size_t source_offset, size_t target_offset,
                 size_t bytes) {
  const Memory& from = submission.buffer(source);
  const Memory& to = submission.buffer(target);
  const BoxSize size{.row_bytes = bytes};
  submission.enqueue_copy(CL_COMMAND_COPY_BUFFER, packed_box(from, source_offset, size),
                          packed_box(to, target_offset, size), size);
}

void copy_rectangle(Submission& submission, cl_mem source, cl_mem target, const size_t* source_origin,
                    const size_t* target_origin, const size_t* region, size_t source_row_pitch,
                    size_t source_slice_pitch, size_t target_row_pitch, size_t target_slice_pitch) {
  const Memory& from_buffer = submission.buffer(source);
  const Memory& to_buffer = submission.buffer(target);
  const BoxSize size = rectangle_size(region);
  const Rectangle from(source_origin, {.row = source_row_pitch, .slice = source_slice_pitch}, size);
  const Rectangle to(target_origin, {.row = target_row_pitch, .slice = target_slice_pitch}, size);
  require(source != target || from.pitches.row == to.pitches.row || from.pitches.slice == to.pitches.slice,
          CL_INVALID_VALUE, "within one buffer, the row pitches or the slice pitches must be equal");
  submission.enqueue_copy(CL_COMMAND_COPY_BUFFER_RECT, from.in(from_buffer), to.in(to_buffer), size);
}

void fill_buffer(Submission& submission, cl_mem buffer, const void* pattern, size_t pattern_bytes, size_t offset,
                 size_t bytes) {
  const Memory& target = submission.buffer(buffer);
  const auto checked = fill_pattern(pattern, pattern_bytes, offset, bytes);
  const BoxSize size{.row_bytes = bytes};
  submission.enqueue(
      CL_COMMAND_FILL_BUFFER,
      std::make_unique<core::Fill>(submission.device().team(), packed_box(target, offset, size), size, checked));
}

}  // namespace

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t bytes,
                           void* pointer, cl_uint wait_count, const cl_event* waits, cl_event* event) {
  return guarded(queue, [&] {
    Submission submission(queue, wait_count, waits, event);
    const Memory& source = submission.buffer(buffer);
    const BoxSize size{.row_bytes = bytes};
    require_host_reads(source);
    submission.enqueue_copy(CL_COMMAND_READ_BUFFER, packed_box(source, offset, size), host_box(pointer), size,
                            blocking);
  });
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t bytes,
                            const void* pointer, cl_uint wait_count, const cl_event* waits, cl_event* event) {
  return guarded(queue, [&] {
    Submission submission(queue, wait_count, waits, event);
    const Memory& target = submission.buffer(buffer);
    const BoxSize size{.row_bytes = bytes};
    require_host_writes(target);
    submission.enqueue_copy(CL_COMMAND_WRITE_BUFFER, host_box(pointer), packed_box(target, offset, size), size,
                            blocking);
  });
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem source, cl_mem target, size_t source_offset,
                           size_t target_offset, size_t bytes, cl_uint wait_count, const cl_event* waits,
                           cl_event* event) {
  return guarded(queue, [&] {
    Submission submission(queue, wait_count, waits, event);
    copy_buffer(submission, source, target, source_offset, target_offset, bytes);
  });
}

cl_int khr::clCommandCopyBufferKHR(CommandBuffer commands, cl_command_queue queue, const cl_properties* properties,
                                   cl_mem source, cl_mem target, size_t source_offset, size_t target_offset,
                                   size_t bytes, cl_uint wait_count, const SyncPoint* waits, SyncPoint* point,
                                   MutableCommand* command) {
  return guarded(commands, [&] {
    Recorder recorder(commands, queue, properties, wait_count, waits, point, command);
    copy_buffer(recorder, source, target, source_offset, target_offset, bytes);
  });
}

cl_int clEnqueueReadBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking, const size_t* buffer_origin,
                               const size_t* host_origin, const size_t* region, size_t buffer_row_pitch,
                               size_t buffer_slice_pitch, size_t host_row_pitch, size_t host_slice_pitch, void* pointer,
                               cl_uint wait_count, const cl_event* waits, cl_event* event) {
  return guarded(queue, [&] {
    Submission submission(queue, wait_count, waits, event);
    const Memory& source = submission.buffer(buffer);
    const BoxSize size = rectangle_size(region);
    const Rectangle from(buffer_origin, {.row = buffer_row_pitch, .slice = buffer_slice_pitch}, size);
    const Rectangle to(host_origin, {.row = host_row_pitch, .slice = host_slice_pitch}, size);
    require_host_reads(source);
    submission.enqueue_copy(CL_COMMAND_READ_BUFFER_RECT, from.in(source), to.in_host(pointer), size, blocking);
  });
}

cl_int clEnqueueWriteBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking, const size_t* buffer_origin,
                                const size_t* host_origin, const size_t* region, size_t buffer_row_pitch,
                                size_t buffer_slice_pitch, size_t host_row_pitch, size_t host_slice_pitch,
                                const void* pointer, cl_uint wait_count, const cl_event* waits, cl_event* event) {
  return guarded(queue, [&] {
    Submission submission(queue, wait_count, waits, event);
    const Memory& target = submission.buffer(buffer);
    const BoxSize size = rectangle_size(region);
    const Rectangle from(host_origin, {.row = host_row_pitch, .slice = host_slice_pitch}, size);
    const Rectangle to(buffer_origin, {.row = buffer_row_pitch, .slice = buffer_slice_pitch}, size);
    require_host_writes(target);
    submission.enqueue_copy(CL_COMMAND_WRITE_BUFFER_RECT, from.in_host(pointer), to.in(target), size, blocking);
  });
}

cl_int clEnqueueCopyBufferRect(cl_command_queue queue, cl_mem source, cl_mem target, const size_t* source_origin,
                               const size_t* target_origin, const size_t* region, size_t source_row_pitch,
                               size_t source_slice_pitch, size_t target_row_pitch, size_t target_slice_pitch,
                               cl_uint wait_count, const cl_event* waits, cl_event* event) {
  return guarded(queue, [&] {
    Submission submission(queue, wait_count, waits, event);
    copy_rectangle(submission, source, target, source_origin, target_origin, region, source_row_pitch,
                   source_slice_pitch, target_row_pitch, target_slice_pitch);
  });
}

cl_int khr::clCommandCopyBufferRectKHR(CommandBuffer commands, cl_command_queue queue, const cl_properties* properties,
                                       cl_mem source, cl_mem target, const size_t* source_origin,
                                       const size_t* target_origin, const size_t* region, size_t source_row_pitch,
                                       size_t source_slice_pitch, size_t target_row_pitch, size_t target_slice_pitch,
                                       cl_uint wait_count, const SyncPoint* waits, SyncPoint* point,
                                       MutableCommand* command) {
  return guarded(commands, [&] {
    Recorder recorder(commands, queue, properties, wait_count, waits, point, command);
    copy_rectangle(recorder, source, target, source_origin, target_origin, region, source_row_pitch, source_slice_pitch,
                   target_row_pitch, target_slice_pitch);
  });
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void* pattern, size_t pattern_bytes,
                           size_t offset, size_t bytes, cl_uint wait_count, const cl_event* waits, cl_event* event) {
  return guarded(queue, [&] {
    Submission submission(queue, wait_count, waits, event);
    fill_buffer(submission, buffer, pattern, pattern_bytes, offset, bytes);
  });
}

cl_int khr::clCommandFillBufferKHR(CommandBuffer commands, cl_command_queue queue, const cl_properties* properties,
                                   cl_mem buffer, const void* pattern, size_t pattern_bytes, size_t offset,
                                   size_t bytes, cl_uint wait_count, const SyncPoint* waits, SyncPoint* point,
                                   MutableCommand* command) {
  return guarded(commands, [&] {
    Recorder recorder(commands, queue, properties, wait_count, waits, point, command);
    fill_buffer(recorder, buffer, pattern, pattern_bytes, offset, bytes);
  });
}

void* clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags, size_t offset,
                         size_t bytes, cl_uint wait_count, const cl_event* waits, cl_event* event, cl_int* error) {
  return guarded(queue, error, [&] {
    Submission submission(queue, wait_count, waits, event);
    Memory& mapped = submission.buffer(buffer);
    require(bytes != 0, CL_INVALID_VALUE, "the size is 0");
    const Box box = packed_box(mapped, offset, {.row_bytes = bytes});
    return submission.enqueue_map(CL_COMMAND_MAP_BUFFER, mapped, flags, box.data, blocking);
  });
}

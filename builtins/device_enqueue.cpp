// Device-side enqueue: ranges, and the calls that go on to the launch's abi::DeviceCalls.
#include "abi/device_calls.h"
#include "builtins/primitives.h"

namespace weft::builtins {

using abi::BlockQuery;
using abi::NdRange;
using primitive::launch;

namespace host {

[[gnu::const]] void* default_queue(void* launch) asm("__weft_device_default_queue");
int enqueue(void* launch, const abi::EnqueueRequest* request) asm("__weft_device_enqueue");
uint query(void* launch, BlockQuery query, ulong block, const NdRange* range) asm("__weft_device_query");
void* create_user_event(void* launch) asm("__weft_device_create_user_event");
bool is_valid_event(void* launch, void* event) asm("__weft_device_is_valid_event");
void retain_event(void* launch, void* event) asm("__weft_device_retain_event");
void release_event(void* launch, void* event) asm("__weft_device_release_event");
void set_event_status(void* launch, void* event, int status) asm("__weft_device_set_event_status");
void capture_times(void* launch, void* event, void* times) asm("__weft_device_capture_times");

}  // namespace host

namespace {

// An index, in the place where Clang put the block's kernel.
using Block = WEFT_GENERIC void*;

template <uint kDimensions>
NdRange make_range(const ulong* offset, const ulong* global_size, const ulong* local_size) {
  NdRange range{.dimensions = kDimensions, .offset = {}, .global_size = {}, .local_size = {}};
  for (uint axis = 0; axis < kDimensions; ++axis) {
    range.offset[axis] = offset == nullptr ? 0 : offset[axis];
    range.global_size[axis] = global_size[axis];
    range.local_size[axis] = local_size == nullptr ? 0 : local_size[axis];
  }
  return range;
}

// No child starts before its parent's groups have ended, which satisfies every flag.
int enqueue(void* queue, const NdRange* range, uint wait_count, const ulong* waits, ulong* event, Block block,
            const void* literal, const ulong* local_sizes) {
  const abi::EnqueueRequest request{as<ulong>(queue), wait_count, waits,      event, range,
                                    as<ulong>(block), literal,    local_sizes};
  return host::enqueue(launch(), &request);
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): OpenCL C and Clang name these.
NdRange ndrange_1D(ulong size) { return make_range<1>(nullptr, &size, nullptr); }
NdRange ndrange_1D(ulong size, ulong group) { return make_range<1>(nullptr, &size, &group); }
NdRange ndrange_1D(ulong offset, ulong size, ulong group) { return make_range<1>(&offset, &size, &group); }
NdRange ndrange_2D(const ulong* size) { return make_range<2>(nullptr, size, nullptr); }
NdRange ndrange_2D(const ulong* size, const ulong* group) { return make_range<2>(nullptr, size, group); }
NdRange ndrange_2D(const ulong* offset, const ulong* size, const ulong* group) {
  return make_range<2>(offset, size, group);
}
NdRange ndrange_3D(const ulong* size) { return make_range<3>(nullptr, size, nullptr); }
NdRange ndrange_3D(const ulong* size, const ulong* group) { return make_range<3>(nullptr, size, group); }
NdRange ndrange_3D(const ulong* offset, const ulong* size, const ulong* group) {
  return make_range<3>(offset, size, group);
}

extern "C" {

int __enqueue_kernel_basic(void* queue, int /*flags*/, const NdRange* range, Block block, const void* literal) {
  return enqueue(queue, range, 0, nullptr, nullptr, block, literal, nullptr);
}
int __enqueue_kernel_varargs(void* queue, int /*flags*/, const NdRange* range, Block block, const void* literal,
                             uint /*local_count*/, const ulong* local_sizes) {
  return enqueue(queue, range, 0, nullptr, nullptr, block, literal, local_sizes);
}
int __enqueue_kernel_basic_events(void* queue, int /*flags*/, const NdRange* range, uint wait_count, const ulong* waits,
                                  ulong* event, Block block, const void* literal) {
  return enqueue(queue, range, wait_count, waits, event, block, literal, nullptr);
}
int __enqueue_kernel_events_varargs(void* queue, int /*flags*/, const NdRange* range, uint wait_count,
                                    const ulong* waits, ulong* event, Block block, const void* literal,
                                    uint /*local_count*/, const ulong* local_sizes) {
  return enqueue(queue, range, wait_count, waits, event, block, literal, local_sizes);
}

uint __get_kernel_work_group_size_impl(Block block, const void* /*literal*/) {
  return host::query(launch(), BlockQuery::group_size, as<ulong>(block), nullptr);
}
uint __get_kernel_preferred_work_group_size_multiple_impl(Block block, const void* /*literal*/) {
  return host::query(launch(), BlockQuery::group_size_multiple, as<ulong>(block), nullptr);
}
uint __get_kernel_sub_group_count_for_ndrange_impl(const NdRange* range, Block block, const void* /*literal*/) {
  return host::query(launch(), BlockQuery::sub_group_count, as<ulong>(block), range);
}
uint __get_kernel_max_sub_group_size_for_ndrange_impl(const NdRange* /*range*/, Block block, const void* /*literal*/) {
  return host::query(launch(), BlockQuery::sub_group_size, as<ulong>(block), nullptr);
}
}

// CLK_NULL_EVENT: see compiler/frontend/opaque_values.h.
void* __weft_null_event() { return nullptr; }
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

int enqueue_marker(void* queue, uint wait_count, void** waits, void** event) {
  return enqueue(queue, nullptr, wait_count, reinterpret_cast<ulong*>(waits), reinterpret_cast<ulong*>(event), nullptr,
                 nullptr, nullptr);
}

void* get_default_queue() { return host::default_queue(launch()); }
void* create_user_event() { return host::create_user_event(launch()); }
bool is_valid_event(void* event) { return host::is_valid_event(launch(), event); }
void retain_event(void* event) { host::retain_event(launch(), event); }
void release_event(void* event) { host::release_event(launch(), event); }
void set_user_event_status(void* event, int status) { host::set_event_status(launch(), event, status); }
// There is only one thing to ask for.
void capture_event_profiling_info(void* event, int /*name*/, void* times) {
  host::capture_times(launch(), event, times);
}

}  // namespace weft::builtins

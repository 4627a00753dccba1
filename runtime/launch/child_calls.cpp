#include "runtime/launch/child_calls.h"

#include <algorithm>
#include <cstring>
#include <new>
#include <span>
#include <utility>

#include "runtime/base/arithmetic.h"
#include "runtime/base/limits.h"
#include "runtime/launch/ranges.h"
#include "target/capabilities.h"

namespace weft::launch {
namespace {

// Throws as it does for the host.
Range read_range(const compiler::KernelInfo& kernel, const abi::NdRange& given) {
  Range range = read_global_range(given.dimensions, given.offset, given.global_size);
  const bool has_local_size =
      std::any_of(given.local_size, given.local_size + given.dimensions, [](uint64_t size) { return size != 0; });
  if (has_local_size && volume(range.global_size) != 0)
    range.local_size = read_local_size(kernel, range, given.local_size);
  return range;
}

}  // namespace

template <class... Parts>
abi::EnqueueResult ChildCalls::refuse(abi::EnqueueResult result, const Parts&... parts) {
  if (!heritage_.has_refused.exchange(true)) {
    heritage_.first_refusal = std::make_unique<Error>(result, join(parts...));
  }
  return result;
}

abi::EnqueueResult ChildCalls::enqueue(const abi::EnqueueRequest* request) noexcept {
  try {
    return try_to_enqueue(*request);
  } catch (const std::bad_alloc&) {
    return abi::kOutOfResources;
  }
}

abi::EnqueueResult ChildCalls::try_to_enqueue(const abi::EnqueueRequest& request) {
  if (std::ranges::find(heritage_.queues.all, request.queue) == heritage_.queues.all.end()) {
    return refuse(abi::kInvalidQueue, "the queue is not valid; was one made with CL_QUEUE_ON_DEVICE_DEFAULT?");
  }
  if ((request.waits == nullptr) != (request.wait_count == 0)) {
    return refuse(abi::kInvalidWaitList, "event_wait_list ", request.waits == nullptr ? "is null" : "is not null",
                  ", but its length is ", request.wait_count);
  }
  if (request.range == nullptr && request.waits == nullptr) {
    return refuse(abi::kInvalidWaitList, "a marker has no event to wait for");
  }

  auto child = std::make_unique<Child>();
  if (request.range != nullptr) {
    if (const abi::EnqueueResult result = read_block(request, *child)) return result;
  }
  switch (const auto result = heritage_.graph.admit(*child, {request.waits, request.wait_count}, request.event)) {
    case abi::kEnqueued:
      enqueued_.push(std::move(child));
      return result;
    case abi::kQueueFull:
      return refuse(result, "the commands that have yet to run take more than ", kDeviceQueueBytes, " bytes");
    case abi::kEventAllocationFailure:
      return refuse(result, "there is no room for another event; the limit is ", kMaxDeviceEvents);
    default:
      return refuse(result, "an event in event_wait_list is not valid");
  }
}

abi::EnqueueResult ChildCalls::read_block(const abi::EnqueueRequest& request, Child& child) {
  CodeStore& block = heritage_.executable.code_store(request.block);
  const compiler::KernelInfo& kernel = block.info();
  try {
    child.range = read_range(kernel, *request.range);
  } catch (const Error& error) {
    return refuse(abi::kInvalidRange, error.what());
  }

  child.values.resize(kernel.argument_bytes);
  std::memcpy(child.values.data(), request.literal, kernel.arguments.front().size);
  for (size_t index = 1; index < kernel.arguments.size(); ++index) {
    const uint64_t bytes = request.local_sizes == nullptr ? 0 : request.local_sizes[index - 1];
    if (bytes == 0) return refuse(abi::kInvalidArgumentSize, "the size of local memory is 0");
    if (saturating_add(bytes, kernel.local_bytes + child.local_bytes) > kLocalMemoryBytes) {
      return refuse(abi::kOutOfResources, "the block needs more than the device's ", kLocalMemoryBytes,
                    " bytes of local memory");
    }
    const uint64_t offset = child.local_span;
    std::memcpy(&child.values[kernel.arguments[index].offset], &offset, sizeof offset);
    child.local_bytes += bytes;
    child.local_span += round_up(bytes, abi::kMaxAlignment);
  }
  if (volume(child.range.global_size) != 0) child.block = &block;
  return abi::kEnqueued;
}

unsigned ChildCalls::query(abi::BlockQuery query, uint64_t block, const abi::NdRange* range) noexcept {
  const compiler::KernelInfo& kernel = heritage_.executable.code_store(block).info();
  const uint32_t sub_group_size = kernel.sub_group_size != 0 ? kernel.sub_group_size : target::kDefaultSubGroupSize;
  switch (query) {
    case abi::BlockQuery::group_size:
      return max_group_size(kernel);
    case abi::BlockQuery::group_size_multiple:
      return kernel.sub_group_size != 0 ? kernel.sub_group_size : heritage_.processor.target.register_lanes();
    case abi::BlockQuery::sub_group_size:
      return sub_group_size;
    case abi::BlockQuery::sub_group_count:
      break;
  }
  try {
    Range asked = read_range(kernel, *range);
    if (volume(asked.global_size) == 0) return 0;
    if (asked.local_size[0] == 0) asked.local_size = choose_local_size(kernel, asked, heritage_.processor.team.size());
    return divide_up(volume(asked.local_size), sub_group_size);
  } catch (const std::exception&) {
    return 0;
  }
}

}  // namespace weft::launch

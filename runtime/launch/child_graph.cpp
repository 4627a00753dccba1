#include "runtime/launch/child_graph.h"

#include <new>
#include <utility>

#include "runtime/base/limits.h"
#include "scheduler/clock.h"

namespace weft::launch {
namespace {

constexpr uint64_t kNextUse = uint64_t{1} << 32;

void keep_first_error(cl_int& kept, cl_int status) {
  if (kept == CL_COMPLETE) kept = status;
}

void write_times(DeviceEvent& event) {
  if (!event.has_ended || event.captured_times == nullptr) return;
  event.captured_times[0] = event.own_nanoseconds;
  event.captured_times[1] = event.whole_nanoseconds;
  event.captured_times = nullptr;
}

}  // namespace

abi::EnqueueResult ChildGraph::admit(Child& child, std::span<const uint64_t> waits, uint64_t* event) {
  child.waits.reserve(waits.size());
  const size_t bytes = child.footprint();
  abi::EnqueueResult result = abi::kQueueFull;
  if (bytes_.fetch_add(bytes, std::memory_order_relaxed) + bytes <= kDeviceQueueBytes) {
    result = waits.empty() && event == nullptr ? abi::kEnqueued : attach_events(child, waits, event);
  }
  if (result != abi::kEnqueued) bytes_.fetch_sub(bytes, std::memory_order_relaxed);
  return result;
}

abi::EnqueueResult ChildGraph::attach_events(Child& child, std::span<const uint64_t> waits, uint64_t* event) {
  const std::scoped_lock lock(mutex_);
  for (const uint64_t handle : waits) {
    if (child.waits.emplace_back(find(handle)) == nullptr) return abi::kInvalidWaitList;
  }
  if (event != nullptr) {
    child.event = make_event();
    if (child.event == nullptr) return abi::kEventAllocationFailure;
    child.event->holds = child.event->unfinished = 1;
    *event = child.event->handle;
  }
  for (DeviceEvent* wait : child.waits) ++wait->holds;
  return abi::kEnqueued;
}

uint64_t ChildGraph::create_user_event() {
  const std::scoped_lock lock(mutex_);
  DeviceEvent* event = make_event();
  if (event == nullptr) return 0;
  event->is_user = true;
  return event->handle;
}

bool ChildGraph::is_valid(uint64_t handle) {
  const std::scoped_lock lock(mutex_);
  return find(handle) != nullptr;
}

void ChildGraph::retain(uint64_t handle) {
  const std::scoped_lock lock(mutex_);
  if (DeviceEvent* event = find(handle)) ++event->references;
}

void ChildGraph::release(uint64_t handle) {
  const std::scoped_lock lock(mutex_);
  DeviceEvent* event = find(handle);
  if (event == nullptr || event->references == 0) return;
  --event->references;
  free_if_unused(*event);
}

void ChildGraph::set_status(uint64_t handle, cl_int status) {
  const std::scoped_lock lock(mutex_);
  DeviceEvent* event = find(handle);
  if (event == nullptr || !event->is_user || event->has_ended || status > CL_COMPLETE) return;
  event->status = status;
  ++event->holds;
  end(*event);
}

void ChildGraph::capture_times(uint64_t handle, uint64_t* times) {
  const std::scoped_lock lock(mutex_);
  DeviceEvent* event = find(handle);
  if (event == nullptr) return;
  event->captured_times = times;
  write_times(*event);
}

std::vector<std::unique_ptr<Child>> ChildGraph::take_ready(size_t most) {
  std::vector<std::unique_ptr<Child>> taken;
  while (taken.size() < most) {
    std::unique_ptr<Child> child = ready_.pop();
    if (!child) break;
    const DeviceEvent* event = child->event;
    const bool is_unseen =
        event != nullptr && event->references == 0 && event->holds == 1 && event->captured_times == nullptr;
    if (is_unseen) drop_hold(*std::exchange(child->event, nullptr));
    taken.push_back(std::move(child));
  }
  return taken;
}

void ChildGraph::finish(std::unique_ptr<Child> child) {
  bytes_.fetch_sub(child->footprint(), std::memory_order_relaxed);
  --unfinished_;
  keep_first_error(status_, child->status);
  if (child->event != nullptr) child->event->next = child->scope;
  DeviceEvent* scope = child->event != nullptr ? child->event : child->scope;
  adopt(child->enqueued, scope);

  for (cl_int status = child->status; scope != nullptr;) {
    keep_first_error(scope->status, status);
    if (--scope->unfinished != 0) break;
    status = scope->status;
    scope->whole_nanoseconds = scheduler::now_nanoseconds() - scope->start_nanoseconds;
    end(*std::exchange(scope, scope->next));
  }
}

DeviceEvent* ChildGraph::find(uint64_t handle) {
  const uint64_t index = handle % kNextUse - 1;
  return index < events_.size() && events_[index].handle == handle ? &events_[index] : nullptr;
}

// With one reference. Null if there is no room.
DeviceEvent* ChildGraph::make_event() {
  if (first_free_ == nullptr) {
    if (events_.size() == kMaxDeviceEvents) return nullptr;
    try {
      first_free_ = &events_.emplace_back();
    } catch (const std::bad_alloc&) {
      return nullptr;
    }
    first_free_->handle = events_.size();
  }
  DeviceEvent* event = std::exchange(first_free_, first_free_->next);
  event->references = 1;
  return event;
}

void ChildGraph::free_if_unused(DeviceEvent& event) {
  if (event.references != 0 || event.holds != 0) return;
  const uint64_t handle = event.handle + kNextUse;
  std::destroy_at(&event);
  std::construct_at(&event)->handle = handle;
  event.next = std::exchange(first_free_, &event);
}

void ChildGraph::drop_hold(DeviceEvent& event) {
  --event.holds;
  free_if_unused(event);
}

// Takes one hold from the caller.
void ChildGraph::end(DeviceEvent& event) {
  event.has_ended = true;
  write_times(event);
  while (std::unique_ptr<Child> waiter = event.waiters.pop()) advance(std::move(waiter));
  drop_hold(event);
}

// They come newest first, which leaves siblings ready in the order of their enqueues.
void ChildGraph::adopt(ChildStack& children, DeviceEvent* scope) {
  while (std::unique_ptr<Child> child = children.pop()) {
    ++unfinished_;
    if (scope != nullptr) ++scope->unfinished;
    child->scope = scope;
    advance(std::move(child));
  }
}

// A child waits for its events one at a time.
void ChildGraph::advance(std::unique_ptr<Child> child) {
  for (; !child->waits.empty(); child->waits.pop_back()) {
    DeviceEvent& event = *child->waits.back();
    if (!event.has_ended) return event.waiters.push(std::move(child));
    keep_first_error(child->status, event.status);
    drop_hold(event);
  }
  ready_.push(std::move(child));
}

}  // namespace weft::launch

#include "runtime/trace/commands.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <map>
#include <mutex>
#include <new>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "process/forks.h"
#include "runtime/base/command_buffer_api.h"
#include "runtime/base/error.h"
#include "runtime/trace/events.h"

namespace weft::trace {
namespace {

using scheduler::Command;

// From CL_COMMAND_NDRANGE_KERNEL on.
constexpr auto kCommandNames = std::to_array<const char*>({"NDRange kernel",
                                                           "task",
                                                           "native kernel",
                                                           "read buffer",
                                                           "write buffer",
                                                           "copy buffer",
                                                           "read image",
                                                           "write image",
                                                           "copy image",
                                                           "copy image to buffer",
                                                           "copy buffer to image",
                                                           "map buffer",
                                                           "map image",
                                                           "unmap",
                                                           "marker",
                                                           "acquire GL objects",
                                                           "release GL objects",
                                                           "read buffer rect",
                                                           "write buffer rect",
                                                           "copy buffer rect",
                                                           "user event",
                                                           "barrier",
                                                           "migrate",
                                                           "fill buffer",
                                                           "fill image",
                                                           "SVM free",
                                                           "SVM copy",
                                                           "SVM fill",
                                                           "SVM map",
                                                           "SVM unmap",
                                                           "SVM migrate"});
static_assert(CL_COMMAND_NDRANGE_KERNEL + kCommandNames.size() - 1 == CL_COMMAND_SVM_MIGRATE_MEM);

std::string name_of(cl_command_type type) {
  if (type == khr::kCommandBufferCommand) return "command buffer";
  const size_t index = type - CL_COMMAND_NDRANGE_KERNEL;
  return index < kCommandNames.size() ? kCommandNames[index] : join("command of type ", type);
}

// A value for each object that is still alive, and for at most as many that are not.
template <class Object, class Value>
class SideTable {
 public:
  Value& operator[](const std::weak_ptr<Object>& object) {
    if (values_.size() >= sweep_size_) {
      std::erase_if(values_, [](const auto& entry) { return entry.first.expired(); });
      sweep_size_ = 2 * values_.size() + 16;
    }
    return values_[object];
  }

 private:
  std::map<std::weak_ptr<Object>, Value, std::owner_less<>> values_;
  size_t sweep_size_ = 0;
};

// Where a command started, once it has.
using Start = std::shared_ptr<Point>;

struct QueueHistory {
  uint64_t number = 0;
  Start fence;                 // The last command that precedes all later ones.
  std::set<Start> unfinished;  // Since the last command that follows all earlier ones.
};

class TracedWork;

struct Registry {
  std::mutex mutex;  // Also for every Start and QueueHistory.
  SideTable<Command, Start> starts;
  SideTable<scheduler::Stream, std::shared_ptr<QueueHistory>> queues;
  std::set<const TracedWork*> running;
  uint64_t queue_count = 0;
};

Registry& registry();

class TracedWork final : public scheduler::Work {
 public:
  TracedWork(cl_command_type type, std::unique_ptr<Work> work, std::shared_ptr<QueueHistory> queue,
             std::vector<Start> predecessors, Start start)
      : work_(std::move(work)),
        queue_(std::move(queue)),
        predecessors_(std::move(predecessors)),
        start_(std::move(start)),
        enqueued_(here()),
        slice_{.category = "command", .name = name_of(type)} {
    slice_.note("queue", std::to_string(queue_->number));
  }

  ~TracedWork() override {
    if (slice_.start.thread == 0) record([&] { begin(), end("not run"); });
    const std::scoped_lock lock(registry().mutex);
    registry().running.erase(this);
    queue_->unfinished.erase(start_);
  }

  scheduler::Outcome run() noexcept override {
    record([&] { begin(); });
    const scheduler::Outcome outcome = work_ ? work_->run() : scheduler::kSucceeded;
    record([&] { end(outcome == scheduler::kSucceeded ? "complete" : join("error ", outcome)); });
    return outcome;
  }

  bool may_block() const override { return work_ && work_->may_block(); }
  scheduler::OwnTimes own_times() const override { return work_ ? work_->own_times() : scheduler::OwnTimes(); }

  void end(std::string_view status) const {
    Slice slice = slice_;
    slice.note("status", status);
    write_slice(slice);
  }

 private:
  static void record(const auto& step) noexcept {
    try {
      step();
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the trace lacks an event.
    }
  }

  void begin() {
    slice_.start = here();
    const std::scoped_lock lock(registry().mutex);
    *start_ = slice_.start;
    registry().running.insert(this);
    write_arrow("enqueue", enqueued_, slice_.start);
    for (const Start& predecessor : predecessors_)
      if (predecessor->thread != 0) write_arrow("dependency", *predecessor, slice_.start);
  }

  const std::unique_ptr<Work> work_;
  const std::shared_ptr<QueueHistory> queue_;
  const std::vector<Start> predecessors_;
  const Start start_;
  const Point enqueued_;
  Slice slice_;
};

void end_running_commands() {
  const std::scoped_lock lock(registry().mutex);
  for (const TracedWork* work : registry().running) work->end("running at exit");
}

Registry& registry() {
  [[maybe_unused]] static const int kWatchingExit = std::atexit(end_running_commands);
  return process::own<Registry>();
}

// The caller holds the lock.
const Start& start_of(const std::shared_ptr<Command>& command) {
  Start& start = registry().starts[command];
  if (!start) start = std::make_shared<Point>();
  return start;
}

}  // namespace

std::shared_ptr<Command> record_command(const watch::NewCommand& added, std::unique_ptr<scheduler::Work> work,
                                        const watch::Submit& proceed) {
  const auto start = std::make_shared<Point>();
  std::unique_lock lock(registry().mutex);
  std::shared_ptr<QueueHistory>& queue = registry().queues[added.stream.weak_from_this()];
  if (!queue) queue = std::make_shared<QueueHistory>(QueueHistory{++registry().queue_count, nullptr, {}});

  std::set<Start> predecessors;
  if (added.options.follows_all) predecessors.swap(queue->unfinished);
  if (queue->fence) predecessors.insert(queue->fence);
  for (const std::shared_ptr<Command>& dependency : added.waits) predecessors.insert(start_of(dependency));
  queue->unfinished.insert(start);
  if (added.options.precedes_all) queue->fence = start;
  auto traced = std::make_unique<TracedWork>(added.type, std::move(work), queue,
                                             std::vector(predecessors.begin(), predecessors.end()), start);
  lock.unlock();

  std::shared_ptr<Command> command = proceed(std::move(traced));
  lock.lock();
  registry().starts[command] = start;
  return command;
}

void note_opening(const std::shared_ptr<Command>& gate) {
  const Point now = here();
  const std::scoped_lock lock(registry().mutex);
  if (Point& start = *start_of(gate); start.thread == 0) start = now;
}

}  // namespace weft::trace

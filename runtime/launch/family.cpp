#include "runtime/launch/family.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "runtime/base/report.h"
#include "scheduler/clock.h"

namespace weft::launch {
namespace {

// Enough to repay waking threads, even if each child is tiny. Each level of a recursion may leave as many waiting.
constexpr size_t kLeastRound = 1024;
constexpr size_t kChildrenPerThread = 16;
// A child with this many work-items has the whole team to itself.
constexpr uint64_t kLargeChild = 1 << 14;

Arguments arguments_of(const Child& child, const Heritage& heritage) {
  Arguments arguments(child.values);
  arguments.largest_memory_bytes = heritage.largest_memory_bytes;
  arguments.local_bytes = child.local_bytes;
  arguments.local_span = child.local_span;
  return arguments;
}

bool is_small(const std::unique_ptr<Child>& child) { return volume(child->range.global_size) < kLargeChild; }

bool have_one_plan(const Child& one, const Child& other) {
  return one.block == other.block && one.range == other.range && one.local_span == other.local_span;
}

}  // namespace

Family::Family(Processor& processor, Executable& executable, CodeStore& parent, DeviceQueues queues,
               Arguments&& arguments, const Range& range, const ErrorListener& context)
    : context_(context),
      heritage_{.processor = processor,
                .executable = executable,
                .queues = std::move(queues),
                .largest_memory_bytes = arguments.largest_memory_bytes},
      parent_(processor, parent, std::move(arguments), range) {}

void Family::run() {
  ChildGraph& graph = heritage_.graph;
  ChildStack enqueued;
  ChildCalls calls(heritage_, enqueued);
  parent_.run(&calls);
  parent_end_ = scheduler::now_nanoseconds();

  const size_t most = std::max(kLeastRound, kChildrenPerThread * heritage_.processor.team.size());
  graph.start(enqueued);
  while (true) {
    std::vector<std::unique_ptr<Child>> round = graph.take_ready(most);
    if (round.empty()) break;
    run_round(round);
    for (; !round.empty(); round.pop_back()) graph.finish(std::move(round.back()));
  }

  if (heritage_.first_refusal) report(&context_, "a kernel could not enqueue", *heritage_.first_refusal);
  require(graph.status() == CL_COMPLETE, graph.status(), "a child kernel failed, or waited for an event that did");
  require(graph.unfinished() == 0, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, graph.unfinished(),
          " of the commands that kernels enqueued wait for events that nothing is left to complete");
}

void Family::run_round(Children children) {
  const auto small = static_cast<size_t>(std::ranges::partition(children, is_small).begin() - children.begin());
  for (size_t index = small; index < children.size(); ++index) run_in_turn(children.subspan(index, 1));
  if (small == 0) return;
  heritage_.processor.team.run({.end = small}, rate_, [&](abi::Chunks& chunks) {
    do {
      run_in_turn(children.subspan(chunks.first, chunks.end - chunks.first));
    } while (chunks.next());
  });
}

// Planning costs more than a tiny child does, and takes locks. So neighbours that are alike share a plan.
void Family::run_in_turn(Children children) {
  std::optional<KernelLaunch> launch;
  const Child* planned = nullptr;
  for (const std::unique_ptr<Child>& child : children) {
    DeviceEvent* event = child->event;
    if (event != nullptr) event->start_nanoseconds = scheduler::now_nanoseconds();
    if (child->status == CL_SUCCESS) child->status = fault_.load(std::memory_order_relaxed);
    if (child->block == nullptr || child->status != CL_SUCCESS) continue;
    ChildCalls calls(heritage_, child->enqueued);
    try {
      if (launch && have_one_plan(*planned, *child)) {
        launch->run_again(child->values, &calls);
      } else {
        planned = child.get();
        launch.emplace(heritage_.processor, *child->block, arguments_of(*child, heritage_), child->range).run(&calls);
      }
    } catch (const std::exception& error) {
      fault_ = child->status = report(&context_, "a child kernel failed", error);
    }
    if (event != nullptr) event->own_nanoseconds = scheduler::now_nanoseconds() - event->start_nanoseconds;
  }
}

}  // namespace weft::launch

#include "runtime/check/checker.h"

#include <algorithm>
#include <array>
#include <utility>

#include "process/forks.h"
#include "runtime/base/error.h"
#include "runtime/base/report.h"
#include "runtime/base/settings.h"
#include "runtime/check/allocations.h"
#include "runtime/check/command_graph.h"
#include "runtime/check/findings_file.h"
#include "runtime/check/launch_check.h"
#include "runtime/check/reports.h"
#include "runtime/check/transfers.h"
#include "runtime/core/shared_allocation.h"

namespace weft::check {
namespace {

CommandGraph& graph() { return process::own<CommandGraph>(); }

std::string name_of(const CommandGraph::Side& side) {
  if (!side.kernel.empty()) return join("kernel ", in_quotes(side.kernel));
  switch (side.type) {
    case CL_COMMAND_READ_BUFFER:
    case CL_COMMAND_READ_BUFFER_RECT:
    case CL_COMMAND_READ_IMAGE:
      return "a read by the host";
    case CL_COMMAND_WRITE_BUFFER:
    case CL_COMMAND_WRITE_BUFFER_RECT:
    case CL_COMMAND_WRITE_IMAGE:
      return "a write by the host";
    case CL_COMMAND_FILL_BUFFER:
    case CL_COMMAND_FILL_IMAGE:
      return "a fill";
    case CL_COMMAND_MAP_BUFFER:
    case CL_COMMAND_MAP_IMAGE:
      return "a map";
    default:
      return "a copy";
  }
}

std::string deed_of(const CommandGraph::Side& side) {
  constexpr std::array kVerbs = {" reads", " writes", " atomically updates"};
  const std::string& argument = side.touch.argument;
  return join(name_of(side), kVerbs[static_cast<size_t>(side.touch.use)],
              argument.empty() ? "" : " " + in_quotes(argument));
}

std::string extent_of(const CommandGraph::Side& side) {
  const bool is_map = side.type == CL_COMMAND_MAP_BUFFER || side.type == CL_COMMAND_MAP_IMAGE;
  return is_map ? join("from byte ", side.touch.start) : join("bytes ", side.touch.start, " to ", side.touch.end() - 1);
}

Report describe(const CommandGraph::Conflict& conflict) {
  std::array deeds = {deed_of(conflict.other), deed_of(conflict.own)};
  const std::string problem = "two commands conflict on a memory object, and no event orders them";
  std::string text = join("error: ", problem, "\n  ", deeds[0], " (", extent_of(conflict.other), ")\n  ", deeds[1],
                          " (", extent_of(conflict.own), "), in ",
                          conflict.in_one_queue ? "the same out-of-order queue\n" : "another queue\n");
  std::ranges::sort(deeds);
  return {join(deeds[0], "\n", deeds[1]), std::move(text), "races", problem, conflict.own.kernel};
}

class Watched final : public scheduler::Work {
 public:
  Watched(std::shared_ptr<const ErrorListener> context, CommandGraph::NodePointer node,
          std::unique_ptr<scheduler::Work> work)
      : context_(std::move(context)), node_(std::move(node)), work_(std::move(work)) {}
  ~Watched() override {
    if (node_) graph().start(node_, false);
  }

  scheduler::Outcome run() noexcept override {
    scheduler::Outcome outcome = scheduler::kSucceeded;
    try {
      const std::vector<CommandGraph::Conflict> conflicts = graph().start(std::exchange(node_, nullptr), true);
      if (work_) outcome = work_->run();
      std::vector<Report> reports(conflicts.size());
      std::ranges::transform(conflicts, reports.begin(), describe);
      publish(context_, reports);
    } catch (const std::exception& error) {
      outcome = report(context_.get(), "a command failed", error);
    }
    return outcome;
  }

  bool may_block() const override { return work_ && work_->may_block(); }
  scheduler::OwnTimes own_times() const override { return work_ ? work_->own_times() : scheduler::OwnTimes(); }

 private:
  const std::shared_ptr<const ErrorListener> context_;
  CommandGraph::NodePointer node_;  // Until it has started.
  const std::unique_ptr<scheduler::Work> work_;
};

class MemoryChecker : public watch::Observer {
  std::shared_ptr<scheduler::Command> submit(const watch::NewCommand& added, std::unique_ptr<scheduler::Work> work,
                                             const watch::Submit& proceed) override {
    return proceed(watch_transfers(added, std::move(work)));
  }

  void allocated(std::span<std::byte> bytes, const std::shared_ptr<const void>& owner) override {
    if (settings().checks.bounds || settings().checks.uninitialized) add_allocation(bytes, owner);
  }

  void freed(const std::byte* start) override {
    if (settings().checks.bounds) keep_as_freed(reinterpret_cast<uintptr_t>(start));
  }

  std::unique_ptr<watch::GroupRunner> take_over(const watch::NewLaunch& launch) override {
    return launch.code.check_table ? std::make_unique<LaunchCheck>(launch) : nullptr;
  }
};

class RaceChecker final : public MemoryChecker {
  std::shared_ptr<scheduler::Command> submit(const watch::NewCommand& added, std::unique_ptr<scheduler::Work> work,
                                             const watch::Submit& proceed) override {
    Footprint footprint = added.footprint;
    // Commands may share SVM as they like.
    std::erase_if(footprint.touches, [](const Touch& touch) {
      return core::SharedAllocation::containing(touch.root.lock()->data) != nullptr;
    });
    const CommandGraph::NodePointer node =
        graph().add(added.stream, added.type, std::move(footprint), added.waits, added.options);
    std::shared_ptr<scheduler::Command> command =
        proceed(std::make_unique<Watched>(added.context, node, watch_transfers(added, std::move(work))));
    graph().name(node, command);
    return command;
  }

  void finish(scheduler::Stream& stream, const std::function<void()>& proceed) override {
    std::vector<CommandGraph::NodePointer> last = graph().last_in(stream);
    proceed();
    graph().see_end_of(std::move(last));
  }

  void host_opens(const std::shared_ptr<scheduler::Command>& gate) override { graph().open_gate(*gate); }

  void host_sees_end(const scheduler::Command& command) override { graph().see_end_of(command); }
};

}  // namespace

watch::Observer* start_checker() {
  create_findings_file();
  return settings().checks.races ? new RaceChecker : new MemoryChecker;
}

}  // namespace weft::check

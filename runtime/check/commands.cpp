#include "runtime/check/commands.h"

#include <algorithm>
#include <array>
#include <utility>

#include "runtime/check/command_graph.h"
#include "runtime/check/reports.h"
#include "runtime/core/error.h"
#include "runtime/core/report.h"
#include "scheduler/thread.h"

namespace weft::check {
namespace {

using core::join;

// In a forked child, its lock may be held for good.
CommandGraph& graph() {
  scheduler::require_threads();
  static auto* const kGraph = new CommandGraph;
  return *kGraph;
}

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
  std::string text = join("error: two commands conflict on a memory object, and no event orders them\n  ", deeds[0],
                          " (", extent_of(conflict.other), ")\n  ", deeds[1], " (", extent_of(conflict.own), "), in ",
                          conflict.in_one_queue ? "the same out-of-order queue\n" : "another queue\n");
  std::ranges::sort(deeds);
  return {join(deeds[0], "\n", deeds[1]), std::move(text)};
}

class Watched final : public scheduler::Work {
 public:
  Watched(std::shared_ptr<core::Context> context, CommandGraph::NodePointer node, std::unique_ptr<scheduler::Work> work)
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
      fail_if_any(context_, reports);
    } catch (const std::exception& error) {
      outcome = core::report(context_.get(), "a command failed", error);
    }
    return outcome;
  }

  bool may_block() const override { return work_ && work_->may_block(); }
  uint64_t own_end_nanoseconds() const override { return work_ ? work_->own_end_nanoseconds() : 0; }

 private:
  const std::shared_ptr<core::Context> context_;
  CommandGraph::NodePointer node_;  // Until it has started.
  const std::unique_ptr<scheduler::Work> work_;
};

// Its first byte stands for the region, which keeps maps of a buffer and of an image alike.
class Mapping final : public core::Action {
 public:
  Mapping(const core::Box& box, Use use) : box_(box), use_(use) {}

  void describe(Footprint& footprint) const override { footprint.add(use_, box_, {.row_bytes = 1}); }

 private:
  const core::Box box_;
  const Use use_;
};

}  // namespace

std::shared_ptr<scheduler::Command> watch(core::Queue& queue, cl_command_type type,
                                          std::unique_ptr<core::Action> action,
                                          std::span<const std::shared_ptr<scheduler::Command>> waits,
                                          const scheduler::SubmitOptions& options, const Submit& submit) {
  Footprint footprint;
  if (action != nullptr) action->describe(footprint);
  const CommandGraph::NodePointer node = graph().add(queue.stream(), type, std::move(footprint), waits, options);
  auto watched = std::make_unique<Watched>(queue.context().shared_from_this(), node, std::move(action));
  std::shared_ptr<scheduler::Command> command = submit(std::move(watched));
  graph().name(node, command);
  return command;
}

void finish(scheduler::Stream& stream) {
  if (!watches_commands()) return stream.finish();
  std::vector<CommandGraph::NodePointer> last = graph().last_in(stream);
  stream.finish();
  graph().see_end_of(std::move(last));
}

void see_end_of(const scheduler::Command& command) {
  if (watches_commands() && !scheduler::threads_lost_in_fork()) graph().see_end_of(command);
}

void open_gate(const scheduler::Command& gate) {
  if (watches_commands()) graph().open_gate(gate);
}

std::unique_ptr<core::Action> mapping(const core::Memory& memory, cl_map_flags flags, void* pointer) {
  if (!watches_commands()) return nullptr;
  const bool writes = (flags & (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION)) != 0;
  return std::make_unique<Mapping>(core::Box{.data = static_cast<std::byte*>(pointer), .owner = &memory},
                                   writes ? Use::write : Use::read);
}

}  // namespace weft::check

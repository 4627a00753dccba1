#include "runtime/core/queue.h"

#include <utility>

#include "runtime/base/report.h"
#include "runtime/watch/observer.h"

namespace weft::core {

scheduler::Outcome Action::run() noexcept {
  try {
    perform();
    return scheduler::kSucceeded;
  } catch (const std::exception& error) {
    return report(context_.get(), "a command failed", error);
  }
}

Queue::Queue(Context& context, Device& device, cl_command_queue_properties properties,
             std::vector<cl_queue_properties> property_list)
    : ContextObject(context.shared_from_this()),
      device_(device.shared_from_this()),
      stream_(std::make_shared<scheduler::Stream>(device.runners())),
      properties_(properties),
      property_list_(std::move(property_list)) {}

cl_command_queue_properties Queue::change_properties(cl_command_queue_properties changed, bool enable) {
  if ((changed & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0) watch::finish(*stream_);
  return enable ? properties_.fetch_or(changed) : properties_.fetch_and(~changed);
}

std::shared_ptr<scheduler::Command> Queue::enqueue(cl_command_type type, std::unique_ptr<Action> action, Holdings held,
                                                   std::span<const std::shared_ptr<scheduler::Command>> waits,
                                                   bool blocking) {
  if (!action && !held.empty()) action = std::make_unique<Action>();
  if (action) action->held_ = std::move(held);
  const bool in_order = (properties_ & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0;
  const bool waits_for_all = waits.empty() && (type == CL_COMMAND_MARKER || type == CL_COMMAND_BARRIER);
  return submit(type, std::move(action), waits,
                {.follows_all = in_order || waits_for_all,
                 .precedes_all = in_order || type == CL_COMMAND_BARRIER,
                 .attended = blocking});
}

std::shared_ptr<scheduler::Command> Queue::enqueue_part(cl_command_type type, std::unique_ptr<Action> action,
                                                        std::span<const std::shared_ptr<scheduler::Command>> waits) {
  return submit(type, std::move(action), waits, {});
}

std::shared_ptr<scheduler::Command> Queue::submit(cl_command_type type, std::unique_ptr<Action> action,
                                                  std::span<const std::shared_ptr<scheduler::Command>> waits,
                                                  scheduler::SubmitOptions options) {
  if (action) action->context_ = context().shared_from_this();
  const cl_command_queue_properties properties = properties_;
  const bool runs_here = (properties & CL_QUEUE_THREAD_LOCAL_EXEC_ENABLE_INTEL) != 0;
  options.timed = (properties & CL_QUEUE_PROFILING_ENABLE) != 0;
  options.attended |= runs_here;
  options.reserved = runs_here;
  std::shared_ptr<scheduler::Command> command;
  if (watch::is_on()) {
    watch::Footprint footprint;
    if (action) action->describe(footprint);
    command =
        watch::submit({*stream_, type, waits, options, footprint, context().shared_from_this()}, std::move(action));
  } else {
    command = stream_->submit(std::move(action), waits, options);
  }
  if (runs_here) {
    const scheduler::Team::Alone alone;
    command->stream().run_reserved(*command);
    watch::host_sees_end(*command);
  }
  return command;
}

}  // namespace weft::core

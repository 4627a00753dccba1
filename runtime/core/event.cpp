#include "runtime/core/event.h"

#include <utility>

#include "runtime/base/error.h"
#include "runtime/watch/observer.h"

namespace weft::core {

using scheduler::Phase;

// Statuses count down as phases count up.
static_assert(CL_QUEUED - static_cast<int>(Phase::ready) == CL_SUBMITTED &&
              CL_QUEUED - static_cast<int>(Phase::running) == CL_RUNNING &&
              CL_QUEUED - static_cast<int>(Phase::ended) == CL_COMPLETE);

Event::Event(Context& context)
    : ContextObject(context.shared_from_this()),
      type_(CL_COMMAND_USER),
      command_(std::make_shared<scheduler::Stream>(context.devices().front()->runners())->add_gate()) {}

Event::Event(Queue& queue, cl_command_type type)
    : ContextObject(queue.context().shared_from_this()), queue_(queue.shared_from_this()), type_(type) {}

cl_int Event::status() const {
  // The application's own release may now be the last, and a destructor callback must find the command complete.
  if (command_->is_ending() && !scheduler::Stream::inside_command()) command_->stream().wait(*command_);
  const Phase phase = command_->phase();
  if (phase != Phase::ended) return CL_QUEUED - static_cast<cl_int>(phase);
  watch::host_sees_end(*command_);
  const scheduler::Outcome outcome = command_->outcome();
  if (outcome < 0 && (type_ == CL_COMMAND_NDRANGE_KERNEL || type_ == CL_COMMAND_TASK)) queue_->forget_late_failure();
  return outcome == scheduler::kDependencyFailed ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : outcome;
}

void Event::set_user_status(cl_int status) {
  // A thread that sees the status may release the event before this call returns.
  const std::shared_ptr<scheduler::Command> gate = command_;
  for (watch::Observer* observer : watch::observers()) observer->host_opens(gate);
  require(gate->stream().open_gate(*gate, status), CL_INVALID_OPERATION, "the user event's status is already set");
}

void Event::when_status(cl_int status, std::function<void(cl_int)> callback) {
  command_->stream().observe(*command_, static_cast<Phase>(CL_QUEUED - status),
                             [event = shared_from_this(), status, callback = std::move(callback)] {
                               const cl_int current = event->status();
                               callback(current < 0 ? current : status);
                             });
}

}  // namespace weft::core

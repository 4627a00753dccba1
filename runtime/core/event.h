// An event: the application's view of a command. A command has one only if the application asked for it.
#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "runtime/core/object.h"
#include "runtime/core/queue.h"
#include "scheduler/command.h"

namespace weft::core {

class Event : public ContextObject<Event, _cl_event, Kind::event> {
 public:
  static constexpr cl_int kInvalid = CL_INVALID_EVENT;
  static constexpr std::string_view kNoun = "event";

  // A user event.
  explicit Event(Context& context);
  // An event exists before its command is attached, so that nothing can fail once the command is enqueued.
  Event(Queue& queue, cl_command_type type);
  // If the work was enqueued in parts, `command` is the last of them, and `first` tells when it started.
  void attach(std::shared_ptr<scheduler::Command> command, std::shared_ptr<scheduler::Command> first) {
    command_ = std::move(command);
    first_ = std::move(first);
  }

  Queue* queue() const { return queue_.get(); }  // Null for a user event.
  cl_command_type type() const { return type_; }
  const std::shared_ptr<scheduler::Command>& command() const { return command_; }
  const scheduler::Command& first_command() const { return first_ ? *first_ : *command_; }

  // CL_QUEUED to CL_COMPLETE, or an error.
  cl_int status() const;
  void set_user_status(cl_int status);
  // The callback gets `status`, or the error that ended the command.
  void when_status(cl_int status, std::function<void(cl_int)> callback);

 private:
  const std::shared_ptr<Queue> queue_;
  const cl_command_type type_;
  std::shared_ptr<scheduler::Command> command_;
  std::shared_ptr<scheduler::Command> first_;
};

}  // namespace weft::core

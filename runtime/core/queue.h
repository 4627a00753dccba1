// A command queue: OpenCL's rules of order, on a scheduler stream.
#pragma once

#include <CL/cl_ext.h>

#include <atomic>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "runtime/base/error.h"
#include "runtime/core/context.h"
#include "runtime/core/holdings.h"
#include "runtime/core/object.h"
#include "runtime/watch/footprint.h"
#include "scheduler/stream.h"

namespace weft::core {

// The payload of a command. It fails by throwing, which the context hears of.
class Action : public scheduler::Work {
 public:
  // What it does to memory objects, for observers.
  virtual void describe(watch::Footprint& /*footprint*/) const {}

  // Waits for whatever `perform` would have to wait for first, such as a kernel's code.
  virtual void get_ready() {}
  virtual void perform() {}

 private:
  friend class Queue;

  scheduler::Outcome run() noexcept final;

  std::shared_ptr<Context> context_;  // And with it the device.
  Holdings held_;
};

class Queue : public ContextObject<Queue, _cl_command_queue, Kind::queue> {
 public:
  static constexpr cl_int kInvalid = CL_INVALID_COMMAND_QUEUE;
  static constexpr std::string_view kNoun = "command queue";
  static constexpr cl_command_queue_properties kSupportedProperties =
      CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_THREAD_LOCAL_EXEC_ENABLE_INTEL;

  Queue(Context& context, Device& device, cl_command_queue_properties properties,
        std::vector<cl_queue_properties> property_list);

  Device& device() const { return *device_; }
  scheduler::Stream& stream() const { return *stream_; }
  cl_command_queue_properties properties() const { return properties_; }
  const std::vector<cl_queue_properties>& property_list() const { return property_list_; }

  // Returns the former properties.
  cl_command_queue_properties change_properties(cl_command_queue_properties changed, bool enable);

  // `action` is null for a command that only takes its place in the order. Either kind keeps `held` alive until it
  // ends. With CL_QUEUE_THREAD_LOCAL_EXEC_ENABLE_INTEL, the calling thread has run the whole command when this returns.
  std::shared_ptr<scheduler::Command> enqueue(cl_command_type type, std::unique_ptr<Action> action, Holdings held,
                                              std::span<const std::shared_ptr<scheduler::Command>> waits,
                                              bool blocking);
  // A part of a larger command, for which even an in-order queue counts as out of order.
  std::shared_ptr<scheduler::Command> enqueue_part(cl_command_type type, std::unique_ptr<Action> action,
                                                   std::span<const std::shared_ptr<scheduler::Command>> waits);

  // A kernel may fail to compile after its enqueue has returned. The next call that waits for the queue then fails with
  // `code`, unless the kernel's own event has told the application first.
  void note_late_failure() { has_late_failure_ = true; }
  void forget_late_failure() { has_late_failure_ = false; }
  void require_no_late_failure(cl_int code) {
    require(!has_late_failure_ || !has_late_failure_.exchange(false), code,
            "a kernel in the queue could not be compiled");
  }

 private:
  std::shared_ptr<scheduler::Command> submit(cl_command_type type, std::unique_ptr<Action> action,
                                             std::span<const std::shared_ptr<scheduler::Command>> waits,
                                             scheduler::SubmitOptions options);

  const std::shared_ptr<Device> device_;
  const std::shared_ptr<scheduler::Stream> stream_;
  std::atomic<cl_command_queue_properties> properties_;
  const std::vector<cl_queue_properties> property_list_;
  std::atomic<bool> has_late_failure_ = false;
};

}  // namespace weft::core

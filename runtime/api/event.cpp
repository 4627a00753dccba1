// Events: waiting, status, callbacks and profiling.
#include "runtime/core/event.h"

#include <algorithm>

#include "runtime/api/answer.h"
#include "runtime/api/entry.h"

using namespace weft;
using namespace weft::api;
using core::Event;
using scheduler::Phase;

namespace {

void answer_event(const Event& event, cl_event_info name, const Answer& answer) {
  switch (name) {
    case CL_EVENT_COMMAND_QUEUE:
      return answer.value<cl_command_queue>(event.queue() == nullptr ? nullptr : event.queue()->handle());
    case CL_EVENT_CONTEXT:
      return answer.value<cl_context>(event.context().handle());
    case CL_EVENT_COMMAND_TYPE:
      return answer.value<cl_command_type>(event.type());
    case CL_EVENT_COMMAND_EXECUTION_STATUS:
      // Whoever asks is probably polling.
      if (event.status() > CL_RUNNING) event.command()->stream().flush();
      return answer.value<cl_int>(event.status());
    case CL_EVENT_REFERENCE_COUNT:
      return answer.value<cl_uint>(event.reference_count());
    default:
      Answer::unknown(name);
  }
}

Phase profiled_phase(cl_profiling_info name) {
  switch (name) {
    case CL_PROFILING_COMMAND_QUEUED:
      return Phase::blocked;
    case CL_PROFILING_COMMAND_SUBMIT:
      return Phase::ready;
    case CL_PROFILING_COMMAND_START:
      return Phase::running;
    case CL_PROFILING_COMMAND_END:
    case CL_PROFILING_COMMAND_COMPLETE:
      return Phase::ended;
    default:
      Answer::unknown(name);
  }
}

}  // namespace

cl_event clCreateUserEvent(cl_context context, cl_int* error) {
  return guarded(context, error, [&] { return create<Event>(object<core::Context>(context)); });
}

cl_int clSetUserEventStatus(cl_event event, cl_int status) {
  return guarded(event, [&] {
    auto& target = object<Event>(event);
    require(target.type() == CL_COMMAND_USER, CL_INVALID_EVENT, "the event is not a user event");
    require(status <= CL_COMPLETE, CL_INVALID_VALUE, "the status must be CL_COMPLETE or negative, not ", status);
    target.set_user_status(status);
  });
}

cl_int clRetainEvent(cl_event event) { return retain<Event>(event); }

cl_int clReleaseEvent(cl_event event) { return release<Event>(event); }

cl_int clWaitForEvents(cl_uint count, const cl_event* handles) {
  // A callback may release an event as soon as it ends, so the wait holds the events, and reports through one of them.
  std::vector<std::shared_ptr<Event>> events;
  return guarded(count == 0 || handles == nullptr ? nullptr : handles[0], [&] {
    for (cl_event handle : required_list(handles, count, "event_list")) {
      events.push_back(object_in<Event>(object<Event>(handles[0]).context(), handle).shared_from_this());
    }
    // This thread can help in only one queue at a time.
    for (const std::shared_ptr<Event>& event : events) {
      if (event->queue() != events.front()->queue()) event->command()->stream().flush();
    }
    for (const std::shared_ptr<Event>& event : events) event->command()->stream().wait(*event->command());
    for (size_t index = 0; index < count; ++index) {
      const cl_int status = events[index]->status();
      require(status == CL_COMPLETE, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "event ", index,
              " ended with status ", status);
    }
    for (const std::shared_ptr<Event>& event : events) {
      if (event->queue() != nullptr)
        event->queue()->require_no_late_failure(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    }
  });
}

cl_int clGetEventInfo(cl_event event, cl_event_info name, size_t room, void* place, size_t* size) {
  return guarded(event, [&] { answer_event(object<Event>(event), name, {room, place, size}); });
}

cl_int clSetEventCallback(cl_event event, cl_int status, void(CL_CALLBACK* notify)(cl_event, cl_int, void*),
                          void* user_data) {
  return guarded(event, [&] {
    auto& target = object<Event>(event);
    require(notify != nullptr, CL_INVALID_VALUE, "pfn_notify is null");
    require(status >= CL_COMPLETE && status <= CL_SUBMITTED, CL_INVALID_VALUE,
            "the status must be CL_SUBMITTED, CL_RUNNING or CL_COMPLETE, not ", status);
    target.when_status(status, [=](cl_int reached) { notify(event, reached, user_data); });
  });
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info name, size_t room, void* place, size_t* size) {
  return guarded(event, [&] {
    const auto& target = object<Event>(event);
    const Phase phase = profiled_phase(name);
    require(target.command()->timed(), CL_PROFILING_INFO_NOT_AVAILABLE,
            "the event is not from a queue with CL_QUEUE_PROFILING_ENABLE");
    require(target.status() == CL_COMPLETE, CL_PROFILING_INFO_NOT_AVAILABLE, "the command is not complete");
    const scheduler::Command& command = phase == Phase::ended ? *target.command() : target.first_command();
    Answer(room, place, size)
        .value<cl_ulong>(name == CL_PROFILING_COMMAND_END ? command.own_end_nanoseconds()
                                                          : command.nanoseconds_at(phase));
  });
}

#include "runtime/api/submission.h"

#include <utility>

#include "runtime/api/memory_flags.h"
#include "runtime/base/command_buffer_api.h"
#include "runtime/core/event.h"
#include "runtime/core/shared_allocation.h"
#include "runtime/watch/observer.h"

namespace weft::api {

Submission::Submission(cl_command_queue queue, cl_uint wait_count, const cl_event* waits, cl_event* event)
    : queue_(object<core::Queue>(queue)), event_(event) {
  for (cl_event wait : optional_list(waits, wait_count, "event_wait_list", CL_INVALID_EVENT_WAIT_LIST)) {
    waits_.push_back(object_in<core::Event>(context(), wait, CL_INVALID_EVENT_WAIT_LIST).command());
  }
}

core::Memory& Submission::memory(cl_mem handle) {
  auto& found = object_in<core::Memory>(context(), handle);
  hold(found.shared_from_this());
  will_use(found.data());
  return found;
}

core::Memory& Submission::buffer(cl_mem handle) {
  core::Memory& found = memory(handle);
  require(found.is_buffer(), CL_INVALID_MEM_OBJECT, "an image or a pipe was given where a buffer belongs");
  return found;
}

core::Image& Submission::image(cl_mem handle) {
  core::Memory& found = memory(handle);
  require(found.is_image(), CL_INVALID_MEM_OBJECT, "a buffer or a pipe was given where an image belongs");
  return static_cast<core::Image&>(found);
}

void Submission::will_use(const void* address) {
  std::shared_ptr<core::SharedAllocation> allocation = core::SharedAllocation::containing(address);
  if (!allocation) return;
  if (allocation->users()) user_lists_.push_back(allocation->users());
  hold(std::move(allocation));
}

void Submission::submit(cl_command_type type, std::unique_ptr<core::Action> action, cl_bool blocking) {
  const auto event = event_ == nullptr ? nullptr : std::make_shared<core::Event>(queue_, type);
  std::shared_ptr<scheduler::Command> command =
      queue_.enqueue(type, std::move(action), std::move(held_), waits_, blocking != CL_FALSE);
  for (const std::shared_ptr<core::PendingCommands>& users : user_lists_) users->add(command);
  if (blocking != CL_FALSE) {
    command->stream().wait(*command);
    watch::host_sees_end(*command);
    const scheduler::Outcome outcome = command->outcome();
    require(outcome != scheduler::kDependencyFailed, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
            "an event in the wait list ended in an error");
    require(outcome == scheduler::kSucceeded, outcome, "the command failed");
    // Not CL_OUT_OF_RESOURCES, after which PyOpenCL collects its garbage and quietly tries again.
    queue_.require_no_late_failure(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  }
  if (event) {
    event->attach(std::move(command), std::move(first_part_));
    *event_ = event->retain();
  }
}

void Submission::enqueue_copy(cl_command_type type, const core::Box& from, const core::Box& to, const BoxSize& size,
                              cl_bool blocking) {
  const bool within_one = from.owner != nullptr && to.owner != nullptr && &from.owner->root() == &to.owner->root();
  require(!within_one || !core::overlap(from, to, size), CL_MEM_COPY_OVERLAP, "the source and the target overlap");
  if (from.owner == nullptr) will_use(from.data);
  if (to.owner == nullptr) will_use(to.data);
  enqueue(type, std::make_unique<core::Copy>(device().team(), from, to, size), blocking);
}

void* Submission::enqueue_map(cl_command_type type, core::Memory& memory, cl_map_flags flags, void* pointer,
                              cl_bool blocking) {
  check_map_flags(flags);
  if ((flags & CL_MAP_READ) != 0) require_host_reads(memory);
  const bool writes = (flags & (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION)) != 0;
  if (writes) require_host_writes(memory);
  memory.add_mapping(pointer);
  try {
    enqueue(type, std::make_unique<core::Mapping>(memory, pointer, writes ? watch::Use::write : watch::Use::read),
            blocking);
  } catch (const std::exception&) {
    memory.remove_mapping(pointer);
    throw;
  }
  return pointer;
}

void Submission::enqueue_replay(std::shared_ptr<const core::Recording> recording) {
  will_use(recording->user_lists);
  if (!watch::is_on()) return enqueue(khr::kCommandBufferCommand, core::make_replay(std::move(recording)));
  waits_ = core::enqueue_separately(queue_, *recording, waits_);
  first_part_ = waits_.front();
  enqueue(khr::kCommandBufferCommand);
}

void require_host_reads(const core::Memory& memory) {
  require(!memory.has(CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS), CL_INVALID_OPERATION,
          "the memory object's flags forbid the host to read it");
}

void require_host_writes(const core::Memory& memory) {
  require(!memory.has(CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS), CL_INVALID_OPERATION,
          "the memory object's flags forbid the host to write it");
}

}  // namespace weft::api

// What every clEnqueue* has in common: the queue, the wait list and the event.
#pragma once

#include <CL/cl.h>

#include <memory>
#include <utility>
#include <vector>

#include "runtime/api/entry.h"
#include "runtime/core/image.h"
#include "runtime/core/memory.h"
#include "runtime/core/queue.h"
#include "runtime/core/transfer.h"

namespace weft::api {

class Submission {
 public:
  Submission(cl_command_queue queue, cl_uint wait_count, const cl_event* waits, cl_event* event);

  core::Context& context() const { return queue_.context(); }
  core::Device& device() const { return queue_.device(); }

  // Each is of the queue's context.
  core::Memory& memory(cl_mem handle) const { return object_in<core::Memory>(context(), handle); }
  core::Memory& buffer(cl_mem handle) const;
  core::Image& image(cl_mem handle) const;

  // Has clMemBlockingFreeINTEL wait for the command: for the USM at an address, if any, or for all in a kernel's lists.
  void will_use(const void* address);
  void will_use(std::vector<std::shared_ptr<core::PendingCommands>> user_lists) { user_lists_ = std::move(user_lists); }

  void enqueue(cl_command_type type, std::unique_ptr<core::Action> action = nullptr, cl_bool blocking = CL_FALSE);
  void enqueue_copy(cl_command_type type, core::Box from, core::Box to, const core::BoxSize& size,
                    cl_bool blocking = CL_FALSE);
  // Returns `pointer`, which is a part of `memory`.
  void* enqueue_map(cl_command_type type, core::Memory& memory, cl_map_flags flags, void* pointer, cl_bool blocking);

 private:
  core::Queue& queue_;
  std::vector<std::shared_ptr<scheduler::Command>> waits_;
  std::vector<std::shared_ptr<core::PendingCommands>> user_lists_;
  cl_event* event_;
};

void require_host_reads(const core::Memory& memory);
void require_host_writes(const core::Memory& memory);

}  // namespace weft::api

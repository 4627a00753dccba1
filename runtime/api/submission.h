// What every clEnqueue* has in common: the queue, the wait list and the event. Whatever a submission looks up, its
// command keeps alive until it ends, even a command that has nothing to do.
#pragma once

#include <CL/cl.h>

#include <memory>
#include <utility>
#include <vector>

#include "runtime/api/entry.h"
#include "runtime/core/holdings.h"
#include "runtime/core/image.h"
#include "runtime/core/memory.h"
#include "runtime/core/queue.h"
#include "runtime/core/replay.h"
#include "runtime/core/transfer.h"

namespace weft::api {

class Submission {
 public:
  Submission(cl_command_queue queue, cl_uint wait_count, const cl_event* waits, cl_event* event);
  virtual ~Submission() = default;

  core::Context& context() const { return queue_.context(); }
  core::Queue& queue() const { return queue_; }
  core::Device& device() const { return queue_.device(); }

  // Each is of the queue's context.
  core::Memory& memory(cl_mem handle);
  core::Memory& buffer(cl_mem handle);
  core::Image& image(cl_mem handle);

  void hold(std::shared_ptr<const void> object) { held_.add(std::move(object)); }
  // Holds the shared allocation at an address, if any, and has clMemBlockingFreeINTEL wait for the command.
  void will_use(const void* address);
  // Has it wait for the USM in a kernel's lists.
  void will_use(core::UserLists user_lists) { user_lists_ = std::move(user_lists); }

  void enqueue(cl_command_type type, std::unique_ptr<core::Action> action = nullptr, cl_bool blocking = CL_FALSE) {
    submit(type, std::move(action), blocking);
  }
  void enqueue_copy(cl_command_type type, const core::Box& from, const core::Box& to, const BoxSize& size,
                    cl_bool blocking = CL_FALSE);
  // Returns `pointer`, which is a part of `memory`.
  void* enqueue_map(cl_command_type type, core::Memory& memory, cl_map_flags flags, void* pointer, cl_bool blocking);
  void enqueue_replay(std::shared_ptr<const core::Recording> recording);

 protected:
  virtual void submit(cl_command_type type, std::unique_ptr<core::Action> action, cl_bool blocking);

  core::UserLists user_lists_;
  core::Holdings held_;

 private:
  core::Queue& queue_;
  std::vector<std::shared_ptr<scheduler::Command>> waits_;
  std::shared_ptr<scheduler::Command> first_part_;
  cl_event* event_;
};

void require_host_reads(const core::Memory& memory);
void require_host_writes(const core::Memory& memory);

}  // namespace weft::api

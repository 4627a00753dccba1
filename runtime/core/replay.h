// Runs what a command buffer has recorded.
//
// A replay is one command of its queue, which performs the recorded ones in turn: a command waits only for earlier
// ones, so that order always does. Observers get each as a command of its own, ordered only as the application asked.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "runtime/core/holdings.h"
#include "runtime/core/pending_commands.h"
#include "runtime/core/queue.h"

namespace weft::core {

struct RecordedCommand {
  cl_command_type type = CL_COMMAND_NDRANGE_KERNEL;
  Holdings held{};
  UserLists user_lists{};
  // Null if it has nothing to do. Any number of threads may perform it at once.
  std::unique_ptr<Action> action{};
  std::vector<size_t> waits{};  // The indices of the commands that it follows, for whatever reason.
};

// A buffer's commands at one time. An update makes a new one, so it changes no replay that is already enqueued.
struct Recording {
  explicit Recording(std::vector<std::shared_ptr<const RecordedCommand>> recorded);

  std::vector<std::shared_ptr<const RecordedCommand>> commands;
  UserLists user_lists;  // Those of all the commands, once each.
};

// It ends at the first command that fails.
std::unique_ptr<Action> make_replay(std::shared_ptr<const Recording> recording);

// Enqueues a command that stands for the replay's start, and then each recorded one. Returns them all, in that order.
std::vector<std::shared_ptr<scheduler::Command>> enqueue_separately(
    Queue& queue, const Recording& recording, std::span<const std::shared_ptr<scheduler::Command>> waits);

}  // namespace weft::core

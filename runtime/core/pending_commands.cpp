#include "runtime/core/pending_commands.h"

#include <atomic>

#include "scheduler/stream.h"

namespace weft::core {

using scheduler::Command;

void PendingCommands::add(const std::shared_ptr<Command>& command) {
  const std::scoped_lock lock(mutex_);
  if (commands_.size() == commands_.capacity()) {
    std::erase_if(commands_, [](const std::weak_ptr<Command>& earlier) { return earlier.expired(); });
    std::atomic_thread_fence(std::memory_order_acquire);
    // With half of the room free, sweeping costs each command a constant.
    commands_.reserve(2 * commands_.size());
  }
  commands_.push_back(command);
}

void PendingCommands::wait() const {
  std::unique_lock lock(mutex_);
  const std::vector<std::weak_ptr<Command>> commands = commands_;
  lock.unlock();
  for (const std::weak_ptr<Command>& pending : commands) {
    if (const std::shared_ptr<Command> command = pending.lock()) command->stream().wait(*command);
  }
  // Finding that a pointer has expired orders nothing.
  std::atomic_thread_fence(std::memory_order_acquire);
}

}  // namespace weft::core

#include "runtime/core/replay.h"

#include <algorithm>
#include <utility>

#include "runtime/base/command_buffer_api.h"

namespace weft::core {
namespace {

class Replay final : public Action {
 public:
  explicit Replay(std::shared_ptr<const Recording> recording) : recording_(std::move(recording)) {}

  void perform() override {
    for (const std::shared_ptr<const RecordedCommand>& command : recording_->commands) {
      if (command->action) command->action->perform();
    }
  }

 private:
  const std::shared_ptr<const Recording> recording_;
};

class ReplayOfOne final : public Action {
 public:
  explicit ReplayOfOne(std::shared_ptr<const RecordedCommand> command) : command_(std::move(command)) {}

  void describe(watch::Footprint& footprint) const override { command_->action->describe(footprint); }
  void perform() override { command_->action->perform(); }

 private:
  const std::shared_ptr<const RecordedCommand> command_;
};

}  // namespace

Recording::Recording(std::vector<std::shared_ptr<const RecordedCommand>> recorded) : commands(std::move(recorded)) {
  for (const std::shared_ptr<const RecordedCommand>& command : commands)
    user_lists.insert(user_lists.end(), command->user_lists.begin(), command->user_lists.end());
  std::ranges::sort(user_lists);
  user_lists.erase(std::ranges::unique(user_lists).begin(), user_lists.end());
}

std::unique_ptr<Action> make_replay(std::shared_ptr<const Recording> recording) {
  return std::make_unique<Replay>(std::move(recording));
}

std::vector<std::shared_ptr<scheduler::Command>> enqueue_separately(
    Queue& queue, const Recording& recording, std::span<const std::shared_ptr<scheduler::Command>> waits) {
  std::vector enqueued = {queue.enqueue(khr::kCommandBufferCommand, nullptr, {}, waits, false)};
  for (const std::shared_ptr<const RecordedCommand>& command : recording.commands) {
    std::vector<std::shared_ptr<scheduler::Command>> earlier;
    earlier.reserve(command->waits.size());
    for (const size_t index : command->waits) earlier.push_back(enqueued[1 + index]);
    if (earlier.empty()) earlier.push_back(enqueued.front());
    auto action = command->action ? std::make_unique<ReplayOfOne>(command) : nullptr;
    enqueued.push_back(queue.enqueue_part(command->type, std::move(action), earlier));
  }
  return enqueued;
}

}  // namespace weft::core

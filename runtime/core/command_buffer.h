// A command buffer: commands that are checked and planned once, and then replayed (replay.h) any number of times.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "runtime/base/command_buffer_api.h"
#include "runtime/core/kernel.h"
#include "runtime/core/object.h"
#include "runtime/core/queue.h"
#include "runtime/core/replay.h"
#include "runtime/launch/plan.h"

namespace weft::core {

class CommandBuffer;

// The properties of a buffer, or of one of its launches.
struct RecordingProperties {
  std::vector<cl_properties> list{};  // As it was given.
  cl_bitfield flags = 0;              // A buffer's flags, or a launch's updatable fields.
  cl_bitfield asserts = 0;
};

// A launch as the application has described it.
struct LaunchRequest {
  std::shared_ptr<Kernel> kernel;
  launch::Range range;
  bool has_local_size = false;
};

// The application's handle of a recorded launch. It lives as long as its buffer.
class MutableCommand : public Object<MutableCommand, _cl_mutable_command_khr, Kind::mutable_command> {
 public:
  static constexpr cl_int kInvalid = khr::kInvalidMutableCommand;
  static constexpr std::string_view kNoun = "mutable command";

  MutableCommand(CommandBuffer& buffer, RecordingProperties properties, LaunchRequest request);

  CommandBuffer& buffer() const { return buffer_; }
  const RecordingProperties& properties() const { return properties_; }
  Kernel& kernel() const { return *kernel_; }
  launch::Range range() const;

 private:
  friend class CommandBuffer;

  CommandBuffer& buffer_;
  const RecordingProperties properties_;
  const std::shared_ptr<Kernel> kernel_;
  // The buffer's lock guards these.
  LaunchRequest request_;  // In a mutable buffer, its kernel is a copy that the application cannot reach.
  size_t index_ = 0;
};

class CommandBuffer : public ContextObject<CommandBuffer, _cl_command_buffer_khr, Kind::command_buffer> {
 public:
  static constexpr cl_int kInvalid = khr::kInvalidCommandBuffer;
  static constexpr std::string_view kNoun = "command buffer";

  CommandBuffer(Queue& queue, RecordingProperties properties);

  Queue& queue() const { return *queue_; }
  const RecordingProperties& properties() const { return properties_; }
  bool is_mutable() const { return (properties_.flags & khr::kMutable) != 0; }
  khr::State state() const;

  // Throws unless a command with these sync points may be recorded now.
  void check_recording(std::span<const khr::SyncPoint> waits) const;
  khr::SyncPoint record(RecordedCommand command, std::span<const khr::SyncPoint> waits);

  struct RecordedLaunch {
    khr::SyncPoint point;
    MutableCommand& command;
  };

  // Throws as an enqueue does, but arguments that an update can set may be missing.
  RecordedLaunch record_launch(LaunchRequest request, RecordingProperties properties,
                               std::span<const khr::SyncPoint> waits);

  // Waits for the kernels' code, and throws if one cannot be compiled.
  void finalize();

  struct Change {
    MutableCommand* command;
    std::function<void(LaunchRequest&)> apply;
  };

  // Makes all the changes or, if it throws, none. Waits as `finalize` does.
  void update(std::span<const Change> changes);

  // Throws unless the buffer is executable.
  std::shared_ptr<const Recording> recording();

 private:
  friend class MutableCommand;

  void check_recording_under_lock(std::span<const khr::SyncPoint> waits) const;
  khr::SyncPoint append(RecordedCommand command, std::span<const khr::SyncPoint> waits);
  RecordedCommand plan(const LaunchRequest& request, bool may_lack_arguments) const;

  const std::shared_ptr<Queue> queue_;
  const RecordingProperties properties_;
  const bool is_in_order_;
  mutable std::mutex mutex_;
  bool is_finalized_ = false;
  std::vector<std::shared_ptr<const RecordedCommand>> commands_;
  std::vector<std::unique_ptr<MutableCommand>> launches_;
  size_t incomplete_launches_ = 0;  // They lack an argument.
  // Indices of commands: the last that precedes all later ones, if any, and the last that follows all earlier ones.
  std::optional<size_t> fence_;
  size_t last_to_follow_all_ = 0;
  std::shared_ptr<const Recording> recording_;  // Null until it is asked for, and again after an update.
};

}  // namespace weft::core

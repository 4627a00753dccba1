// A node of the command graph. Its stream's lock guards it, and its stream does everything that happens to it.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "scheduler/callback_thread.h"

namespace weft::scheduler {

class Stream;

enum class Phase : uint8_t { blocked, ready, running, ended };
inline constexpr size_t kPhaseCount = 4;

// How a command ended: one of these, or a negative code of its owner's choice.
using Outcome = int;
inline constexpr Outcome kSucceeded = 0;
inline constexpr Outcome kDependencyFailed = 1;

// When a command's own part began, if it first waited for code, and ended, if it went on with children. Otherwise 0.
struct OwnTimes {
  uint64_t start = 0;
  uint64_t end = 0;
};

// What a command does. It is destroyed before the command ends, along with whatever it kept alive.
class Work {
 public:
  virtual ~Work() = default;

  virtual Outcome run() noexcept = 0;
  // The application's own code may sleep or need a deep stack. It gets a thread that does not count as computing.
  virtual bool may_block() const { return false; }
  // After run().
  virtual OwnTimes own_times() const { return {}; }
};

class Command {
 public:
  Stream& stream() const { return *stream_; }
  Phase phase() const { return phase_.load(std::memory_order_acquire); }
  // Its work is done, and may already have let go of what it kept alive.
  bool is_ending() const { return is_ending_.load(std::memory_order_relaxed); }

  // These three hold once the command has ended.
  Outcome outcome() const { return outcome_; }
  uint64_t nanoseconds_at(Phase phase) const { return times_[static_cast<size_t>(phase)]; }
  uint64_t own_end_nanoseconds() const { return own_end_ != 0 ? own_end_ : nanoseconds_at(Phase::ended); }

  bool timed() const { return timed_; }

 private:
  friend class Stream;

  struct Dependent {
    std::shared_ptr<Command> command;
    bool shares_failure;
  };

  std::shared_ptr<Stream> stream_;
  std::unique_ptr<Work> work_;
  // Its first dependent, if that only follows it in the same stream. Most commands have no other.
  std::shared_ptr<Command> follower_;
  std::vector<Dependent> dependents_;
  std::unique_ptr<std::array<Callbacks, kPhaseCount>> observers_;
  // Its neighbours among the stream's unfinished commands.
  Command* earlier_ = nullptr;
  std::shared_ptr<Command> later_;
  Command* next_ready_ = nullptr;
  uint64_t sequence_ = 0;
  std::array<uint64_t, kPhaseCount> times_{};
  uint64_t own_end_ = 0;
  size_t blockers_ = 0;
  Outcome outcome_ = kSucceeded;
  std::atomic<Phase> phase_ = Phase::blocked;
  std::atomic<bool> is_ending_ = false;
  bool follows_all_ = false;
  bool timed_ = false;
  bool reserved_ = false;
  bool may_block_ = false;
  bool awaited_ = false;  // By a thread that sleeps.
};

}  // namespace weft::scheduler

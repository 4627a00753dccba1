// What a tuner does with launches from which it has nothing to learn. Launches read it without the tuner's lock, so
// threads that run the same kernel do not meet. One that is out of date costs only time.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <deque>
#include <vector>

#include "runtime/launch/code.h"
#include "runtime/launch/facts.h"
#include "runtime/launch/history.h"

namespace weft::launch {

// For one class of launches.
struct Routine {
  static constexpr uint64_t kAnyLaunch = ~uint64_t{0};

  size_t class_index = 0;
  uint64_t key = 0;
  std::vector<compiler::ValuedArgument> valued_arguments;  // What the key is made of.
  compiler::Facts facts;                                   // They imply those of the code.
  Code* code = nullptr;
  uint64_t most_items = kAnyLaunch;  // While the class is being tuned, a longer launch is timed.

  bool operator==(const Routine&) const = default;
};

class Routines {
 public:
  // Null if the tuner must see the launch. The result lives as long as this object.
  const Routine* find(const LaunchView& launch) const;
  bool is_published(const Routine* routine) const {
    return routine != nullptr && published_[routine->class_index].load(std::memory_order_relaxed) == routine;
  }

  // For one thread at a time.
  void publish(Routine routine);
  void withdraw_all();

 private:
  std::array<std::atomic<const Routine*>, kMaxClasses> published_{};
  std::deque<Routine> all_;
};

}  // namespace weft::launch

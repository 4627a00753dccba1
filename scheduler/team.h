// Splits one range of work over cores.
//
// A team of N is the calling thread and N - 1 helpers: threads of our own, lent to a oneTBB arena when a range is
// first shared. Each member has a part of the range, the same one every time, which keeps caches and NUMA pages warm.
// It takes that part in ascending chunks, and then chunks of the other parts.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>

#include "scheduler/allowance.h"

namespace weft::scheduler {

// Does the indices [first, end).
using RangeBody = std::function<void(uint64_t first, uint64_t end)>;

// How fast one kind of work went last time.
class Rate {
 public:
  // A guess, until there is a measurement.
  void assume(uint64_t picoseconds_per_unit);

 private:
  friend class Team;

  // The units done in the least time that is worth another thread; 0 until measured.
  std::atomic<uint64_t> units_per_slice_ = 0;
};

// Any number of threads may use a team at once. Its helpers end soon after it does.
class Team {
 public:
  Team(CpuList cpus, unsigned size);

  const CpuList& cpus() const { return cpus_; }
  unsigned size() const { return size_; }

  // Does [0, count) on up to `members` threads. Passes on an exception from `body`.
  void share(uint64_t count, uint64_t members, const RangeBody& body);

  // Does [0, count) on as many threads as pay off, which for a short range is the caller alone. Each index is `weight`
  // units of work. A range that proves longer than `rate` foretold is shared from there on.
  void run(uint64_t count, uint64_t weight, Rate& rate, const RangeBody& body);

  // While one of these lives, its thread shares no range with any team.
  class Alone {
   public:
    Alone();
    Alone(const Alone&) = delete;
    Alone& operator=(const Alone&) = delete;
    ~Alone();
  };

 private:
  struct Arena;
  class Helpers;
  class SharedRange;
  struct Effort {
    uint64_t indices = 0;
    uint64_t nanoseconds = 0;
  };

  Effort share_from(uint64_t first, uint64_t end, uint64_t members, const RangeBody& body);
  Effort start_alone(uint64_t count, bool expected_short, const RangeBody& body);
  Arena& arena();

  const CpuList cpus_;
  const unsigned size_;
  std::once_flag started_;
  std::shared_ptr<Helpers> helpers_;
  std::atomic<Arena*> arena_ = nullptr;
};

}  // namespace weft::scheduler

// Splits one range of work over cores.
//
// A team of N is the calling thread and up to N - 1 helpers. workload.h decides how many of them a range gets,
// seating.h which, and shared_range.h who does what. Each member has a part of the range, the same one every time,
// which keeps caches and NUMA pages warm.
//
// All that a team knows of its threads is in one Helpers object, which it can end and make anew: when the machine's
// topology has been read, and at a fork.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <shared_mutex>

#include "scheduler/allowance.h"
#include "scheduler/clock.h"
#include "scheduler/helpers.h"
#include "scheduler/workload.h"

namespace weft::scheduler {

// Any number of threads may use a team at once.
class Team {
 public:
  Team(CpuList cpus, unsigned size);
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;
  ~Team();

  const CpuList& cpus() const { return cpus_; }
  unsigned size() const { return size_; }
  // Whether it matters which member touches a page first.
  bool spans_nodes();

  // Does a range that would take one thread about this long. Passes on an exception from `body`.
  void share(const Workload& work, uint64_t nanoseconds, const RangeBody& body);
  // The same, but leaves no thread behind if the team had none.
  void share_in_passing(const Workload& work, uint64_t nanoseconds, const RangeBody& body);

  // Does a range on as many threads as pay off, which for a short one is the caller alone. A range that proves longer
  // than `rate` foretold is shared from there on.
  void run(const Workload& work, Rate& rate, const RangeBody& body);

  // While one of these lives, its thread shares no range with any team.
  class Alone {
   public:
    Alone();
    Alone(const Alone&) = delete;
    Alone& operator=(const Alone&) = delete;
    ~Alone();
  };

 private:
  class Forks;
  using Use = std::shared_lock<std::shared_mutex>;

  Effort share_among(const Workload& work, const Staffing& staffing, const RangeBody& body);
  Effort start_alone(const Workload& work, bool is_expected_short, Clock clock, const RangeBody& body);
  Use use_helpers(uint64_t placed_bytes);
  void dismiss();
  void dismiss_if_idle(const std::function<bool()>& is_still_wanted);
  bool needs_topology() const;

  const CpuList cpus_;
  const unsigned size_;
  // Each range that is shared holds it as a reader. Nobody waits to write, so it never holds a range up for long.
  std::shared_mutex gate_;
  // The first reader makes the helpers, and only a writer ends them.
  std::mutex making_;
  std::unique_ptr<Helpers> helpers_;
  std::atomic<bool> has_helpers_ = false;
  std::atomic<bool> is_seated_ = false;  // By the topology.
  std::atomic<bool> is_warm_ = false;    // Its helpers are there to stay.
};

}  // namespace weft::scheduler

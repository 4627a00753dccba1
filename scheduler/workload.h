// A range of work, and how many threads it repays. All is in integers, since it runs on the application's threads,
// whose floating-point flags must not change.
#pragma once

#include <atomic>
#include <cstdint>

namespace weft::scheduler {

struct Workload {
  uint64_t count() const { return end - first; }

  uint64_t first = 0;
  uint64_t end = 0;
  uint64_t weight = 1;  // Units of work in each index, such as the work-items of a group.
  uint64_t bytes = 0;   // Of the memory that it may touch.
  // An index may wait for a lower one, so all threads take them in ascending order.
  bool is_in_order = false;
};

// How a range is shared.
struct Staffing {
  unsigned members = 1;    // The threads that it needs. Whole crews come, so up to twice as many may.
  bool is_spread = false;  // Memory bandwidth may bound it, so it gets every node and cache before it fills one.
  uint64_t least_chunk = 1;
};

// For a range that would take one thread this long. A number of members that is near `usual` becomes that, since any
// other would move every part to another thread.
Staffing staffing_for(const Workload& work, uint64_t nanoseconds, unsigned team_size, unsigned usual = 0);

inline constexpr uint64_t kVeryLong = uint64_t{1} << 50;  // In nanoseconds.

// `value * numerator / denominator`, but no more than kVeryLong.
uint64_t scaled(uint64_t value, uint64_t numerator, uint64_t denominator);

// The shortest range that is shared.
uint64_t least_shared_nanoseconds();

// How fast one kind of work went last time, and how it was shared.
class Rate {
 public:
  // A guess, until there is a measurement.
  void assume(uint64_t picoseconds_per_unit);
  void measure(uint64_t units, uint64_t nanoseconds);

  bool is_known() const { return unit_picoseconds_.load(std::memory_order_relaxed) != 0; }
  // Whether this range is too short to repay reading the clock, as many before it have been.
  bool is_always_tiny(const Workload& work) const;
  void doubt() { tiny_in_a_row_.store(0, std::memory_order_relaxed); }
  // On one thread.
  uint64_t nanoseconds_for(const Workload& work) const;
  Staffing staff(const Workload& work, unsigned team_size);

 private:
  std::atomic<uint64_t> unit_picoseconds_ = 0;
  std::atomic<unsigned> usual_members_ = 0;
  std::atomic<unsigned> tiny_in_a_row_ = 0;
};

}  // namespace weft::scheduler

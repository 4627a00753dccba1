#include "scheduler/workload.h"

#include <algorithm>

namespace weft::scheduler {
namespace {

// Doubling a team adds one step to the tree of wakes, and each member's turn at the cache lines that all share.
constexpr uint64_t kWakeNanoseconds = 9'500;
constexpr uint64_t kMemberNanoseconds = 250;
// The usual number of members stays while it would be right for a range this many times longer or shorter.
constexpr uint64_t kLeeway = 2;
constexpr uint64_t kLeastChunkNanoseconds = 1'500;
// Less memory than this stays in a cache. No core moves bytes faster than the second, so such a range leaves most of
// its memory alone.
constexpr uint64_t kLeastSpreadBytes = 4 << 20;
constexpr uint64_t kMostBytesPerNanosecond = 64;
// One slow run may be a cold cache or a preemption, so it changes a rate by no more than this factor.
constexpr uint64_t kMaxSlowdown = 4;
constexpr uint64_t kTinyNanoseconds = 2'000;
constexpr unsigned kTinyToTrust = 32;

uint64_t nanoseconds_to_repay(unsigned members) { return members * (kWakeNanoseconds + members * kMemberNanoseconds); }

// A power of two or the whole team, so that different ranges over the same memory are often split alike.
unsigned members_repaid(uint64_t nanoseconds, unsigned team_size) {
  unsigned members = 1;
  while (members < team_size && nanoseconds >= nanoseconds_to_repay(std::min(2 * members, team_size))) members *= 2;
  return std::min(members, team_size);
}

}  // namespace

uint64_t scaled(uint64_t value, uint64_t numerator, uint64_t denominator) {
  if (uint64_t product = 0; !__builtin_mul_overflow(value, numerator, &product))
    return std::min(product / denominator, kVeryLong);
  return static_cast<uint64_t>(std::min<__uint128_t>(__uint128_t{value} * numerator / denominator, kVeryLong));
}

uint64_t least_shared_nanoseconds() { return nanoseconds_to_repay(2); }

Staffing staffing_for(const Workload& work, uint64_t nanoseconds, unsigned team_size, unsigned usual) {
  unsigned members = members_repaid(nanoseconds, team_size);
  if (usual > 1 && usual != members && usual >= members_repaid(nanoseconds / kLeeway, team_size) &&
      usual <= members_repaid(nanoseconds * kLeeway, team_size))
    members = usual;
  if (members == 1) return {};
  return {.members = static_cast<unsigned>(std::min<uint64_t>(members, work.count())),
          .is_spread = work.bytes >= kLeastSpreadBytes && work.bytes / kMostBytesPerNanosecond <= nanoseconds,
          .least_chunk = 1 + scaled(work.count(), kLeastChunkNanoseconds, nanoseconds)};
}

void Rate::assume(uint64_t picoseconds_per_unit) {
  if (picoseconds_per_unit != 0 && !is_known())
    unit_picoseconds_.store(picoseconds_per_unit, std::memory_order_relaxed);
}

// Small changes are not stored, so that threads which launch the same work do not fight over the cache line.
void Rate::measure(uint64_t units, uint64_t nanoseconds) {
  const unsigned tiny = tiny_in_a_row_.load(std::memory_order_relaxed);
  const unsigned now_tiny = nanoseconds < kTinyNanoseconds ? std::min(tiny + 1, kTinyToTrust) : 0;
  if (now_tiny != tiny) tiny_in_a_row_.store(now_tiny, std::memory_order_relaxed);
  const uint64_t known = unit_picoseconds_.load(std::memory_order_relaxed);
  const uint64_t measured = 1 + scaled(nanoseconds, 1000, units);
  if (measured > known + known / 4 || measured < known - known / 5)
    unit_picoseconds_.store(known == 0 ? measured : std::min(measured, known * kMaxSlowdown),
                            std::memory_order_relaxed);
}

bool Rate::is_always_tiny(const Workload& work) const {
  return tiny_in_a_row_.load(std::memory_order_relaxed) == kTinyToTrust && nanoseconds_for(work) < kTinyNanoseconds;
}

uint64_t Rate::nanoseconds_for(const Workload& work) const {
  return scaled(work.count() * work.weight, unit_picoseconds_.load(std::memory_order_relaxed), 1000);
}

Staffing Rate::staff(const Workload& work, unsigned team_size) {
  const unsigned usual = usual_members_.load(std::memory_order_relaxed);
  const Staffing staffing = staffing_for(work, nanoseconds_for(work), team_size, usual);
  if (staffing.members != usual) usual_members_.store(staffing.members, std::memory_order_relaxed);
  return staffing;
}

}  // namespace weft::scheduler

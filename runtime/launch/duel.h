// Decides between two versions of a kernel's code, from the times of launches that the application makes anyway.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

namespace weft::launch {

struct Duel {
  enum Side : uint8_t { kChampion, kChallenger };

  // A round is ABBA, which is fair to an application that alternates between a light launch and a heavy one.
  Side next() const { return (times[0].size() + times[1].size() + 1) % 4 < 2 ? kChampion : kChallenger; }

  // Once that is clear, gives the challenger's time as a share of the champion's.
  std::optional<double> record(Side side, uint64_t nanoseconds, uint64_t items);

  std::array<std::vector<uint64_t>, 2> times;  // Of each side, in picoseconds for a work-item.
  uint64_t total_nanoseconds = 0;
  bool is_between_whole_launches = false;  // Otherwise, a turn may be a slice.
};

inline uint64_t picoseconds_each(uint64_t nanoseconds, uint64_t items) { return 1 + 1000 * nanoseconds / items; }

}  // namespace weft::launch

#include "runtime/launch/duel.h"

#include <algorithm>

namespace weft::launch {
namespace {

// A challenger that is this much slower in every turn is too costly to time again.
constexpr uint64_t kHopelessFactor = 3;
constexpr double kClearMargin = 1.3;
constexpr size_t kLeastRounds = 3;
constexpr size_t kMostRounds = 15;
constexpr uint64_t kLeastNanoseconds = 20'000'000;

}  // namespace

std::optional<double> Duel::record(Side side, uint64_t nanoseconds, uint64_t items) {
  // Launches on several threads may have been given the same turn.
  if (side != next()) return std::nullopt;
  times[side].push_back(picoseconds_each(nanoseconds, items));
  total_nanoseconds += nanoseconds;
  const size_t rounds = times[kChampion].size() / 2;
  if (times[kChampion].size() != 2 * rounds || times[kChallenger].size() != 2 * rounds) return std::nullopt;

  const auto total = [&](Side of, size_t round) {
    return static_cast<double>(times[of][2 * round] + times[of][2 * round + 1]);
  };
  std::vector<double> ratios(rounds);
  for (size_t round = 0; round < rounds; ++round) ratios[round] = total(kChallenger, round) / total(kChampion, round);
  std::ranges::sort(ratios);
  const bool is_hopeless = std::ranges::min(times[kChallenger]) > kHopelessFactor * std::ranges::max(times[kChampion]);
  const bool is_clear = rounds > 1 && (ratios.front() > kClearMargin || ratios.back() < 1 / kClearMargin);
  // Short launches need many rounds to even out the noise.
  const bool has_enough = rounds >= kMostRounds || (rounds >= kLeastRounds && total_nanoseconds >= kLeastNanoseconds);
  return is_hopeless || is_clear || has_enough ? std::optional(ratios[rounds / 2]) : std::nullopt;
}

}  // namespace weft::launch

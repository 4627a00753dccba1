// Decides between two versions of a kernel's code, from the times of launches that the application makes anyway.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <vector>

namespace weft::launch {

class Duel {
 public:
  enum Side : uint8_t { kChampion, kChallenger };

  // The challenger wins if its time is under this share of the champion's.
  explicit Duel(double winning_ratio) : winning_ratio_(winning_ratio) {}

  // In the order ABBA, which is fair to an application that alternates between a light launch and a heavy one.
  Side next() { return (turn_++ + 1) % 4 < 2 ? kChallenger : kChampion; }

  // Gives the winner once it is clear.
  std::optional<Side> record(Side side, uint64_t nanoseconds, uint64_t items) {
    paces_[side].push_back(static_cast<double>(nanoseconds) / static_cast<double>(items));
    nanoseconds_ += nanoseconds;
    const size_t pairs = std::min(paces_[kChampion].size(), paces_[kChallenger].size());
    if (pairs == 0) return std::nullopt;

    std::vector<double> ratios(pairs);
    for (size_t pair = 0; pair < pairs; ++pair) ratios[pair] = paces_[kChallenger][pair] / paces_[kChampion][pair];
    std::ranges::sort(ratios);
    if (ratios.front() > (pairs == 1 ? kRout : kClearMargin)) return kChampion;
    if (pairs > 1 && ratios.back() < 1 / kClearMargin) return kChallenger;
    if (pairs < kLeastPairs || (nanoseconds_ < kLeastNanoseconds && pairs < kMostPairs)) return std::nullopt;
    return ratios[pairs / 2] < winning_ratio_ ? kChallenger : kChampion;
  }

 private:
  static constexpr double kRout = 2;
  static constexpr double kClearMargin = 1.25;
  static constexpr size_t kLeastPairs = 5;
  static constexpr size_t kMostPairs = 31;
  static constexpr uint64_t kLeastNanoseconds = 30'000'000;

  double winning_ratio_;
  unsigned turn_ = 0;
  uint64_t nanoseconds_ = 0;
  std::array<std::vector<double>, 2> paces_;
};

}  // namespace weft::launch

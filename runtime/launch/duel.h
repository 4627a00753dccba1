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

  // A round is ABBA, which is fair to an application that alternates between a light launch and a heavy one.
  Side next() { return (turn_++ + 1) % 4 < 2 ? kChallenger : kChampion; }

  // Gives the winner once it is clear.
  std::optional<Side> record(Side side, uint64_t nanoseconds, uint64_t items) {
    rates_[side].push_back(static_cast<double>(nanoseconds) / static_cast<double>(items));
    nanoseconds_ += nanoseconds;
    const size_t rounds = std::min(rates_[kChampion].size(), rates_[kChallenger].size()) / 2;
    if (rounds == 0) return std::nullopt;

    std::vector<double> ratios(rounds);
    for (size_t round = 0; round < rounds; ++round) ratios[round] = total(kChallenger, round) / total(kChampion, round);
    std::ranges::sort(ratios);
    if (ratios.front() > kClearMargin) return kChampion;
    if (ratios.back() < 1 / kClearMargin) return kChallenger;
    // Short launches need many rounds to even out the noise, and long ones need few.
    const bool has_enough =
        rounds >= kLeastRounds ? nanoseconds_ >= kLeastNanoseconds : nanoseconds_ >= kAmpleNanoseconds;
    if (!has_enough && rounds < kMostRounds) return std::nullopt;
    return ratios[rounds / 2] < winning_ratio_ ? kChallenger : kChampion;
  }

 private:
  static constexpr double kClearMargin = 1.4;
  static constexpr size_t kLeastRounds = 3;
  static constexpr size_t kMostRounds = 15;
  static constexpr uint64_t kLeastNanoseconds = 30'000'000;
  static constexpr uint64_t kAmpleNanoseconds = 100'000'000;

  double total(Side side, size_t round) const { return rates_[side][2 * round] + rates_[side][2 * round + 1]; }

  double winning_ratio_;
  unsigned turn_ = 0;
  uint64_t nanoseconds_ = 0;
  std::array<std::vector<double>, 2> rates_;
};

}  // namespace weft::launch

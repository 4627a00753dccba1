// Random choices that depend only on the seed, unlike the standard library's distributions.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <random>
#include <vector>

namespace weft::random {

class Dice {
 public:
  explicit Dice(uint64_t seed) : engine_(seed) {}

  uint64_t bits() { return engine_(); }
  int below(int64_t count) { return static_cast<int>(bits() % static_cast<uint64_t>(count)); }
  int between(int64_t low, int64_t high) { return static_cast<int>(low) + below(high - low + 1); }
  bool percent(int chance) { return below(100) < chance; }

  template <typename T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[bits() % choices.size()];
  }

  template <typename T>
  T pick(const std::vector<T>& choices) {
    return choices[bits() % choices.size()];
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace weft::random

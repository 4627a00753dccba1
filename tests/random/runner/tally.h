// Counts how often each of the compiler's transformations, and each pair of them, was in a variant that ran.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "compiler/transformations.h"

namespace weft::random {

// Holds no pointers, so that processes can share it.
class Tally {
 public:
  // Takes one variant's names, between spaces.
  void add(const std::string& names);

  bool has_seen_all() const;
  std::string report() const;

 private:
  static constexpr size_t kCount = compiler::kTransformationNames.size();

  uint64_t variants_ = 0;
  std::array<std::array<uint64_t, kCount>, kCount> together_ = {};  // The diagonal counts each one alone.
};

}  // namespace weft::random

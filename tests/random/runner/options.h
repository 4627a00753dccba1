// The command line of random_kernels.
#pragma once

#include <cstdint>
#include <span>

namespace weft::random {

struct Options {
  uint64_t first = 0;
  uint64_t count = 1;
  uint64_t launches = 0;
  unsigned seconds = 120;
  bool print = false;
  bool shrink = false;
  bool portable = false;
  bool tally = false;
  bool cover = false;
};

// Throws std::invalid_argument, with the usage as its text.
Options parse_options(std::span<char*> arguments);

}  // namespace weft::random

// Launches one kernel many times under Weft's tuner, through stages that break its facts, and checks every launch.
#pragma once

#include <vector>

#include "tests/random/runner/device.h"
#include "tests/random/runner/variant_log.h"

namespace weft::random {

// Totals over all kernels.
struct Tuning {
  uint64_t launches = 0;
  uint64_t duels = 0;
  uint64_t wins = 0;
};

// The stages share `launches` out. Each goes on past its share, for a while, until a tuned variant has run in it.
Verdict relaunch(const Device& device, const std::vector<Case>& stages, uint64_t launches, VariantLog& log,
                 Tuning& tuning);

}  // namespace weft::random

// When tuning may take a core from the application.
#pragma once

#include <cstdint>
#include <optional>

#include "runtime/launch/candidates.h"
#include "runtime/launch/compile_queue.h"
#include "runtime/launch/history.h"

namespace weft::launch {

// Time that kernels have run for in this process.
void count_run_time(uint64_t nanoseconds);

// What the application loses to the candidate's compile, if its team has this many threads.
inline uint64_t cost_of(const Candidate& candidate, unsigned threads) {
  return candidate.compile_nanoseconds / threads;
}

struct Earnings {
  uint64_t of_class;    // In all processes.
  uint64_t in_earlier;  // Of the whole kernel, in earlier processes.
  uint64_t expected;    // Still to come in the launch that is running.
};

// The priority at which the candidate can be compiled now, if at any.
std::optional<Priority> affordable(const Candidate& candidate, const History& history, const Earnings& earnings,
                                   unsigned threads);
// For a compile that has been started.
void count_cost(const Candidate& candidate, Priority priority, unsigned threads);

}  // namespace weft::launch

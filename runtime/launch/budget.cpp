#include "runtime/launch/budget.h"

#include <atomic>

#include "scheduler/clock.h"

namespace weft::launch {
namespace {

// Of a kernel's time in all processes, and of all kernels' time in this one.
constexpr double kShareOfKernel = 0.25;
constexpr double kShareOfProcess = 0.15;
constexpr double kShareOfProcessForBaseline = 1.2;
// A compile that has not found idle time after this many times its own worth takes a core after all.
constexpr double kOverdueFactor = 8;

std::atomic<uint64_t> run_here = 0;
std::atomic<uint64_t> spent_here = 0;
std::atomic<uint64_t> spent_idly = 0;
const uint64_t kStart = scheduler::now_nanoseconds();

bool is_within(uint64_t cost, double share, uint64_t time) {
  return static_cast<double>(cost) <= share * static_cast<double>(time);
}

}  // namespace

void count_run_time(uint64_t nanoseconds) { run_here.fetch_add(nanoseconds, std::memory_order_relaxed); }

void count_cost(const Candidate& candidate, Priority priority, unsigned threads) {
  if (priority == Priority::idle) {
    spent_idly.fetch_add(candidate.compile_nanoseconds, std::memory_order_relaxed);
  } else {
    spent_here.fetch_add(cost_of(candidate, threads), std::memory_order_relaxed);
  }
}

// A kernel is expected to run for as long again as it has so far.
std::optional<Priority> affordable(const Candidate& candidate, const History& history, const Earnings& earnings,
                                   unsigned threads) {
  const uint64_t cost = cost_of(candidate, threads);
  if (!is_within(cost, candidate.gain, earnings.of_class + earnings.expected)) return std::nullopt;
  // Replacing baseline code is free of this limit, until compiles that have not ended have used it up.
  if (!is_within(history.spent_nanoseconds + (candidate.replaces_baseline ? 0 : cost), kShareOfKernel,
                 history.run_nanoseconds + earnings.expected))
    return std::nullopt;
  // No one run of a program is to be much slower for what earlier runs have earned.
  const double share = candidate.replaces_baseline ? kShareOfProcessForBaseline : kShareOfProcess;
  if (is_within(spent_here + cost, share, run_here + earnings.expected))
    return candidate.replaces_baseline ? Priority::urgent : Priority::normal;
  // One that was dropped had begun too late in its process.
  const double patience = history.spent_nanoseconds == 0 ? kOverdueFactor : 1;
  if (candidate.replaces_baseline && is_within(cost, candidate.gain / patience, earnings.in_earlier))
    return Priority::urgent;
  // An idle thread also gets a core whenever a worker yields between launches, and the next launch pays for that.
  const bool has_spare_time =
      spent_idly + candidate.compile_nanoseconds + run_here < scheduler::now_nanoseconds() - kStart;
  return has_spare_time ? std::optional(Priority::idle) : std::nullopt;
}

}  // namespace weft::launch

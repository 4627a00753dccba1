#include "tests/random/runner/relaunch.h"

#include <chrono>
#include <string>

namespace weft::random {
namespace {

using Clock = std::chrono::steady_clock;

// The tuner may rightly have nothing more to try. But a run in which it never tried anything fails, and a busy machine
// must not cause that.
constexpr std::chrono::milliseconds kPatience{700};
constexpr std::chrono::seconds kPatienceForFirstDuel{30};

Verdict run_stages(const Device& device, const std::vector<Case>& stages, uint64_t share, VariantLog& log,
                   Tuning& tuning) {
  const cl::Kernel kernel = device.build(stages.front().program);
  for (size_t stage = 0; stage < stages.size(); ++stage) {
    Trial trial(device, kernel, stages[stage]);
    const int earlier_duels = log.read().duels();
    const Clock::time_point end = Clock::now() + (stage == 0 && tuning.duels == 0 ? kPatienceForFirstDuel : kPatience);
    for (uint64_t launch = 0; launch <= share || (log.read().duels() == earlier_duels && Clock::now() < end);
         ++launch) {
      ++tuning.launches;
      Verdict verdict = trial.run();
      if (verdict.kind == Verdict::Kind::right) continue;
      verdict.explanation.insert(0,
                                 "at launch " + std::to_string(launch) + " of stage " + std::to_string(stage) + ", ");
      return verdict;
    }
  }
  return {};
}

}  // namespace

Verdict relaunch(const Device& device, const std::vector<Case>& stages, uint64_t launches, VariantLog& log,
                 Tuning& tuning) {
  Verdict verdict = unless_refused([&] { return run_stages(device, stages, launches / stages.size(), log, tuning); });
  tuning.duels += log.read().duels();
  tuning.wins += log.read().wins();
  return verdict;
}

}  // namespace weft::random

#include "benchmarks/model/costs.h"

#include <algorithm>
#include <atomic>
#include <barrier>
#include <chrono>
#include <latch>
#include <thread>
#include <vector>

#include "scheduler/clock.h"
#include "scheduler/helpers.h"
#include "scheduler/shared_range.h"

namespace weft::model {
namespace {

using scheduler::now_nanoseconds;

constexpr int kSamples = 101;
constexpr std::chrono::milliseconds kUntilAsleep{3};
constexpr unsigned kManyThreads = 256;

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

double since(uint64_t start) { return static_cast<double>(now_nanoseconds() - start); }

struct Wake {
  double call;
  double arrival;
};

// Of one helper, in a team that has started all its threads.
Wake measure_wake(unsigned team_size, std::chrono::milliseconds pause) {
  scheduler::Helpers helpers(scheduler::Seating({}, scheduler::allowed_cpus(), team_size));
  std::latch all_started(team_size);
  helpers.share({.end = team_size}, {.members = team_size}, [&](abi::Chunks&) { all_started.arrive_and_wait(); });
  std::this_thread::sleep_for(100 * kUntilAsleep);
  std::vector<double> calls;
  std::vector<double> arrivals;
  for (int sample = 0; sample < kSamples; ++sample) {
    std::this_thread::sleep_for(pause);
    std::atomic<double> arrival = 0;
    const uint64_t start = now_nanoseconds();
    helpers.share({.end = 2}, {.members = 2}, [&](abi::Chunks& chunks) {
      if (chunks.first != 0) return arrival.store(since(start));
      calls.push_back(since(start));
      while (arrival == 0) std::this_thread::yield();
    });
    arrivals.push_back(std::max(arrival - calls.back(), 0.0));
  }
  return {median(calls), median(arrivals)};
}

double measure_line() {
  constexpr unsigned kPasses = 200'000;
  std::atomic<unsigned> ball = 0;
  const auto play = [&](unsigned side) {
    scheduler::confine(pthread_self(), {scheduler::allowed_cpus()[side]});
    for (unsigned pass = side; pass < kPasses; pass += 2) {
      while (ball.load(std::memory_order_acquire) != pass) {
      }
      ball.store(pass + 1, std::memory_order_release);
    }
  };
  const uint64_t start = now_nanoseconds();
  {
    const std::jthread one(play, 0);
    const std::jthread other(play, 1);
  }
  return since(start) / kPasses;
}

double measure_part() {
  struct Idle final : scheduler::SharedRange {
    using SharedRange::SharedRange;
    void wake(const scheduler::Lineup::Call& /*call*/) noexcept override {}
  };
  const scheduler::Seating seating({}, {}, kManyThreads);
  std::vector<double> times;
  for (int sample = 0; sample < kSamples; ++sample) {
    const uint64_t start = now_nanoseconds();
    const Idle range({.end = 1 << 20}, seating.lineup(0, {.members = kManyThreads}), 1);
    times.push_back(since(start) / kManyThreads);
  }
  return median(times);
}

}  // namespace

double measure_bandwidth(const scheduler::CpuList& cpus) {
  constexpr int kRounds = 5;
  const size_t count = std::max<size_t>((size_t{64} << 20) / cpus.size(), 4 << 20);
  std::vector<uint64_t> marks;
  marks.reserve(kRounds + 1);
  std::barrier together(static_cast<ptrdiff_t>(cpus.size()), [&]() noexcept { marks.push_back(now_nanoseconds()); });
  std::atomic<float> used = 0;
  {
    std::vector<std::jthread> threads;
    threads.reserve(cpus.size());
    for (const unsigned cpu : cpus) {
      threads.emplace_back([&, cpu] {
        scheduler::confine(pthread_self(), {cpu});
        std::vector<float> values(count, 1);
        together.arrive_and_wait();
        for (int round = 0; round < kRounds; ++round) {
          for (float& value : values) value += 1;
          together.arrive_and_wait();
        }
        used = values[count / 2];
      });
    }
  }
  uint64_t best = ~uint64_t{0};
  for (int round = 0; round < kRounds; ++round) best = std::min(best, marks[round + 1] - marks[round]);
  return static_cast<double>(2 * sizeof(float) * count * cpus.size()) / static_cast<double>(best);
}

Costs measure_costs() {
  const Wake awake = measure_wake(2, {});
  const Wake asleep = measure_wake(2, kUntilAsleep);
  const Wake among_many = measure_wake(kManyThreads, kUntilAsleep);
  const Wake awake_among_many = measure_wake(kManyThreads, {});
  return {.line = measure_line(),
          .part = measure_part(),
          .call_awake = awake.call,
          .arrival_awake = awake.arrival,
          .call_asleep = asleep.call,
          .arrival_asleep = asleep.arrival,
          .sleeper = std::max(among_many.call - asleep.call, 0.0) / kManyThreads,
          .sleeper_if_awake = std::max(awake_among_many.call - awake.call, 0.0) / kManyThreads,
          .core_bandwidth = measure_bandwidth({scheduler::allowed_cpus().front()})};
}

}  // namespace weft::model

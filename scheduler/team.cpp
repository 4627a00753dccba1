#include "scheduler/team.h"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <algorithm>
#include <cstdlib>
#include <exception>
#include <memory>
#include <semaphore>
#include <system_error>
#include <utility>
#include <vector>

#include "scheduler/clock.h"
#include "scheduler/hand_over.h"
#include "scheduler/placement.h"
#include "scheduler/thread.h"

namespace weft::scheduler {
namespace {

// About what it costs to wake a helper, and to start them all.
constexpr uint64_t kSliceNanoseconds = 10'000;
constexpr uint64_t kStartNanoseconds = 100'000;
// One slow run may be a cold cache or a preemption, so it lowers a rate by no more than this factor.
constexpr uint64_t kMaxSlowdown = 4;
// A range that starts alone is first timed after this fraction of one member's part.
constexpr uint64_t kSamplesPerPart = 8;

// A helper's worker index in its team. Every other thread has index 0.
thread_local unsigned own_index = 0;
thread_local unsigned reasons_to_be_alone = 0;

// One member's part of a range, on a cache line of its own.
class alignas(128) Part {
 public:
  void assign(uint64_t first, uint64_t end) {
    next_.store(first, std::memory_order_relaxed);
    end_ = end;
    smallest_chunk_ = std::max<uint64_t>((end - first) / 256, 1);
    largest_chunk_ = std::max<uint64_t>((end - first) / 16, 1);
  }

  bool claim() { return !claimed_.exchange(true, std::memory_order_relaxed); }

  // Returns how many indices this thread did. Chunks shrink towards the end, so that members finish together.
  uint64_t drain(const RangeBody& body) {
    uint64_t done = 0;
    uint64_t first = next_.load(std::memory_order_relaxed);
    while (first < end_) {
      const uint64_t left = end_ - first;
      const uint64_t chunk = std::min(left, std::clamp(left / 4, smallest_chunk_, largest_chunk_));
      if (!next_.compare_exchange_weak(first, first + chunk, std::memory_order_relaxed)) continue;
      body(first, first + chunk);
      done += chunk;
      first = next_.load(std::memory_order_relaxed);
    }
    return done;
  }

 private:
  std::atomic<uint64_t> next_ = 0;
  std::atomic<bool> claimed_ = false;
  uint64_t end_ = 0;
  uint64_t smallest_chunk_ = 1;
  uint64_t largest_chunk_ = 1;
};

}  // namespace

// One range, while a team works on it.
class Team::SharedRange {
 public:
  SharedRange(uint64_t first, uint64_t count, uint64_t members, const RangeBody& body) : parts_(members), body_(body) {
    for (uint64_t index = 0; index < members; ++index) {
      const uint64_t length = count / members + (index < count % members ? 1 : 0);
      parts_[index].assign(first, first + length);
      first += length;
    }
  }

  // Isolation keeps the caller from taking on another caller's range while it waits for its own.
  Effort run(tbb::task_arena& arena) {
    // A helper reads the capture before it can take the hand-over.
    const auto member = [this](size_t index) __attribute__((no_sanitize("thread"))) { work_as(index); };
    start_.give();
    arena.execute([&] {
      tbb::this_task_arena::isolate(
          [&] { tbb::parallel_for(size_t{0}, parts_.size(), member, tbb::simple_partitioner()); });
    });
    end_.take();
    if (failure_) std::rethrow_exception(failure_);
    return callers_effort_;
  }

 private:
  void work_as(size_t member) {
    start_.take();
    try {
      const uint64_t start = now_nanoseconds();
      const uint64_t done = take_part();
      if (member == 0) callers_effort_ = {.indices = done, .nanoseconds = now_nanoseconds() - start};
    } catch (...) {
      if (!failed_.test_and_set()) failure_ = std::current_exception();
    }
    end_.give();
  }

  // Each member starts on a different part, so an index that waits for a lower one is never left waiting.
  uint64_t take_part() {
    size_t home = own_index % parts_.size();
    while (!parts_[home].claim()) home = (home + 1) % parts_.size();
    uint64_t done = 0;
    for (size_t step = 0; step < parts_.size(); ++step) done += parts_[(home + step) % parts_.size()].drain(body_);
    return done;
  }

  std::vector<Part> parts_;
  Effort callers_effort_;
  std::atomic_flag failed_;
  std::exception_ptr failure_;
  HandOver start_;
  HandOver end_;
  const RangeBody& body_;
};

// Every slot is reserved for our threads and callers, so oneTBB starts none of its own.
struct Team::Arena {
  Arena(int helpers, int callers) : tasks(helpers + callers, helpers + callers), caller_slots(callers), waits(helpers) {
    tasks.initialize();
  }

  tbb::task_arena tasks;
  std::counting_semaphore<> caller_slots;
  std::vector<tbb::task_group> waits;  // One for each helper.
};

// Waiting for a task that is never run keeps a thread in the arena, asleep when there is nothing to steal. It leaves
// when that task is destroyed, with this object.
class Team::Helpers {
 public:
  explicit Helpers(int team_size) : arena_(std::make_shared<Arena>(team_size - 1, team_size + 4)) {}

  Arena& arena() const { return *arena_; }

  void start(const CpuList& cpus) {
    for (unsigned index = 1; index <= arena_->waits.size(); ++index) {
      never_run_.push_back(arena_->waits[index - 1].defer([] {}));
      threads_.push_back(start_thread("weft-helper", [arena = arena_, index] {
        own_index = index;
        arena->tasks.execute([&] { arena->waits[index - 1].wait(); });
      }));
      confine(threads_.back(), cpus);
    }
  }

  // Reading the topology is slow, so the helpers work unplaced meanwhile. It also loads libraries, which must not
  // happen while exit() destroys them.
  static void place_in_background(const std::shared_ptr<Helpers>& helpers, const CpuList& cpus) {
    static std::mutex busy;
    static bool exiting = false;
    [[maybe_unused]] static const int kWatchingExit = std::atexit([] {
      if (threads_lost_in_fork()) return;
      const std::scoped_lock lock(busy);
      exiting = true;
    });
    start_thread("weft-placement", [helpers, cpus] {
      const std::scoped_lock lock(busy);
      if (exiting) return;
      const std::vector<CpuList> places = worker_places(machine(), cpus);
      for (size_t index = 1; index <= helpers->threads_.size(); ++index)
        confine(helpers->threads_[index - 1], places[index]);
    });
  }

 private:
  const std::shared_ptr<Arena> arena_;
  std::vector<tbb::task_handle> never_run_;
  std::vector<pthread_t> threads_;
};

void Rate::assume(uint64_t picoseconds_per_unit) {
  if (picoseconds_per_unit != 0 && units_per_slice_.load(std::memory_order_relaxed) == 0)
    units_per_slice_.store(1 + 1000 * kSliceNanoseconds / picoseconds_per_unit, std::memory_order_relaxed);
}

Team::Alone::Alone() { ++reasons_to_be_alone; }

Team::Alone::~Alone() { --reasons_to_be_alone; }

Team::Team(CpuList cpus, unsigned size) : cpus_(std::move(cpus)), size_(size) {}

Team::Arena& Team::arena() {
  std::call_once(started_, [this] {
    helpers_ = std::make_shared<Helpers>(static_cast<int>(size_));
    arena_ = &helpers_->arena();
    try {
      helpers_->start(cpus_);
      // A team with fewer threads than CPUs shares them with others, and only the operating system knows which are
      // free.
      if (size_ == cpus_.size()) Helpers::place_in_background(helpers_, cpus_);
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): fewer helpers only cost time.
    }
  });
  return *arena_;
}

void Team::share(uint64_t count, uint64_t members, const RangeBody& body) { share_from(0, count, members, body); }

// Returns what the calling thread did.
Team::Effort Team::share_from(uint64_t first, uint64_t end, uint64_t members, const RangeBody& body) {
  const uint64_t count = end - first;
  members = std::min({members, count, uint64_t{size_}});
  // With no slot left, more threads are at work than there are cores.
  if (members <= 1 || reasons_to_be_alone != 0 || !arena().caller_slots.try_acquire()) {
    const uint64_t start = now_nanoseconds();
    body(first, end);
    return {.indices = count, .nanoseconds = now_nanoseconds() - start};
  }
  const auto release = [](Arena* arena) { arena->caller_slots.release(); };
  const std::unique_ptr<Arena, decltype(release)> slot(arena_, release);

  return SharedRange(first, count, members, body).run(slot->tasks);
}

Team::Effort Team::start_alone(uint64_t count, bool expected_short, const RangeBody& body) {
  const uint64_t least_sample = arena_ == nullptr ? kStartNanoseconds : kSliceNanoseconds;
  const uint64_t start = now_nanoseconds();
  uint64_t step = std::max<uint64_t>(count / (kSamplesPerPart * size_), 1);
  Effort effort;
  while (effort.indices < count) {
    if (effort.nanoseconds >= least_sample) {
      const uint64_t per_slice = std::max<uint64_t>(effort.indices * kSliceNanoseconds / effort.nanoseconds, 1);
      const uint64_t members = (count - effort.indices) / per_slice;
      if (members > 1) return share_from(effort.indices, count, members, body);
    }
    const uint64_t end = effort.indices + std::min(step, count - effort.indices);
    body(effort.indices, end);
    effort = {.indices = end, .nanoseconds = now_nanoseconds() - start};
    if (expected_short) step *= 16;
  }
  return effort;
}

void Team::run(uint64_t count, uint64_t weight, Rate& rate, const RangeBody& body) {
  if (size_ == 1 || count == 1) {
    body(0, count);
    return;
  }
  const uint64_t known = rate.units_per_slice_.load(std::memory_order_relaxed);
  uint64_t members = known == 0 ? 1 : count * weight / known;
  // Timing even one of a few indices alone could double the time of a long range.
  if (known == 0 && count < kSamplesPerPart * size_) members = size_;
  const Effort effort = members > 1 ? share_from(0, count, members, body) : start_alone(count, known != 0, body);
  if (effort.indices == 0) return;

  // Small changes are not stored, so that threads which launch the same work do not fight over the cache line.
  const uint64_t measured = 1 + effort.indices * weight * kSliceNanoseconds / (effort.nanoseconds + 1);
  if (measured > known + known / 4 || measured < known - known / 4) {
    rate.units_per_slice_.store(std::max(measured, known / kMaxSlowdown), std::memory_order_relaxed);
  }
}

}  // namespace weft::scheduler

#include "scheduler/helpers.h"

#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <list>
#include <mutex>
#include <thread>
#include <tuple>
#include <utility>

#include "process/thread.h"
#include "scheduler/clock.h"
#include "scheduler/hand_over.h"
#include "scheduler/shared_range.h"
#include "scheduler/thread.h"
#include "target/float_mode.h"

namespace weft::scheduler {
namespace {

// A crew that is busy for long must not pile up tasks for ranges that have ended.
constexpr unsigned kMaxUnansweredCalls = 2;
constexpr unsigned kMaxCallersAtOnce = 3;
// With no slot to spare, a caller could miss the free one while others come and go.
constexpr unsigned kSlotsForCallers = 2 * kMaxCallersAtOnce;
// The last chunks end at about the same time, unless a thread has lost its core. Sleeping frees one for it.
constexpr uint64_t kSpinNanoseconds = 3'000;
constexpr uint64_t kYieldNanoseconds = 200'000;

// A helper's crew, and its place there.
thread_local const void* own_arena = nullptr;
thread_local unsigned own_seat = 0;

// Holds one of an arena's slots for callers. Those are held only for a moment.
class CallersSlot {
 public:
  explicit CallersSlot(std::atomic<unsigned>& taken) : taken_(taken) {
    while (taken.fetch_add(1) >= kMaxCallersAtOnce) {
      taken.fetch_sub(1);
      std::this_thread::yield();
    }
  }
  CallersSlot(const CallersSlot&) = delete;
  CallersSlot& operator=(const CallersSlot&) = delete;
  ~CallersSlot() { taken_.fetch_sub(1); }

 private:
  std::atomic<unsigned>& taken_;
};

}  // namespace

class Helpers::Job final : public SharedRange, public std::enable_shared_from_this<Job> {
 public:
  Job(Helpers& helpers, const Workload& work, const Lineup& lineup, uint64_t least_chunk, const RangeBody& body)
      : SharedRange(work, lineup, least_chunk), helpers_(helpers), body_(body), unfinished_(work.count()) {}

  // Returns how many indices it did. The body may be gone unless this member has a chunk.
  uint64_t work_as(Member& member) {
    try {
      body_(member);
    } catch (...) {
      if (!has_failed_.test_and_set()) failure_ = std::current_exception();
    }
    while (member.next()) {
    }
    const uint64_t done = member.indices_taken();
    if (unfinished_.fetch_sub(done) == done && is_awaited_) {
      const std::scoped_lock lock(mutex_);
      finished_.notify_one();
    }
    return done;
  }

  bool is_finished() const { return unfinished_ == 0; }

  void wait(uint64_t since) {
    for (uint64_t waited = 0; unfinished_ != 0 && waited < kYieldNanoseconds; waited = now_nanoseconds() - since) {
      if (waited > kSpinNanoseconds) std::this_thread::yield();
    }
    if (unfinished_ != 0) {
      std::unique_lock lock(mutex_);
      is_awaited_ = true;
      finished_.wait(lock, [this] { return unfinished_ == 0; });
    }
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  }

 private:
  void wake(const Lineup::Call& call) noexcept override;

  Helpers& helpers_;
  const RangeBody& body_;
  std::atomic<uint64_t> unfinished_;
  std::atomic<bool> is_awaited_ = false;
  std::atomic_flag has_failed_;
  std::exception_ptr failure_;
  std::mutex mutex_;
  std::condition_variable finished_;
};

// Every slot is reserved for our threads and callers, so oneTBB starts none of its own.
class Helpers::Arena {
 public:
  struct Request {
    std::shared_ptr<Job> job;
    unsigned first_part;
  };

  Arena(unsigned size, const CpuList& cpus)
      : size_(size), cpus_(cpus), tasks_(static_cast<int>(size + kSlotsForCallers), size + kSlotsForCallers) {}
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;

  ~Arena() {
    if (!is_started_) return;
    const target::FloatMode own_flags;
    for (Thread& thread : threads_) thread.never_run = {};
    for (const Thread& thread : threads_) pthread_join(thread.id, nullptr);
    try {
      tasks_.execute([this] { calls_.wait(); });
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the calls that are left only hold memory.
    }
  }

  void call(const Request& request) {
    if (is_behind() && put_in_backlog(request)) return;
    const target::FloatMode own_flags;  // oneTBB would clear the host's.
    if (!is_started_.load(std::memory_order_relaxed) && !is_started_.exchange(true)) start();
    const CallersSlot slot(callers_);
    tasks_.execute([&] {
      for (unsigned seat = 0; seat < size_; ++seat) add_task(request);
      // oneTBB has no fence between adding a task and looking for sleepers, so it may leave one asleep who has just
      // missed the last.
      std::atomic_thread_fence(std::memory_order_seq_cst);
      calls_.run([] {});
    });
  }

 private:
  // What a task is given. oneTBB reuses a task's own memory in ways that ThreadSanitizer cannot see.
  struct Letter {
    Request request;
    HandOver hand_over{};
  };

  void add_task(const Request& request) {
    auto letter = std::make_unique<Letter>(Letter{request});
    letter->hand_over.give();
    ++unanswered_;
    calls_.run([this, given = letter.get()]() __attribute__((no_sanitize("thread"))) { answer(given); });
    std::ignore = letter.release();
  }

  // Makes the thread a member.
  void answer(Letter* given) {
    given->hand_over.take();
    const std::unique_ptr<Letter> letter(given);
    --unanswered_;
    if (own_arena != this) return;
    serve(letter->request);
    if (has_backlog_) std::ranges::for_each(backlog(), serve);
  }

  static void serve(const Request& request) {
    SharedRange::Member member(*request.job, request.first_part + own_seat);
    if (member.start()) request.job->work_as(member);
  }

  bool is_behind() const { return unanswered_ >= kMaxUnansweredCalls * size_; }

  // Whether tasks that have yet to start are sure to find it there.
  bool put_in_backlog(const Request& request) {
    const std::scoped_lock lock(backlog_mutex_);
    drop_finished();
    backlog_.push_back(request);
    has_backlog_ = true;
    return is_behind();
  }

  std::list<Request> backlog() noexcept try {
    const std::scoped_lock lock(backlog_mutex_);
    drop_finished();
    has_backlog_ = !backlog_.empty();
    return backlog_;
  } catch (const std::bad_alloc&) {
    return {};
  }

  void drop_finished() {
    backlog_.remove_if([](const Request& request) { return request.job->is_finished(); });
  }

  // Waiting for a task that is never run keeps a thread in the arena, asleep when there is nothing to steal. It leaves
  // when that task is destroyed.
  struct Thread {
    tbb::task_group stay;
    tbb::task_handle never_run = stay.defer([] {});
    pthread_t id{};
  };

  // With fewer threads than seats, the others take their parts.
  void start() {
    tasks_.initialize();
    for (unsigned seat = 0; seat < size_; ++seat) {
      std::list<Thread> added(1);
      Thread& thread = added.front();
      thread.id = process::start_joinable_thread("weft-helper", kStackBytes, [this, &thread, seat] {
        own_arena = this;
        own_seat = seat;
        tasks_.execute([&] { thread.stay.wait(); });
      });
      threads_.splice(threads_.end(), added);
      confine(thread.id, cpus_);
    }
  }

  const unsigned size_;
  const CpuList& cpus_;
  tbb::task_arena tasks_;
  tbb::task_group_context context_{tbb::task_group_context::isolated};
  tbb::task_group calls_{context_};
  std::list<Thread> threads_;
  std::atomic<bool> is_started_ = false;
  std::atomic<unsigned> callers_ = 0;
  std::atomic<unsigned> unanswered_ = 0;  // Tasks.
  // Requests that got no tasks of their own.
  std::mutex backlog_mutex_;
  std::list<Request> backlog_;
  std::atomic<bool> has_backlog_ = false;
};

void Helpers::Job::wake(const Lineup::Call& call) noexcept {
  try {
    helpers_.arenas_[call.crew]->call({shared_from_this(), call.first_part});
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): fewer helpers only cost time.
  }
}

Helpers::Helpers(Seating seating) : seating_(std::move(seating)) {
  for (const Crew& crew : seating_.crews())
    arenas_.push_back(std::make_unique<Arena>(crew.size, seating_.neighbourhoods()[crew.neighbourhood].cpus));
}

Helpers::~Helpers() = default;

Effort Helpers::share(const Workload& work, const Staffing& staffing, const RangeBody& body) {
  const Lineup& lineup = seating_.lineup(sched_getcpu(), staffing);
  const auto job = std::make_shared<Job>(*this, work, lineup, staffing.least_chunk, body);
  SharedRange::Member member(*job, lineup.caller.first_part);
  member.start();
  const uint64_t start = now_nanoseconds();
  const uint64_t done = job->work_as(member);
  const uint64_t end = now_nanoseconds();
  job->wait(end);
  return {.indices = done, .nanoseconds = end - start};
}

}  // namespace weft::scheduler

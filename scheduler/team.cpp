#include "scheduler/team.h"

#include <pthread.h>

#include <algorithm>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "process/forks.h"
#include "scheduler/clock.h"
#include "scheduler/topology.h"

namespace weft::scheduler {
namespace {

// About what it costs to start the first helpers.
constexpr uint64_t kStartNanoseconds = 100'000;
// A range that starts alone is first timed after this fraction of one member's part.
constexpr uint64_t kSamplesPerPart = 8;
// If it is expected to be short, each step is this many times longer than the one before.
constexpr uint64_t kStepGrowth = 16;
// Reading the topology is slow, so helpers work unplaced meanwhile. But pages stay where they are first touched, so a
// range that may place some waits for it, if the team may well span nodes or the range takes longer still.
constexpr unsigned kLeastSizeOfLargeTeam = 24;
constexpr uint64_t kBytesToRepayTopology = 256 << 20;

thread_local unsigned reasons_to_be_alone = 0;

// A range on the calling thread, in steps, until what is left proves worth sharing.
class Solo : public abi::Chunks {
 public:
  Solo(const Workload& work, unsigned team_size, uint64_t growth, uint64_t least_sample, Clock clock)
      : rest_(work), clock_(clock), growth_(growth), least_sample_(least_sample), count_(work.count()) {
    step_ = std::max<uint64_t>(count_ / (kSamplesPerPart * team_size), 1);
    take_step();
    advance = [](Chunks* chunks) noexcept { return static_cast<Solo*>(chunks)->go_on(); };
  }

  const Workload& rest() const { return rest_; }
  uint64_t nanoseconds_for_rest() const { return scaled(effort_.nanoseconds, rest_.count(), effort_.indices); }
  const Effort& effort() const { return effort_; }

 private:
  void take_step() {
    first = rest_.first;
    end = rest_.first += std::min(step_, rest_.count());
    step_ = step_ > count_ / kStepGrowth && growth_ != 1 ? count_ : step_ * growth_;
  }

  bool go_on() {
    if (is_done_) return false;
    effort_ = {.indices = count_ - rest_.count(), .nanoseconds = clock_() - start_};
    is_done_ = rest_.count() == 0 || (effort_.nanoseconds >= least_sample_ && rest_.count() > 1 &&
                                      nanoseconds_for_rest() >= least_shared_nanoseconds());
    if (!is_done_) take_step();
    return !is_done_;
  }

  Workload rest_;
  const Clock clock_;
  const uint64_t growth_;
  const uint64_t least_sample_;
  const uint64_t count_;
  const uint64_t start_ = clock_();
  uint64_t step_;
  Effort effort_;
  bool is_done_ = false;
};

void do_alone(const Workload& work, const RangeBody& body) {
  abi::Chunks whole{.first = work.first, .end = work.end};
  body(whole);
}

}  // namespace

// oneTBB keeps sleeping threads in a list that runs through their stacks, so a child can use it only if none was inside
// at the fork. Idle helpers therefore end before a fork, and start again in each process that needs them. If a range is
// under way on another thread, the child does without helpers.
class Team::Forks {
 public:
  static Forks& instance() {
    static auto* const kForks = new Forks;
    return *kForks;
  }

  static bool has_lost_helpers() { return helpers_are_lost; }

  void add(Team* team) {
    const std::scoped_lock lock(mutex_);
    teams_.push_back(team);
  }

  void remove(Team* team) {
    const std::scoped_lock lock(mutex_);
    std::erase(teams_, team);
    if (helpers_are_lost) [[maybe_unused]]
      const Helpers* abandoned = team->helpers_.release();
    team->dismiss();
  }

 private:
  Forks() {
    pthread_atfork([] { instance().prepare(); }, [] { instance().resume_parent(); }, [] { instance().start_child(); });
  }

  void prepare() {
    mutex_.lock();
    if (helpers_are_lost) return;
    for (; closed_ < teams_.size() && teams_[closed_]->gate_.try_lock(); ++closed_) teams_[closed_]->dismiss();
  }

  void resume_parent() {
    while (closed_ != 0) teams_[--closed_]->gate_.unlock();
    mutex_.unlock();
  }

  void start_child() {
    helpers_are_lost = helpers_are_lost || closed_ < teams_.size();
    while (closed_ != 0) process::release_in_child(teams_[--closed_]->gate_);
    mutex_.unlock();
  }

  static inline bool helpers_are_lost = false;

  std::mutex mutex_;
  std::vector<Team*> teams_;
  size_t closed_ = 0;
};

Team::Alone::Alone() { ++reasons_to_be_alone; }

Team::Alone::~Alone() { --reasons_to_be_alone; }

Team::Team(CpuList cpus, unsigned size) : cpus_(std::move(cpus)), size_(size) { Forks::instance().add(this); }

Team::~Team() { Forks::instance().remove(this); }

// Two threads work alike wherever they are.
bool Team::needs_topology() const { return size_ > 2 && size_ == cpus_.size(); }

Team::Use Team::use_helpers(uint64_t placed_bytes) {
  if (needs_topology() && !is_seated_) {
    if (placed_bytes >= (size_ >= kLeastSizeOfLargeTeam ? 1 : kBytesToRepayTopology)) machine();
    if (machine_if_read() != nullptr) dismiss_if_idle([this] { return !is_seated_; });
  }
  Use use(gate_);
  if (has_helpers_) return use;
  const std::scoped_lock lock(making_);
  if (has_helpers_) return use;
  const Topology* topology = needs_topology() ? machine_if_read() : nullptr;
  helpers_ = std::make_unique<Helpers>(Seating(topology != nullptr ? *topology : Topology(), cpus_, size_));
  is_seated_ = topology != nullptr;
  has_helpers_ = true;
  return use;
}

void Team::dismiss() {
  has_helpers_ = false;
  helpers_.reset();
}

void Team::dismiss_if_idle(const std::function<bool()>& is_still_wanted) {
  if (const std::unique_lock change(gate_, std::try_to_lock); change && is_still_wanted()) dismiss();
}

bool Team::spans_nodes() {
  if (!needs_topology() || Forks::has_lost_helpers()) return false;
  const Use use = use_helpers(1);
  return helpers_->seating().node_count() > 1;
}

Effort Team::share_among(const Workload& work, const Staffing& staffing, const RangeBody& body) {
  if (staffing.members > 1 && reasons_to_be_alone == 0 && !Forks::has_lost_helpers()) {
    const Use use = use_helpers(staffing.is_spread ? work.bytes : 0);
    const bool is_first = !is_warm_.load(std::memory_order_relaxed) && !is_warm_.exchange(true);
    if (is_first && needs_topology() && !is_seated_) read_machine_in_background();
    return helpers_->share(work, staffing, body);
  }
  const uint64_t start = now_nanoseconds();
  do_alone(work, body);
  return {.indices = work.count(), .nanoseconds = now_nanoseconds() - start};
}

void Team::share(const Workload& work, uint64_t nanoseconds, const RangeBody& body) {
  share_among(work, staffing_for(work, nanoseconds, size_), body);
}

void Team::share_in_passing(const Workload& work, uint64_t nanoseconds, const RangeBody& body) {
  if (is_warm_) return share(work, nanoseconds, body);
  const Staffing staffing = staffing_for(work, nanoseconds, size_);
  if (!staffing.is_spread || Forks::has_lost_helpers()) return do_alone(work, body);
  {
    const Use use = use_helpers(work.bytes);
    helpers_->share(work, staffing, body);
  }
  dismiss_if_idle([this] { return !is_warm_; });
}

Effort Team::start_alone(const Workload& work, bool is_expected_short, Clock clock, const RangeBody& body) {
  const uint64_t least_sample =
      is_warm_.load(std::memory_order_relaxed) ? least_shared_nanoseconds() / 2 : kStartNanoseconds;
  Solo solo(work, size_, is_expected_short ? kStepGrowth : 1, least_sample, clock);
  body(solo);
  if (solo.rest().count() == 0) return solo.effort();
  return share_among(solo.rest(), staffing_for(solo.rest(), solo.nanoseconds_for_rest(), size_), body);
}

void Team::run(const Workload& work, Rate& rate, const RangeBody& body) {
  if (size_ == 1 || work.count() == 1) return do_alone(work, body);
  if (rate.is_always_tiny(work)) {
    if (start_alone(work, true, coarse_nanoseconds, body).nanoseconds != 0) rate.doubt();
    return;
  }
  const bool is_known = rate.is_known();
  // Timing even one of a few indices alone could double the time of a long range.
  const Staffing staffing = !is_known && work.count() < kSamplesPerPart * size_ ? staffing_for(work, kVeryLong, size_)
                                                                                : rate.staff(work, size_);
  const Effort effort =
      staffing.members > 1 ? share_among(work, staffing, body) : start_alone(work, is_known, now_nanoseconds, body);
  rate.measure(effort.indices * work.weight, effort.nanoseconds);
}

}  // namespace weft::scheduler

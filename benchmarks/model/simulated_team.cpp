#include "benchmarks/model/simulated_team.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <set>

#include "scheduler/shared_range.h"

namespace weft::model {
namespace {

using scheduler::Lineup;

constexpr double kNoise = 0.1;

double share_before(const scheduler::Workload& work, uint64_t index) {
  return static_cast<double>(index - work.first) / static_cast<double>(work.count());
}

}  // namespace

class SimulatedTeam::Run final : public scheduler::SharedRange {
 public:
  Run(SimulatedTeam& team, const Launch& launch, const scheduler::Staffing& staffing)
      : Run(team, launch, staffing, team.seating_.lineup(team.callers_cpu, staffing)) {}

  Outcome play() {
    // Lines that other cores have had are fetched several at a time.
    clock_ = costs_.launch + (lineup_.parts > 1 ? lineup_.parts * (costs_.part + line_ / 8) : 0);
    add_thread({lineup_.caller.crew, 0}, lineup_.caller.first_part, clock_);
    while (!events_.empty()) {
      const auto [time, player] = *events_.begin();
      events_.erase(events_.begin());
      clock_ = time;
      current_ = player;
      step(*player);
    }
    for (const Player& player : players_) {
      outcome_.probes += player.member.probes();
      outcome_.most_woken_by_one = std::max(outcome_.most_woken_by_one, player.woken);
    }
    return outcome_;
  }

  void measure(scheduler::Rate& rate) const {
    const Player& caller = players_.front();
    rate.measure(caller.member.indices_taken() * launch_.work.weight, std::llround(caller.end - caller.start));
  }

 private:
  struct Player {
    Player(SharedRange& range, Thread thread, unsigned part) : member(range, part), thread(thread) {}

    Member member;
    Thread thread;
    unsigned woken = 0;
    double start = 0;
    double end = 0;
  };

  Run(SimulatedTeam& team, const Launch& launch, const scheduler::Staffing& staffing, const Lineup& lineup)
      : SharedRange(launch.work, lineup, staffing.least_chunk),
        team_(team),
        costs_(team.costs_),
        launch_(launch),
        lineup_(lineup),
        sleepers_(team.size_ - (team.helpers_are_asleep ? 1 : lineup.parts)) {
    outcome_.members = staffing.members;
    outcome_.owners.resize(lineup.parts);
    count_crew(lineup.caller);
    for (const Lineup::Call& call : lineup.calls) count_crew(call);
    line_ = costs_.line * (in_neighbourhood_.size() > 1 ? costs_.far_line_factor : 1);
  }

  void count_crew(const Lineup::Call& call) {
    const scheduler::Crew& crew = team_.crew_of({call.crew});
    for (unsigned seat = 0; seat < crew.size; ++seat) outcome_.owners[call.first_part + seat] = {call.crew, seat};
    in_neighbourhood_[crew.neighbourhood] += crew.size;
    in_node_[team_.node_of({call.crew})] += crew.size;
    if (crew.hardware_thread != 0) doubled_up_.emplace(crew.neighbourhood, crew.slowness);
  }

  double noisy(double time) { return time * std::uniform_real_distribution(1 - kNoise, 1 + kNoise)(team_.random_); }

  void add_thread(Thread thread, unsigned part, double time) {
    const auto delay = team_.delays.find(thread);
    events_.emplace(time + (delay == team_.delays.end() ? 0 : delay->second),
                    &players_.emplace_back(*this, thread, part));
  }

  // What only one thread can do at a time, such as changing a cache line that all share.
  void take_turn(double& free_at, double time) { clock_ = free_at = std::max(clock_, free_at) + time; }

  void wake(const Lineup::Call& call) noexcept override {
    const unsigned size = team_.crew_of({call.crew}).size;
    clock_ += costs_.call_awake;
    take_turn(sleepers_free_at_, sleepers_ * (team_.helpers_are_asleep ? costs_.sleeper : costs_.sleeper_if_awake));
    for (unsigned seat = 0; seat < size; ++seat) {
      clock_ += team_.helpers_are_asleep ? costs_.call_asleep : costs_.line;
      add_thread({call.crew, seat}, call.first_part + seat,
                 clock_ + noisy(team_.helpers_are_asleep ? costs_.arrival_asleep : costs_.arrival_awake));
    }
    if (team_.helpers_are_asleep) sleepers_ -= size;
    current_->woken += size;
    outcome_.woken += size;
  }

  double time_for(const Chunk& chunk) {
    const scheduler::Crew& crew = team_.crew_of(chunk.thread);
    const double share = share_before(launch_.work, chunk.end) - share_before(launch_.work, chunk.first);
    const double arithmetic =
        launch_.nanoseconds * (crew.slowness != 0 ? costs_.slow_core_factor : 1) *
        (doubled_up_.contains({crew.neighbourhood, crew.slowness}) ? 2 / costs_.second_thread_gain : 1);
    if (!launch_.streams) return noisy(share * arithmetic);
    const unsigned node = team_.node_of(chunk.thread);
    const double bandwidth =
        std::min({costs_.core_bandwidth, costs_.neighbourhood_bandwidth / in_neighbourhood_[crew.neighbourhood],
                  costs_.node_bandwidth / in_node_[node]});
    const bool is_remote = !team_.pages_.empty() && team_.node_of_page(share_before(launch_.work, chunk.first)) != node;
    const double memory =
        static_cast<double>(launch_.work.bytes) / bandwidth * (is_remote ? costs_.remote_page_factor : 1);
    return noisy(share * std::max(arithmetic, memory));
  }

  void step(Player& player) {
    Member& member = player.member;
    const uint64_t probes = member.probes();
    const bool is_new = player.start == 0;
    const bool has_chunk = is_new ? member.start() : member.next();
    if (is_new) player.start = clock_;
    // Its own part is in its own cache.
    if (member.probes() > probes) clock_ += static_cast<double>(member.probes() - probes - 1) * line_;
    if (has_chunk) {
      events_.emplace(clock_ + time_for(outcome_.chunks.emplace_back(Chunk{player.thread, member.first, member.end})),
                      &player);
    } else if (member.indices_taken() != 0) {
      player.end = clock_;
      if (lineup_.parts > 1) take_turn(counter_free_at_, line_);
      outcome_.nanoseconds = std::max(outcome_.nanoseconds, clock_);
    }
  }

  SimulatedTeam& team_;
  const Costs& costs_;
  const Launch& launch_;
  const Lineup& lineup_;
  unsigned sleepers_;
  double line_ = 0;
  std::map<unsigned, unsigned> in_neighbourhood_;
  std::map<unsigned, unsigned> in_node_;
  std::set<std::pair<unsigned, unsigned>> doubled_up_;  // Cores that run two threads, by neighbourhood and slowness.
  std::deque<Player> players_;
  std::multimap<double, Player*> events_;
  Player* current_ = nullptr;
  double clock_ = 0;  // The current player's.
  double sleepers_free_at_ = 0;
  double counter_free_at_ = 0;
  Outcome outcome_;
};

SimulatedTeam::SimulatedTeam(const scheduler::Topology& machine, const scheduler::CpuList& cpus, const Costs& costs)
    : seating_(machine, cpus, cpus.size()), size_(cpus.size()), costs_(costs) {}

Outcome SimulatedTeam::run(const Launch& launch, scheduler::Rate& rate) {
  Run run(*this, launch, rate.staff(launch.work, size_));
  Outcome outcome = run.play();
  run.measure(rate);
  return outcome;
}

Outcome SimulatedTeam::share(const Launch& launch, double estimate) {
  return Run(*this, launch, scheduler::staffing_for(launch.work, std::llround(estimate), size_)).play();
}

void SimulatedTeam::touch_first(const Launch& launch, double estimate) {
  pages_.clear();
  const Outcome outcome = share(launch, estimate);
  for (const Chunk& chunk : outcome.chunks) pages_[share_before(launch.work, chunk.first)] = node_of(chunk.thread);
}

unsigned SimulatedTeam::node_of_page(double share_of_range) const {
  return std::prev(pages_.upper_bound(share_of_range))->second;
}

}  // namespace weft::model

// usage: weft-model [MACHINE]
//
// Prints the costs that it measures here, and then the times that it expects on ever more CPUs of this machine, or of
// one in hwloc's notation. A line is `cost NAME VALUE`, or `times CPUS SHORT LONG LONG_AFTER_A_PAUSE STREAM` in
// nanoseconds.
#include <algorithm>
#include <iostream>
#include <string>
#include <vector>

#include "benchmarks/model/costs.h"
#include "benchmarks/model/machines.h"
#include "benchmarks/model/simulated_team.h"
#include "scheduler/placement.h"

namespace weft::model {
namespace {

using scheduler::CpuList;
using scheduler::Topology;

// As in benchmarks/launches.cpp.
constexpr uint64_t kGroups = 2048;
constexpr uint64_t kStreamedBytes = uint64_t{2} << 30;
constexpr Launch kShort{.work = {.end = kGroups}, .nanoseconds = 20e3};
constexpr Launch kLong{.work = {.end = kGroups}, .nanoseconds = 1e6};
constexpr Launch kStream{.work = {.end = 32 * kGroups, .bytes = kStreamedBytes}, .streams = true};

double median_time(SimulatedTeam& team, const Launch& launch, bool after_a_pause) {
  team.helpers_are_asleep = after_a_pause;
  scheduler::Rate rate;
  std::vector<double> times(31);
  for (double& time : times) time = team.run(launch, rate).nanoseconds;
  std::ranges::sort(times);
  return times[times.size() / 2];
}

void print_times(const Topology& machine, const CpuList& cpus, const Costs& costs) {
  SimulatedTeam team(machine, cpus, costs);
  team.callers_cpu = cpus.front();
  team.touch_first(kStream, kStreamedBytes / costs.core_bandwidth);
  std::string list;
  for (const unsigned cpu : cpus) list += (list.empty() ? "" : ",") + std::to_string(cpu);
  std::cout << "times " << list << ' ' << median_time(team, kShort, false) << ' ' << median_time(team, kLong, false)
            << ' ' << median_time(team, kLong, true) << ' ' << median_time(team, kStream, false) << '\n';
}

double bandwidth_of_first(const Topology& machine, scheduler::Domain domain) {
  const Topology first = scheduler::group_by(machine, domain).front();
  return measure_bandwidth(first_cpus(first, first.size()));
}

void print_costs(const Costs& costs) {
  std::cout << "cost line " << costs.line << "\ncost part " << costs.part << "\ncost call_awake " << costs.call_awake
            << "\ncost arrival_awake " << costs.arrival_awake << "\ncost call_asleep " << costs.call_asleep
            << "\ncost arrival_asleep " << costs.arrival_asleep << "\ncost sleeper " << costs.sleeper
            << "\ncost sleeper_if_awake " << costs.sleeper_if_awake << "\ncost core_bandwidth " << costs.core_bandwidth
            << "\ncost neighbourhood_bandwidth " << costs.neighbourhood_bandwidth << "\ncost node_bandwidth "
            << costs.node_bandwidth << '\n';
}

}  // namespace
}  // namespace weft::model

int main(int count, char** arguments) {
  using namespace weft;
  const scheduler::CpuList& here = scheduler::allowed_cpus();
  if (here.size() < 2) {
    std::cerr << "weft-model: measuring needs two CPUs\n";
    return 1;
  }
  const bool is_real = count < 2;
  const scheduler::Topology machine =
      is_real ? scheduler::in_machine_order(scheduler::machine(), here) : model::synthetic(arguments[1]);
  model::Costs costs = model::measure_costs();
  if (is_real) {
    costs.neighbourhood_bandwidth = model::bandwidth_of_first(machine, scheduler::Domain::neighbourhood);
    costs.node_bandwidth = model::bandwidth_of_first(machine, scheduler::Domain::numa);
  }
  model::print_costs(costs);
  for (size_t cpus = 1; cpus < 2 * machine.size(); cpus *= 2)
    model::print_times(machine, model::first_cpus(machine, cpus), costs);
}

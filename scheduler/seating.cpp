#include "scheduler/seating.h"

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>
#include <tuple>
#include <utility>

#include "scheduler/placement.h"

namespace weft::scheduler {
namespace {

// Whoever calls a crew wakes its threads in turn.
constexpr unsigned kLargestCrew = 8;

unsigned doublings_for(unsigned members) { return std::bit_width(members - 1); }

// Clusters, each with the crew that its first part belongs to.
using Level = std::vector<std::pair<unsigned, const Crew*>>;

// Gives neighbours with the same key a parent. An only child needs none.
Level join(Lineup& lineup, const Level& level, const auto& key) {
  Level parents;
  for (auto first = level.begin(); first != level.end();) {
    const auto end =
        std::find_if(first, level.end(), [&](const auto& next) { return key(next.second) != key(first->second); });
    parents.push_back(*first);
    if (end - first > 1) {
      lineup.tree.emplace_back();
      parents.back().first = lineup.root();
      for (auto child = first; child != end; ++child) {
        lineup.tree[child->first].parent = lineup.root();
        lineup.tree.back().children.push_back(child->first);
      }
    }
    first = end;
  }
  return parents;
}

}  // namespace

Seating::Seating(const Topology& topology, const CpuList& cpus, unsigned size) : doublings_(doublings_for(size)) {
  if (topology.empty() || size != cpus.size()) {
    Topology cores(size);
    for (unsigned index = 0; index < size; ++index) cores[index].domains[static_cast<size_t>(Domain::core)] = index;
    add_neighbourhood(cores, 0);
    neighbourhoods_.front().cpus = cpus;
  } else {
    const std::vector<Topology> nodes = group_by(in_machine_order(topology, cpus), Domain::numa);
    for (unsigned node = 0; node < nodes.size(); ++node) {
      for (const Topology& near : group_by(nodes[node], Domain::neighbourhood)) add_neighbourhood(near, node);
    }
  }
  for (unsigned home = 0; home < neighbourhoods_.size(); ++home) {
    for (const bool is_spread : {false, true}) {
      const std::vector<unsigned> order = order_crews(home, is_spread);
      for (unsigned doublings = 0; doublings <= doublings_; ++doublings)
        lineups_.push_back(line_up(order, 1U << doublings));
    }
  }
}

void Seating::add_neighbourhood(const Topology& cpus, unsigned node) {
  const auto index = static_cast<unsigned>(neighbourhoods_.size());
  CpuList& numbers = neighbourhoods_.emplace_back(Neighbourhood{.cpus = {}, .node = node}).cpus;
  std::map<uint64_t, unsigned> threads_of_core;
  std::map<std::pair<unsigned, unsigned>, unsigned> count_of_kind;
  for (const Cpu& cpu : cpus) {
    ++count_of_kind[{threads_of_core[cpu.in(Domain::core)]++, cpu.slowness}];
    numbers.push_back(cpu.number);
    neighbourhood_of_cpu_.resize(std::max<size_t>(neighbourhood_of_cpu_.size(), cpu.number + 1));
    neighbourhood_of_cpu_[cpu.number] = index;
  }
  std::ranges::sort(numbers);

  unsigned seated = 0;
  unsigned rank = 0;
  for (auto [kind, left] : count_of_kind) {
    while (left != 0) {
      const unsigned size = std::min(std::clamp(seated, 1U, kLargestCrew), left);
      crews_.push_back({size, index, rank++, kind.first, kind.second});
      seated += size;
      left -= size;
    }
  }
}

// The caller's own crew is the first.
std::vector<unsigned> Seating::order_crews(unsigned home, bool is_spread) const {
  // Both count from the caller, so that callers in different places use different crews.
  const auto count = static_cast<unsigned>(neighbourhoods_.size());
  const auto node_distance = [&](const Crew& crew) {
    return (neighbourhoods_[crew.neighbourhood].node + node_count() - neighbourhoods_[home].node) % node_count();
  };
  std::vector<unsigned> place_in_node(count);
  std::vector<unsigned> seen_in_node(node_count());
  for (unsigned step = 0; step < count; ++step)
    place_in_node[(home + step) % count] = seen_in_node[neighbourhoods_[(home + step) % count].node]++;

  std::vector<unsigned> order(crews_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](unsigned index) {
    const Crew& crew = crews_[index];
    const bool is_helper = crew.neighbourhood != home || crew.rank != 0;
    const unsigned place = place_in_node[crew.neighbourhood];
    return is_spread
               ? std::tuple(is_helper, crew.hardware_thread, 0U, crew.rank, place, node_distance(crew))
               : std::tuple(is_helper, crew.hardware_thread, crew.slowness, node_distance(crew), place, crew.rank);
  });
  return order;
}

Lineup Seating::line_up(const std::vector<unsigned>& order, unsigned members) const {
  Lineup lineup;
  std::map<unsigned, unsigned> first_part_of_crew;
  for (const unsigned crew : order) {
    if (lineup.parts >= members) break;
    first_part_of_crew[crew] = 0;
    lineup.parts += crews_[crew].size;
  }
  lineup.tree.resize(lineup.parts);
  Level level;
  for (auto& [crew, first_part] : first_part_of_crew) {
    first_part = static_cast<unsigned>(level.size());
    for (unsigned seat = 0; seat < crews_[crew].size; ++seat) level.emplace_back(first_part + seat, &crews_[crew]);
  }
  lineup.caller = {order.front(), first_part_of_crew[order.front()]};
  for (size_t turn = 1; turn < first_part_of_crew.size(); ++turn)
    lineup.calls.push_back({order[turn], first_part_of_crew[order[turn]]});

  level = join(lineup, level, [](const Crew* crew) { return crew; });
  level = join(lineup, level, [](const Crew* crew) { return crew->neighbourhood; });
  level = join(lineup, level, [&](const Crew* crew) { return neighbourhoods_[crew->neighbourhood].node; });
  join(lineup, level, [](const Crew*) { return 0; });
  return lineup;
}

const Lineup& Seating::lineup(unsigned callers_cpu, const Staffing& staffing) const {
  const size_t home = callers_cpu < neighbourhood_of_cpu_.size() ? neighbourhood_of_cpu_[callers_cpu] : 0;
  return lineups_[(2 * home + (staffing.is_spread ? 1 : 0)) * (doublings_ + 1) + doublings_for(staffing.members)];
}

}  // namespace weft::scheduler

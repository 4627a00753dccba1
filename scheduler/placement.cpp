#include "scheduler/placement.h"

#include <algorithm>
#include <cstdint>
#include <map>

namespace weft::scheduler {
namespace {

// Those of `cpus` that share a domain with `member`.
CpuList beside(const Cpu& member, const Topology& cpus, Domain domain) {
  CpuList numbers;
  for (const Cpu& cpu : cpus) {
    if (cpu.in(domain) == member.in(domain)) numbers.push_back(cpu.number);
  }
  std::ranges::sort(numbers);
  return numbers;
}

}  // namespace

Topology in_machine_order(const Topology& topology, const CpuList& cpus) {
  Topology ordered;
  std::vector<bool> is_listed(cpus.size());
  for (const Cpu& cpu : topology) {
    const auto found = std::ranges::lower_bound(cpus, cpu.number);
    if (found == cpus.end() || *found != cpu.number) continue;
    ordered.push_back(cpu);
    is_listed[found - cpus.begin()] = true;
  }
  for (size_t index = 0; index < cpus.size(); ++index) {
    if (!is_listed[index]) ordered.push_back({.number = cpus[index]});
  }
  return ordered;
}

std::vector<Topology> group_by(const Topology& cpus, Domain domain) {
  std::vector<Topology> groups;
  std::map<uint64_t, size_t> group_of;
  for (const Cpu& cpu : cpus) {
    const auto [group, is_new] = group_of.try_emplace(cpu.in(domain), groups.size());
    if (is_new) groups.emplace_back();
    groups[group->second].push_back(cpu);
  }
  return groups;
}

Units compute_units(const Topology& topology, const CpuList& cpus, size_t count) {
  const Topology ordered = in_machine_order(topology, cpus);
  Units units(count);
  for (size_t index = 0; index < ordered.size(); ++index) {
    units[index * count / ordered.size()].push_back(ordered[index].number);
  }
  for (CpuList& unit : units) std::ranges::sort(unit);
  return units;
}

std::vector<Units> split_by_domain(const Topology& topology, const Units& units, Domain domain) {
  std::vector<Units> groups;
  std::map<uint64_t, size_t> group_of;
  for (const CpuList& unit : units) {
    const Topology ordered = in_machine_order(topology, unit);
    const auto [group, is_new] = group_of.try_emplace(ordered.front().in(domain), groups.size());
    if (is_new) groups.emplace_back();
    groups[group->second].push_back(beside(ordered.front(), ordered, domain));
  }
  return groups;
}

CpuList cpus_of(const Units& units) {
  CpuList cpus;
  for (const CpuList& unit : units) cpus.insert(cpus.end(), unit.begin(), unit.end());
  std::ranges::sort(cpus);
  return cpus;
}

}  // namespace weft::scheduler

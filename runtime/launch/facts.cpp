#include "runtime/launch/facts.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <string_view>

namespace weft::launch {
namespace {

using compiler::ArgumentFact;
using compiler::ArgumentKind;

// Integers are sizes, counts and modes. A constant float would hardly make the code any faster.
bool is_integer(const compiler::ArgumentInfo& argument) {
  constexpr auto kTypes =
      std::to_array<std::string_view>({"char", "uchar", "short", "ushort", "int", "uint", "long", "ulong"});
  return argument.kind == ArgumentKind::value && std::ranges::find(kTypes, argument.base_type) != kTypes.end();
}

uint64_t value_of(const LaunchView& launch, uint32_t index) {
  const compiler::ArgumentInfo& argument = launch.kernel.arguments[index];
  uint64_t bits = 0;
  std::memcpy(&bits, launch.arguments.block() + argument.offset, argument.size);
  return bits;
}

uint64_t copyable_bytes(const LaunchView& launch, uint32_t index) {
  const auto bound = std::ranges::find(launch.arguments.memory, index, &BoundMemory::index);
  return bound == launch.arguments.memory.end() || !bound->may_be_copied ? 0 : bound->memory->size;
}

// The size of every group, in the dimensions where they all have the same. Groups that the kernel cannot see may
// still become taller.
abi::Extent uniform_local_size(const LaunchView& launch) {
  abi::Extent size{};
  for (size_t axis = 0; axis < size.size(); ++axis) {
    const bool is_fixed =
        launch.kernel.observes_group || launch.global_size[axis] == 1 || (axis == 0 && volume(launch.local_size) == 1);
    if (is_fixed && launch.global_size[axis] % launch.local_size[axis] == 0) size[axis] = launch.local_size[axis];
  }
  return size;
}

}  // namespace

bool buffers_are_disjoint(const Arguments& arguments) {
  if (arguments.has_system_pointer) return false;
  for (auto first = arguments.memory.begin(); first != arguments.memory.end(); ++first) {
    const Storage& one = *first->memory;
    const auto overlaps = [&](const BoundMemory& other) {
      return std::less()(one.data, other.memory->data + other.memory->size) &&
             std::less()(other.memory->data, one.data + one.size);
    };
    if (std::any_of(arguments.memory.begin(), first, overlaps)) return false;
  }
  return true;
}

LastingFacts::LastingFacts(const LaunchView& launch, const compiler::Variant& general) : variant_(general) {
  compiler::Facts& facts = variant_.facts;
  facts.disjoint_buffers = buffers_are_disjoint(launch.arguments);
  facts.local_size = uniform_local_size(launch);
  facts.size_multiple = size_multiple(launch.global_size, launch.local_size, general.choices.lane_axis);
  for (uint32_t index = 0; index < launch.kernel.arguments.size(); ++index) {
    const compiler::ArgumentInfo& argument = launch.kernel.arguments[index];
    if (is_integer(argument)) facts.values.push_back({index, value_of(launch, index)});
    const bool is_output = argument.kind == ArgumentKind::global_pointer && !argument.is_const;
    if (is_output && copyable_bytes(launch, index) <= compiler::kMaxCounterBytes)
      facts.buffer_sizes.push_back({index, copyable_bytes(launch, index)});
  }
}

bool LastingFacts::weaken(const LaunchView& launch) {
  compiler::Facts& facts = variant_.facts;
  bool changed = false;
  const auto set = [&](auto& fact, auto weaker) {
    changed |= fact != weaker;
    fact = weaker;
  };
  set(facts.disjoint_buffers, facts.disjoint_buffers && buffers_are_disjoint(launch.arguments));
  const abi::Extent multiple = size_multiple(launch.global_size, launch.local_size, variant_.choices.lane_axis);
  const abi::Extent local_size = uniform_local_size(launch);
  for (size_t axis = 0; axis < local_size.size(); ++axis) {
    if (multiple[axis] < facts.size_multiple[axis]) set(facts.size_multiple[axis], uint64_t{1});
    if (local_size[axis] != facts.local_size[axis]) set(facts.local_size[axis], uint64_t{0});
  }
  changed |=
      std::erase_if(facts.values, [&](ArgumentFact known) { return value_of(launch, known.index) != known.value; }) > 0;
  return std::erase_if(facts.buffer_sizes,
                       [&](ArgumentFact known) { return copyable_bytes(launch, known.index) != known.value; }) > 0 ||
         changed;
}

}  // namespace weft::launch

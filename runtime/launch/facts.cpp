#include "runtime/launch/facts.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <string_view>

namespace weft::launch {
namespace {

using compiler::ArgumentFact;
using compiler::ArgumentKind;
using compiler::Facts;

// Each thread clears and scans its copy of a buffer of counters. A larger one needs a work-item for each counter.
constexpr uint64_t kCheapCopyBytes = 16 << 10;
constexpr uint64_t kCounterBytes = 4;

// Integers are sizes, counts and modes. A constant float would hardly make the code any faster.
bool is_integer(const compiler::ArgumentInfo& argument) {
  constexpr auto kTypes =
      std::to_array<std::string_view>({"char", "uchar", "short", "ushort", "int", "uint", "long", "ulong"});
  return argument.kind == ArgumentKind::value && std::ranges::find(kTypes, argument.base_type) != kTypes.end();
}

uint64_t copyable_bytes(const LaunchView& launch, uint32_t index) {
  const auto bound = std::ranges::find(launch.arguments.memory, index, &BoundMemory::index);
  return bound == launch.arguments.memory.end() || !bound->may_be_copied ? 0 : bound->memory->size;
}

bool has_value(const LaunchView& launch, ArgumentFact fact) { return value_of(launch, fact.index) == fact.value; }
bool has_size(const LaunchView& launch, ArgumentFact fact) { return copyable_bytes(launch, fact.index) == fact.value; }

bool all_groups_have(const Range& range, const abi::Extent& local_size, size_t axis, uint64_t size) {
  return local_size[axis] == size && (size == 1 || range.global_size[axis] % size == 0);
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

uint64_t value_of(const LaunchView& launch, uint32_t index) {
  const compiler::ArgumentInfo& argument = launch.kernel.arguments[index];
  uint64_t bits = 0;
  std::memcpy(&bits, launch.arguments.block() + argument.offset, std::min<size_t>(argument.size, sizeof bits));
  return bits;
}

// A last group is smaller. Its size is a multiple of whatever divides both sizes.
abi::Extent size_multiples(const abi::Extent& global_size, const abi::Extent& local_size) {
  abi::Extent multiples{};
  std::ranges::transform(global_size, local_size, multiples.begin(), [](uint64_t global, uint64_t local) {
    return uint64_t{1} << std::countr_zero(global | local | compiler::kMaxWidth);
  });
  return multiples;
}

Facts facts_of(const LaunchView& launch, Facts given) {
  const Range& range = launch.range;
  given.disjoint_buffers = launch.disjoint_buffers;
  given.size_multiple = size_multiples(range.global_size, range.local_size);
  for (size_t axis = 0; axis < range.local_size.size(); ++axis) {
    // Groups that the kernel cannot see may still change their shape.
    if (!launch.kernel.observes_group && axis != 0) given.size_multiple[axis] = 1;
    const bool is_fixed = launch.kernel.observes_group || axis >= range.dimensions;
    if (is_fixed && all_groups_have(range, range.local_size, axis, range.local_size[axis]))
      given.local_size[axis] = range.local_size[axis];
  }
  for (uint32_t index = 0; index < launch.kernel.arguments.size(); ++index) {
    const compiler::ArgumentInfo& argument = launch.kernel.arguments[index];
    if (is_integer(argument)) given.values.push_back({index, value_of(launch, index)});
    if (argument.kind != ArgumentKind::global_pointer || argument.is_const) continue;
    const uint64_t bytes = copyable_bytes(launch, index);
    const uint64_t repaid = std::max(kCheapCopyBytes, volume(range.global_size) / launch.threads * kCounterBytes);
    if (bytes != 0 && bytes <= std::min(repaid, compiler::kMaxCounterBytes))
      given.buffer_sizes.push_back({index, bytes});
  }
  return given;
}

bool weaken(Facts& facts, const LaunchView& launch) {
  const Range& range = launch.range;
  if (hold(facts, launch, range.local_size)) return false;
  facts.disjoint_buffers &= launch.disjoint_buffers;
  const abi::Extent multiples = size_multiples(range.global_size, range.local_size);
  for (size_t axis = 0; axis < range.local_size.size(); ++axis) {
    // Where sizes vary, one more variant serves them all.
    if (multiples[axis] < facts.size_multiple[axis]) facts.size_multiple[axis] = 1;
    uint64_t& size = facts.local_size[axis];
    if (size != 0 && !all_groups_have(range, range.local_size, axis, size)) size = 0;
  }
  std::erase_if(facts.values, [&](ArgumentFact fact) { return !has_value(launch, fact); });
  std::erase_if(facts.buffer_sizes, [&](ArgumentFact fact) { return !has_size(launch, fact); });
  return true;
}

bool hold(const Facts& facts, const LaunchView& launch, const abi::Extent& local_size) {
  if (facts.disjoint_buffers && !launch.disjoint_buffers) return false;
  const abi::Extent multiples = size_multiples(launch.range.global_size, local_size);
  for (size_t axis = 0; axis < local_size.size(); ++axis) {
    if (multiples[axis] < facts.size_multiple[axis]) return false;
    const uint64_t size = facts.local_size[axis];
    if (size != 0 && !all_groups_have(launch.range, local_size, axis, size)) return false;
  }
  return std::ranges::all_of(facts.values, [&](ArgumentFact fact) { return has_value(launch, fact); }) &&
         std::ranges::all_of(facts.buffer_sizes, [&](ArgumentFact fact) { return has_size(launch, fact); });
}

bool implies(const Facts& known, const Facts& needed) {
  for (size_t axis = 0; axis < known.local_size.size(); ++axis) {
    if (known.size_multiple[axis] < needed.size_multiple[axis]) return false;
    if (needed.local_size[axis] != 0 && needed.local_size[axis] != known.local_size[axis]) return false;
  }
  const auto includes = [](const compiler::ArgumentFacts& all, const compiler::ArgumentFacts& some) {
    return std::ranges::all_of(some, [&](ArgumentFact fact) { return known_of(all, fact.index) == fact.value; });
  };
  return (known.disjoint_buffers || !needed.disjoint_buffers) && includes(known.values, needed.values) &&
         includes(known.buffer_sizes, needed.buffer_sizes);
}

}  // namespace weft::launch

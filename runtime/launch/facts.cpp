#include "runtime/launch/facts.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <string_view>

namespace weft::launch {
namespace {

using compiler::ArgumentKind;
using compiler::KnownArgument;

// Only a small buffer's size tells the compiler anything.
constexpr size_t kSmallBufferBytes = 16 << 10;

// Integers are sizes, counts and modes. A constant float would hardly make the code any faster.
bool is_integer(const compiler::ArgumentInfo& argument) {
  constexpr auto kTypes =
      std::to_array<std::string_view>({"char", "uchar", "short", "ushort", "int", "uint", "long", "ulong"});
  return argument.kind == ArgumentKind::value && std::ranges::find(kTypes, argument.base_type) != kTypes.end();
}

uint64_t bits_of(const LaunchView& launch, uint32_t index) {
  const compiler::ArgumentInfo& argument = launch.kernel.arguments[index];
  if (argument.kind == ArgumentKind::value) {
    uint64_t bits = 0;
    std::memcpy(&bits, launch.arguments.block() + argument.offset, argument.size);
    return bits;
  }
  const auto bound = std::ranges::find(launch.arguments.memory, index, &BoundMemory::index);
  return bound == launch.arguments.memory.end() || !bound->may_be_copied ? 0 : bound->memory->size();
}

bool is_part_of_general_variant(const compiler::ArgumentInfo& argument) {
  return argument.kind == ArgumentKind::image || argument.kind == ArgumentKind::sampler;
}

// The size of every group, in the dimensions where they all have the same. Weft keeps its freedom to regroup.
abi::Extent uniform_local_size(const LaunchView& launch) {
  abi::Extent size{};
  for (size_t axis = 0; axis < size.size(); ++axis) {
    const bool is_fixed = launch.kernel.observes_group || launch.global_size[axis] == 1;
    if (is_fixed && launch.global_size[axis] % launch.local_size[axis] == 0) size[axis] = launch.local_size[axis];
  }
  return size;
}

}  // namespace

bool buffers_are_disjoint(const Arguments& arguments) {
  if (arguments.has_system_pointer) return false;
  for (auto first = arguments.memory.begin(); first != arguments.memory.end(); ++first) {
    const core::Memory& one = *first->memory;
    const auto overlaps = [&](const BoundMemory& other) {
      return std::less()(one.data(), other.memory->data() + other.memory->size()) &&
             std::less()(other.memory->data(), one.data() + one.size());
    };
    if (std::any_of(arguments.memory.begin(), first, overlaps)) return false;
  }
  return true;
}

Facts::Facts(const LaunchView& launch, const compiler::Variant& general) : variant_(general) {
  variant_.quick = false;
  variant_.disjoint_buffers = buffers_are_disjoint(launch.arguments);
  variant_.local_size = uniform_local_size(launch);
  variant_.row_multiple = row_multiple(launch.global_size, launch.local_size, general.lane_axis);
  for (uint32_t index = 0; index < launch.kernel.arguments.size(); ++index) {
    const compiler::ArgumentInfo& argument = launch.kernel.arguments[index];
    const bool is_output = argument.kind == ArgumentKind::global_pointer && !argument.is_const;
    if (is_integer(argument) || (is_output && bits_of(launch, index) <= kSmallBufferBytes)) {
      variant_.known_arguments.push_back({.index = index, .bits = bits_of(launch, index)});
    }
  }
}

bool Facts::weaken(const LaunchView& launch) {
  bool changed = false;
  const auto set = [&](auto& fact, auto weaker) {
    changed |= fact != weaker;
    fact = weaker;
  };
  set(variant_.disjoint_buffers, variant_.disjoint_buffers && buffers_are_disjoint(launch.arguments));
  if (row_multiple(launch.global_size, launch.local_size, variant_.lane_axis) < variant_.row_multiple) {
    set(variant_.row_multiple, 1U);
  }
  const abi::Extent local_size = uniform_local_size(launch);
  for (size_t axis = 0; axis < local_size.size(); ++axis) {
    if (local_size[axis] != variant_.local_size[axis]) set(variant_.local_size[axis], uint64_t{0});
  }
  const auto differs = [&](const KnownArgument& known) {
    return !is_part_of_general_variant(launch.kernel.arguments[known.index]) &&
           bits_of(launch, known.index) != known.bits;
  };
  return std::erase_if(variant_.known_arguments, differs) > 0 || changed;
}

}  // namespace weft::launch

// A variant is one way to compile a kernel: facts that its code may rely on, and choices that only affect its speed.
#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <optional>
#include <vector>

#include "abi/launch.h"
#include "target/target.h"

namespace weft::compiler {

inline constexpr uint32_t kMaxWidth = 64;
inline constexpr uint64_t kLimitOf32Bits = uint64_t{1} << 31;
// Only the size of a buffer up to this tells the compiler anything: see passes/private_atomics.h.
inline constexpr uint64_t kMaxCounterBytes = 1 << 20;

// A number that is known of one of the kernel's arguments.
struct ArgumentFact {
  uint32_t index = 0;
  uint64_t value = 0;

  auto operator<=>(const ArgumentFact&) const = default;
};
using ArgumentFacts = std::vector<ArgumentFact>;

inline std::optional<uint64_t> known_of(const ArgumentFacts& facts, uint32_t index) {
  const auto found = std::ranges::find(facts, index, &ArgumentFact::index);
  return found == facts.end() ? std::nullopt : std::optional(found->value);
}

// What is true of a launch. The runtime checks it before the code runs. The defaults claim nothing.
struct Facts {
  // Global ids, global sizes and the byte size of all memory that the kernel can reach are under kLimitOf32Bits.
  bool fits_32_bits = false;
  // No two pointer arguments reach the same byte.
  bool disjoint_buffers = false;
  // The local size of every group, in each dimension where it is not 0.
  abi::Extent local_size{};
  // In each dimension, a power of two that divides the size of every group.
  abi::Extent size_multiple{1, 1, 1};
  ArgumentFacts values{};  // The bits of integers and samplers.
  ArgumentFacts image_formats{};
  ArgumentFacts buffer_sizes{};  // In bytes, of buffers that threads may work on copies of.

  auto operator<=>(const Facts&) const = default;
};

// Which work-items share a vector: neighbours along one dimension, or consecutive linear local ids. Every choice is
// right for every local size, except that a kernel with sub-groups needs `linear`, or `x` where its rows are a whole
// number of sub-groups or there is only one row.
enum class LaneAxis : uint8_t { x, y, z, linear };

// How many work-items lie along the lane axis, in a box of this size.
constexpr uint64_t row_length(const abi::Extent& size, LaneAxis axis) {
  return axis == LaneAxis::linear ? abi::volume(size) : size[static_cast<size_t>(axis)];
}

constexpr uint8_t axis_bit(LaneAxis axis) { return 1U << static_cast<unsigned>(axis); }

inline constexpr uint8_t kAllAxes = axis_bit(LaneAxis::y) | axis_bit(LaneAxis::z);

// None of these changes a result. The compiler overrules one that the kernel does not allow.
struct Choices {
  LaneAxis lane_axis = LaneAxis::x;
  uint8_t open_axes = 0;  // Long ones that the compiler may take in place of x, by axis_bit.
  uint32_t width = 0;     // Work-items side by side: a power of two, or 0 to leave it to vectorizer/width.h.
  uint32_t rows = 0;      // Rows of work-items side by side, or 0 to leave it to the compiler.
  bool streams_output = false;
  bool merges_groups = false;  // See merged_groups.h.
  bool turns_loops = false;    // Take the order that passes/outward_loops.h thinks less likely to pay.
  bool scalar_only = false;    // At width 1, look for no vectors inside a work-item either.

  auto operator<=>(const Choices&) const = default;
};

// The kinds of bug that the code looks for as it runs.
struct Checks {
  bool bounds = false;
  bool races = false;
  bool barriers = false;
  bool uninitialized = false;

  bool any() const { return bounds || races || barriers || uninitialized; }
  auto operator<=>(const Checks&) const = default;
};

// Which kernels run as warps: see passes/warps.h. This may change a result, so only the user decides it.
enum class Warps : uint8_t { where_expected, with_local_memory, never };

struct Variant {
  const target::Target* target = &target::oldest();
  Checks checks{};
  Facts facts{};
  Choices choices{};
  Warps warps = Warps::where_expected;

  // The length of every row of work-items, or 0 if that is not known.
  uint64_t known_row_length() const { return row_length(facts.local_size, choices.lane_axis); }
  // A power of two that divides the length of every row.
  uint64_t row_multiple() const { return row_length(facts.size_multiple, choices.lane_axis); }

  auto operator<=>(const Variant&) const = default;
};

// The layouts of these for fields.h. A structured binding stops compiling when its struct gains a member, so none is
// left out.
void transfer_facts(auto& stream, auto& facts) {
  auto& [fits_32_bits, disjoint_buffers, local_size, size_multiple, values, image_formats, buffer_sizes] = facts;
  stream.fields(fits_32_bits, disjoint_buffers, local_size, size_multiple);
  for (auto* known : {&values, &image_formats, &buffer_sizes})
    stream.list(*known, [](auto& list, auto& fact) { list.fields(fact.index, fact.value); });
}

void transfer_choices(auto& stream, auto& choices) {
  auto& [lane_axis, open_axes, width, rows, streams_output, merges_groups, turns_loops, scalar_only] = choices;
  stream.fields(lane_axis, open_axes, width, rows, streams_output, merges_groups, turns_loops, scalar_only);
}

void write_variant(auto& key, const Variant& variant) {
  const auto& [target, checks, facts, choices, warps] = variant;
  const auto& [bounds, races, barriers, uninitialized] = checks;
  key.fields(target->name, bounds, races, barriers, uninitialized);
  transfer_facts(key, facts);
  transfer_choices(key, choices);
  key.fields(warps);
}

// How much a caller wants spent on a variant.
struct Effort {
  // How many work-items each thread has to run at once, with which arguments. If that would not repay vectorizing the
  // kernel, the result is baseline code. 0 asks for the best code.
  uint64_t work_items = 0;
  ArgumentFacts likely_values{};
  bool only_cached = false;       // Fail rather than compile.
  bool is_in_background = false;  // No thread waits for it, so neither does `fork`.
  bool can_wait = false;          // For another process that is compiling the same.
};

}  // namespace weft::compiler

// The changes that the compiler makes to only some kernels or variants. The log names those that a variant has, so that
// a test can show that it reached them.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace weft::compiler {

enum class Transformation : uint8_t {
  vectors,
  linear_lanes,
  known_arguments,
  known_group_size,
  disjoint_buffers,
  spin_wait,
  regions,
  divergent_regions,
  meeting_points,
  outward_loops,
  idle_rows,
  row_blocks,
  streaming_stores,
  private_counters,
  interleaved_arrays,
  combined_atomics,
  guessed_strides,
  swapped_lanes,
  other_axis,
  vector_calls,
  inner_vectors,
  merged_groups,
  row_walks,
  element_runs,
  similar_cases,
  whole_tests,
  tile_prefetch,
};

inline constexpr auto kTransformationNames = std::to_array<std::string_view>(
    {"vectors",          "linear-lanes",    "known-arguments",   "known-group-size", "disjoint-buffers",
     "spin-wait",        "regions",         "divergent-regions", "meeting-points",   "outward-loops",
     "idle-rows",        "row-blocks",      "streaming-stores",  "private-counters", "interleaved-arrays",
     "combined-atomics", "guessed-strides", "swapped-lanes",     "other-axis",       "vector-calls",
     "inner-vectors",    "merged-groups",   "row-walks",         "element-runs",     "similar-cases",
     "whole-tests",      "tile-prefetch"});
static_assert(kTransformationNames.size() == static_cast<size_t>(Transformation::tile_prefetch) + 1);

struct Transformations {
  uint32_t bits = 0;

  void add(Transformation one) { bits |= 1U << static_cast<unsigned>(one); }
  bool has(Transformation one) const { return (bits >> static_cast<unsigned>(one) & 1) != 0; }

  // Each after a space.
  std::string names() const {
    std::string all;
    for (size_t index = 0; index < kTransformationNames.size(); ++index) {
      if (has(static_cast<Transformation>(index))) all.append(" ").append(kTransformationNames[index]);
    }
    return all;
  }
};

}  // namespace weft::compiler

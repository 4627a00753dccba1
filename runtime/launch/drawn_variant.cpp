#include "runtime/launch/drawn_variant.h"

#include <random>
#include <string_view>

namespace weft::launch {

using compiler::Variant;

Variant draw_variant(const Variant& facts, const compiler::Program& program, size_t kernel, uint32_t seed) {
  const std::span<const std::byte> binary = program.binary();
  const size_t hash = std::hash<std::string_view>()({reinterpret_cast<const char*>(binary.data()), binary.size()});
  std::seed_seq seeds{size_t{seed}, kernel, hash};
  std::mt19937 engine(seeds);
  const auto one_in = [&](uint32_t count) { return engine() % count == 0; };
  const auto one_of = [&](std::initializer_list<uint32_t> values) { return values.begin()[engine() % values.size()]; };

  Variant variant = facts;
  // A width that is set already is the user's, or one that the kernel needs.
  const uint32_t width = one_of({0, 0, 1, 1, 1, 2, 4, 4, 8, 8, 16, 32});
  if (variant.width == 0) variant.width = width;
  variant.rows = one_of({1, 2, 3, 4});
  variant.streams_output = one_in(2);
  if (one_in(6)) {
    variant.lane_axis = compiler::LaneAxis::linear;
    variant.row_multiple = 1;
  }

  if (one_in(4)) variant.row_multiple = 1;
  if (one_in(4)) variant.local_size = {};
  if (one_in(8)) variant.compact = false;
  if (one_in(4) && !variant.checks.any()) variant.disjoint_buffers = false;
  std::erase_if(variant.known_arguments, [&](const compiler::KnownArgument&) { return one_in(4); });
  return variant;
}

}  // namespace weft::launch

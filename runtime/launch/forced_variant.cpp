#include "runtime/launch/forced_variant.h"

#include <random>
#include <string_view>

#include "runtime/base/settings.h"

namespace weft::launch {

using compiler::Variant;

namespace {

Variant draw_variant(const Variant& facts, const compiler::Program& program, size_t kernel, uint32_t seed) {
  const std::span<const std::byte> binary = program.binary();
  const size_t hash = std::hash<std::string_view>()({reinterpret_cast<const char*>(binary.data()), binary.size()});
  std::seed_seq seeds{size_t{seed}, kernel, hash};
  std::mt19937 engine(seeds);
  const auto one_in = [&](uint32_t count) { return engine() % count == 0; };
  const auto one_of = [&](std::initializer_list<uint32_t> values) { return values.begin()[engine() % values.size()]; };

  Variant variant = facts;
  compiler::Choices& choices = variant.choices;
  const uint32_t width = one_of({0, 0, 1, 1, 1, 2, 4, 4, 8, 8, 16, 32});
  if (choices.width == 0) choices.width = width;  // Otherwise it is the user's.
  choices.rows = one_of({1, 2, 3, 4});
  choices.streams_output = one_in(2);
  if (one_in(6)) choices.lane_axis = compiler::LaneAxis::linear;

  choices.open_axes = one_in(4) ? 0 : compiler::kAllAxes;
  choices.merges_groups = !one_in(4);

  compiler::Facts& kept = variant.facts;
  if (one_in(4)) kept.size_multiple = {1, 1, 1};
  if (one_in(4)) kept.local_size = {};
  if (one_in(8)) kept.fits_32_bits = false;
  if (one_in(4)) kept.disjoint_buffers = false;
  for (compiler::ArgumentFacts* known : {&kept.values, &kept.image_formats, &kept.buffer_sizes})
    std::erase_if(*known, [&](const compiler::ArgumentFact&) { return one_in(4); });
  choices.turns_loops = one_in(3);
  return variant;
}

}  // namespace

Variant forced_variant(Variant known, const Variant& shared, const KernelSource& source) {
  if (settings().specialize == Specialize::random)
    return draw_variant(known, *source.program, source.index, settings().seed);
  if (settings().specialize == Specialize::always) {
    known.choices.rows = 3;
    known.choices.streams_output = true;
    known.choices.merges_groups = true;
    return known;
  }
  Variant general = shared;
  general.choices.open_axes = known.choices.open_axes;
  general.facts.size_multiple = known.facts.size_multiple;
  // Looking for races gains too much from this fact to do without it.
  general.facts.disjoint_buffers = shared.checks.races && known.facts.disjoint_buffers;
  return general;
}

}  // namespace weft::launch

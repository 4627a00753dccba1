#include "runtime/launch/candidates.h"

#include <algorithm>
#include <utility>

#include "compiler/merged_groups.h"
#include "runtime/base/error.h"
#include "runtime/base/host.h"
#include "runtime/base/settings.h"

namespace weft::launch {
namespace {

using compiler::Choices;
using compiler::Facts;
using compiler::Worth;

constexpr size_t kMaxCodes = 24;
constexpr uint32_t kMaxRows = 8;
// For each value of a block of rows. This many keep the processor busy, and more may be spilled.
constexpr uint32_t kRegistersInBlock = 8;
// A loop of up to this many iterations can be unrolled.
constexpr uint64_t kSmallCount = 16;
// Groups up to this size fill no vector, and a thread with fewer work-items would fill none with merged groups either.
constexpr uint64_t kMaxLoneItems = 2;
constexpr uint64_t kLeastMergedItems = 8;
constexpr double kShareToTryStreaming = 0.5;
constexpr double kShareToStream = 0.9;

// Guesses, for Candidate::gain. Vector code saves most of the time, and is what a hot kernel gets in the end anyway.
constexpr double kVectorGain = 1.2;
constexpr double kLargeGain = 0.3;
constexpr double kSmallGain = 0.12;
constexpr double kSlightGain = 0.06;

bool is_worth_much(const compiler::ValuedArgument& argument, uint64_t value) {
  return argument.worth == Worth::much || (argument.worth == Worth::much_if_small && value <= kSmallCount);
}

// The launch's buffers, as a share of the largest cache.
double cache_share(const Arguments& arguments) {
  static const uint64_t kCacheBytes = host::last_level_cache_bytes();
  return kCacheBytes == 0 ? 0 : static_cast<double>(arguments.memory_bytes()) / static_cast<double>(kCacheBytes);
}

// What code that was compiled for `had` would gain from `known`.
double gain_from_facts(const History& history, const Facts& known, const Facts& had) {
  if ((known.disjoint_buffers && !had.disjoint_buffers) || (known.local_size[0] != 0 && had.local_size[0] == 0))
    return kLargeGain;
  double gain = 0;
  for (const compiler::ValuedArgument& argument : history.valued_arguments) {
    const std::optional<uint64_t> value = known_of(known.values, argument.index);
    if (value && !known_of(had.values, argument.index))
      gain = std::max(gain, is_worth_much(argument, *value) ? kLargeGain : kSlightGain);
  }
  return gain;
}

class Search {
 public:
  Search(const History& history, const LaunchClass& launches, const Code& best, const LaunchView& launch)
      : history_(history),
        launches_(launches),
        best_(best),
        code_(*best.kernel),
        launch_(launch),
        facts_(launches.facts) {
    // One launch says little about the next, and baseline code would take over again if a value changed.
    const bool trusts_values = launches.launches > 1 || !code_.is_baseline;
    std::erase_if(facts_.values, [&](compiler::ArgumentFact fact) {
      const auto& valued = history.valued_arguments;
      const bool is_valued = std::ranges::find(valued, fact.index, &compiler::ValuedArgument::index) != valued.end();
      return launch.kernel.arguments[fact.index].kind == compiler::ArgumentKind::value && !(trusts_values && is_valued);
    });
  }

  std::optional<Candidate> run() {
    const Choices& choices = best_.variant.choices;
    const bool shares_code = launches_.key != 0 && launches_.champion == kNoCode;
    if (code_.is_baseline) {
      if (!shares_code) consider(choices, 0, kVectorGain, "to replace baseline code");
    } else if (settings().specialize == Specialize::when_hot && history_.codes.size() < kMaxCodes) {
      const double gain =
          gain_from_facts(history_, facts_, shares_code ? history_.classes.front().facts : best_.variant.facts);
      if (gain > (shares_code ? kSlightGain : 0))
        consider(choices, code_.layout.width, gain, "to use more of what is known");
      if (!shares_code) consider_other_choices();
    }
    return std::move(found_);
  }

 private:
  void consider_other_choices() {
    if (launches_.former != kNoCode) {
      const CodeRecord& former = history_.codes[launches_.former];
      consider(former.choices, former.width, kLargeGain, "to repeat the choices that won for other facts");
    }
    const Choices& now = best_.variant.choices;
    const compiler::Alternatives& others = code_.alternatives;
    const uint32_t width = code_.layout.width;
    const bool is_merged = code_.layout.merged_group_size != 0;
    const abi::Extent& size =
        launch_.kernel.observes_group && !is_merged ? launch_.range.local_size : launch_.range.global_size;
    const uint64_t length = row_length(size, code_.layout.lane_axis);
    const auto consider_rows = [&](uint32_t rows, double gain) {
      Choices choices = now;
      choices.rows = rows;
      const uint32_t registers = width / best_.variant.target->register_lanes() * rows;
      const bool is_crowded = registers > kRegistersInBlock && code_.layout.rows == 1 && settings().width == 0;
      if (is_crowded) choices.width = width / 2;
      if (others.rows && rows != 0 && rows <= std::min<uint64_t>(kMaxRows, volume(size) / length))
        consider(choices, is_crowded ? width / 2 : width, gain, join("to try ", rows, " rows at once"));
    };
    if (code_.layout.rows == 1) {
      consider_rows(4, kLargeGain);
      consider_rows(2, kSlightGain);
    } else {
      consider_rows(code_.layout.rows * 2, kSmallGain);
      consider_rows(code_.layout.rows / 2, kSmallGain);
    }
    if (others.streams_output && (now.streams_output || cache_share(launch_.arguments) > kShareToTryStreaming ||
                                  launch_.arguments.has_system_pointer)) {
      Choices choices = now;
      choices.streams_output = !now.streams_output;
      consider(choices, width, now.streams_output ? kSmallGain : kLargeGain,
               join("to try stores that ", now.streams_output ? "use" : "bypass", " the caches"));
    }
    if (others.turns_loops) {
      Choices choices = now;
      choices.turns_loops = !now.turns_loops;
      consider(choices, width, kSmallGain, "to try a loop in the other order");
    }
    if (code_.layout.lane_axis != now.lane_axis) {
      Choices choices = now;
      choices.open_axes = 0;
      consider(choices, width, kSlightGain, "to try lanes along dimension 0");
    }
    if (settings().width == 0 && compiler::can_merge_groups(launch_.kernel, facts_, best_.variant.checks)) {
      Choices choices = now;
      choices.merges_groups = !is_merged;
      choices.width = 0;
      consider(choices, width, is_merged ? kSlightGain : kLargeGain,
               is_merged ? "to try one work-group at a time" : "to try lanes across work-groups");
    }
    for (const uint32_t other : others.widths) {
      if (settings().width != 0 || (other > width && other > length)) continue;
      Choices choices = now;
      choices.width = other;
      if (other == 1) choices.rows = 1;
      consider(choices, other, kSmallGain, "to try another width");
    }
  }

  bool was_tried(const Choices& choices, uint32_t width) const {
    return std::ranges::any_of(history_.codes, [&](const CodeRecord& code) {
      return !code.is_baseline && code.width != 0 && (code.width == width || code.choices.width == choices.width) &&
             (code.choices.rows == choices.rows ||
              code.rows == (choices.rows != 0 ? choices.rows : code_.layout.rows)) &&
             code.choices.streams_output == choices.streams_output && code.choices.open_axes == choices.open_axes &&
             code.choices.merges_groups == choices.merges_groups && code.choices.turns_loops == choices.turns_loops &&
             implies(facts_, code.relies_on) && gain_from_facts(history_, facts_, code.facts) == 0;
    });
  }

  // `width` is the one that the compiler is expected to give it.
  void consider(const Choices& choices, uint32_t width, double gain, std::string purpose) {
    if ((found_ && found_->gain >= gain) || was_tried(choices, width)) return;
    // Code grows with the registers for each value, and a block of rows comes with a single row for what is left over.
    const uint64_t now = code_.layout.width;
    uint64_t percent = now == 1 && width != 1 ? code_.alternatives.widening_percent : 50 + 50 * width / now;
    const auto copies = [](uint32_t rows) { return rows > 1 ? rows + 1 : 1; };
    percent = percent * copies(choices.rows) / copies(code_.layout.rows);
    const uint64_t nanoseconds = code_.compile_nanoseconds * std::max<uint64_t>(percent, 100) / 100;
    found_ = {facts_, choices, gain, nanoseconds, code_.is_baseline, std::move(purpose)};
  }

  const History& history_;
  const LaunchClass& launches_;
  const Code& best_;
  const compiler::KernelCode& code_;
  const LaunchView& launch_;
  Facts facts_;
  std::optional<Candidate> found_;
};

}  // namespace

std::optional<Candidate> next_candidate(const History& history, const LaunchClass& launches, const Code& best,
                                        const LaunchView& launch) {
  return Search(history, launches, best, launch).run();
}

Choices first_choices(Choices shared, const LaunchView& launch) {
  shared.open_axes = open_axes(launch.kernel, launch.range);
  const Range& range = launch.range;
  shared.merges_groups = launch.kernel.observes_group && volume(range.local_size) <= kMaxLoneItems &&
                         range.global_size[0] >= kLeastMergedItems * launch.threads;
  shared.streams_output = cache_share(launch.arguments) > kShareToStream;
  return shared;
}

uint64_t class_key(std::span<const compiler::ValuedArgument> valued_arguments, const LaunchView& launch) {
  uint64_t key = launch.disjoint_buffers ? 1 : 2;
  const auto mix = [&](uint64_t number) { key = (key ^ key >> 29 ^ number) * 0x9e3779b97f4a7c15; };
  if (launch.kernel.observes_group) std::ranges::for_each(launch.range.local_size, mix);
  for (const compiler::ValuedArgument& argument : valued_arguments) {
    const uint64_t value = value_of(launch, argument.index);
    mix(is_worth_much(argument, value) ? value : ~uint64_t{0});
  }
  return key | 1;
}

}  // namespace weft::launch

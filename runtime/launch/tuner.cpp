#include "runtime/launch/tuner.h"

#include <atomic>
#include <exception>
#include <utility>

#include "runtime/base/host.h"
#include "runtime/base/settings.h"
#include "runtime/launch/drawn_variant.h"
#include "scheduler/thread.h"

namespace weft::launch {
namespace {

using compiler::Variant;

constexpr unsigned kMaxCompiles = 12;
constexpr uint32_t kMaxRows = 8;
// A shorter launch is mostly overhead.
constexpr uint64_t kLeastTunedNanoseconds = 10'000;
// Knowing more never makes code much worse, so the first specialised variant need only keep up.
constexpr double kFirstWinningRatio = 1.05;
constexpr double kWinningRatio = 0.97;

// Tuning takes at most one core from the application.
std::atomic<bool> background_is_busy = false;

bool outgrows_caches(const Arguments& arguments) {
  static const uint64_t kCacheBytes = host::last_level_cache_bytes();
  uint64_t bytes = 0;
  for (const BoundMemory& bound : arguments.memory) bytes += bound.memory->size;
  return bytes > kCacheBytes / 2 || arguments.has_system_pointer;
}

// The variants one step away, the most promising last.
std::vector<Variant> neighbours(const Code& code, const LaunchView& launch) {
  const compiler::Alternatives& free = code.kernel->alternatives;
  const uint32_t width = code.kernel->layout.width;
  const uint32_t rows = code.variant.choices.rows;
  const abi::Extent& size = launch.kernel.observes_group ? launch.local_size : launch.global_size;
  const uint64_t length = row_length(size, code.variant.choices.lane_axis);

  std::vector<Variant> variants;
  const auto add = [&](uint32_t new_width, uint32_t new_rows, bool streams) {
    Variant& variant = variants.emplace_back(code.variant);
    variant.choices.width = new_width;
    variant.choices.rows = new_rows;
    variant.choices.streams_output = streams;
  };
  const bool streams = code.variant.choices.streams_output;
  const auto add_rows = [&](uint32_t count) {
    if (free.rows && count <= kMaxRows && count <= volume(size) / length) add(width, count, streams);
  };
  if (rows > 1) add_rows(rows * 2);
  add_rows(2);
  for (const uint32_t other : free.widths) {
    if (settings().width == 0 && (other < width || other <= length)) add(other, other == 1 ? 1 : rows, streams);
  }
  if (free.streams_output && outgrows_caches(launch.arguments)) add(width, rows, true);
  if (rows == 1) add_rows(4);
  return variants;
}

Variant forced_variant(Variant facts, const KernelSource& source) {
  const Settings& settings = weft::settings();
  if (settings.specialize == Specialize::random)
    return draw_variant(facts, *source.program, source.index, settings.seed);
  facts.choices.rows = 3;
  facts.choices.streams_output = true;
  return facts;
}

}  // namespace

std::shared_ptr<Code> Tuner::general_code(const Variant& variant, compiler::Goal goal) {
  const std::scoped_lock lock(general_mutex_);
  if (!general_) return general_ = source_.compile(variant, goal);

  const Variant& compiled = general_->variant;
  const bool fits_rows =
      variant.row_multiple() >= std::min<uint64_t>(compiled.row_multiple(), general_->kernel->layout.width);
  if (general_->goal == compiler::Goal::fast_code || general_->is_outgrown()) goal = compiler::Goal::fast_code;
  if (fits_rows && (goal == general_->goal || variant.choices.width != 0)) return general_;

  // Where lengths vary, one more variant serves them all.
  Variant wider = variant;
  wider.facts.size_multiple =
      variant.row_multiple() < compiled.row_multiple() ? abi::Extent{1, 1, 1} : compiled.facts.size_multiple;
  return general_ = source_.compile(wider, goal);
}

Tuner::Choice Tuner::choose(const LaunchView& launch, const std::shared_ptr<Code>& general) {
  const Specialize mode = settings().specialize;
  if (mode == Specialize::never) return {general};

  const std::scoped_lock lock(mutex_);
  if (!facts_) {
    facts_.emplace(launch, general->variant);
    compile_nanoseconds_ = general->compile_nanoseconds;
    start_over();
  } else if (facts_->weaken(launch)) {
    if (champion_) general->is_announced = false;
    start_over();
  }
  if (mode != Specialize::when_hot && !champion_) {
    champion_ = source_.compile(forced_variant(facts_->variant(), source_));
    untried_.clear();
  }
  if (duel_ && duel_->next() == Duel::kChallenger) return {challenger_, true};
  return {champion_ ? champion_ : general, duel_ || compiling_ || (!untried_.empty() && compiles_ < kMaxCompiles)};
}

void Tuner::start_over() {
  ++generation_;
  // What was learnt about width and rows probably still holds.
  Variant variant = facts_->variant();
  if (champion_) {
    variant.choices.width = champion_->variant.choices.width;
    variant.choices.rows = champion_->variant.choices.rows;
  }
  untried_ = {variant};
  champion_ = challenger_ = nullptr;
  duel_.reset();
}

void Tuner::record(const LaunchView& launch, const Code& code, uint64_t nanoseconds) {
  const std::scoped_lock lock(mutex_);
  if (nanoseconds >= kLeastTunedNanoseconds) run_nanoseconds_ += nanoseconds;
  if (duel_) {
    const Duel::Side side = &code == challenger_.get() ? Duel::kChallenger : Duel::kChampion;
    const std::optional<Duel::Side> winner = duel_->record(side, nanoseconds, volume(launch.global_size));
    if (!winner) return;
    announce(launch.kernel, *challenger_, *winner == Duel::kChallenger ? "chosen" : "not chosen");
    if (*winner == Duel::kChallenger) {
      champion_ = challenger_;
      untried_ = neighbours(*champion_, launch);
    } else if (!champion_ && untried_.empty()) {
      // The general code stays, but a neighbour of the loser may still beat it.
      untried_ = neighbours(*challenger_, launch);
    }
    challenger_ = nullptr;
    duel_.reset();
  }
  std::erase_if(untried_, [&](const Variant& variant) { return tried_.contains(variant); });
  if (!compiling_ && !untried_.empty() && compiles_ < kMaxCompiles && run_nanoseconds_ > compile_nanoseconds_) {
    compile_next();
  }
}

void Tuner::compile_next() {
  if (background_is_busy.exchange(true)) return;
  try {
    scheduler::start_thread(
        "weft-tuner", [self = shared_from_this(), variant = untried_.back(), generation = generation_] {
          std::shared_ptr<Code> code;
          try {
            code = self->source_.compile(variant);
          } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the code that we have still works.
          }
          self->receive(std::move(code), generation);
          background_is_busy = false;
        });
    compiling_ = true;
  } catch (const std::exception&) {
    background_is_busy = false;
  }
  ++compiles_;
  untried_.pop_back();
}

void Tuner::receive(std::shared_ptr<Code> code, unsigned generation) {
  const std::scoped_lock lock(mutex_);
  compiling_ = false;
  if (!code) return;
  compile_nanoseconds_ += code->compile_nanoseconds;
  if (generation != generation_) return;
  Variant as_compiled = code->variant;
  as_compiled.choices.width = code->kernel->layout.width;
  tried_.insert(std::move(as_compiled));
  challenger_ = std::move(code);
  duel_.emplace(champion_ ? kWinningRatio : kFirstWinningRatio);
}

}  // namespace weft::launch

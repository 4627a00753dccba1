// How a tuner comes by code and keeps its history: from the cache or the compiler, on whichever thread gets there
// first.
#include <algorithm>
#include <cstdlib>
#include <tuple>
#include <utility>
#include <vector>

#include "runtime/base/settings.h"
#include "runtime/launch/forced_variant.h"
#include "runtime/launch/tuner.h"
#include "runtime/watch/span.h"
#include "target/float_mode.h"

namespace weft::launch {
namespace {

// Less run time than this is not worth a write.
constexpr uint64_t kLeastSavedNanoseconds = 1'000'000;

bool remembers() { return settings().specialize == Specialize::when_hot; }

struct LiveTuners {
  std::mutex mutex;
  std::vector<std::weak_ptr<Tuner>> all;
};

LiveTuners& live_tuners() { return process::own<LiveTuners>(); }

void save_all() {
  const std::scoped_lock lock(live_tuners().mutex);
  for (const std::weak_ptr<Tuner>& known : live_tuners().all) {
    if (const std::shared_ptr<Tuner> tuner = known.lock()) tuner->save_if_changed();
  }
}

}  // namespace

void save_at_exit(const std::shared_ptr<Tuner>& tuner) {
  [[maybe_unused]] static const int kRegistered = std::atexit(save_all);
  const std::scoped_lock lock(live_tuners().mutex);
  std::vector<std::weak_ptr<Tuner>>& all = live_tuners().all;
  if (all.size() == all.capacity()) {
    std::erase_if(all, [](const std::weak_ptr<Tuner>& known) { return known.expired(); });
    all.reserve(2 * all.size());
  }
  all.push_back(tuner);
}

Tuner::Tuner(KernelSource source, compiler::Variant shared) : source_(std::move(source)), shared_(std::move(shared)) {
  if (remembers())
    history_ = read_history(source_.program->recall(source_.index, history_key(shared_)), source_.info());
  for (const CodeRecord& record : history_.codes)
    slots_.push_back({.state = record.width == 0 ? Slot::State::missing : Slot::State::on_disk});
  progress_.resize(history_.classes.size());
  earlier_nanoseconds_ = saved_nanoseconds_ = history_.run_nanoseconds;
}

void Tuner::save_if_changed() noexcept {
  if (is_inherited()) return;
  Lock lock(mutex_);
  if (has_news_ || history_.run_nanoseconds > saved_nanoseconds_ + kLeastSavedNanoseconds) save(lock);
}

void Tuner::save(Lock& lock) noexcept {
  has_news_ = false;
  saved_nanoseconds_ = history_.run_nanoseconds;
  if (!remembers()) return;
  try {
    const std::string bytes = write_history(history_);
    std::optional<compiler::Variant> expected;
    if (const CodeIndex champion = history_.classes.empty() ? kNoCode : history_.classes.front().champion;
        champion != kNoCode)
      expected = variant_of(champion);
    lock.unlock();
    source_.program->remember(source_.index, history_key(shared_), bytes);
    if (expected) source_.program->expect(source_.index, *expected);
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the next process learns it again.
  }
  if (!lock.owns_lock()) lock.lock();
}

compiler::Variant Tuner::variant_of(CodeIndex index) const {
  return {shared_.target, shared_.checks, history_.codes[index].facts, history_.codes[index].choices, shared_.warps};
}

bool Tuner::can_run(CodeIndex index, const LaunchView& launch) const {
  return index != kNoCode && slots_[index].state != Slot::State::missing &&
         hold(history_.codes[index].relies_on, launch, launch.range.local_size) &&
         (!slots_[index].code || has_room(*slots_[index].code->kernel, launch.range.local_size));
}

// Whether or not it is ready.
CodeIndex Tuner::best_for(const LaunchView& launch, const LaunchClass& launches) const {
  for (const CodeIndex champion : {launches.champion, history_.classes.front().champion}) {
    if (can_run(champion, launch) && history_.codes[champion].width != 0) return champion;
  }
  const auto merit = [&](CodeIndex index) {
    const CodeRecord& record = history_.codes[index];
    return std::tuple(slots_[index].state == Slot::State::ready, record.width != 0, !record.has_lost,
                      !record.is_baseline);
  };
  CodeIndex best = kNoCode;
  for (CodeIndex index = 0; index < slots_.size(); ++index) {
    if (can_run(index, launch) && (best == kNoCode || merit(index) >= merit(best))) best = index;
  }
  return best;
}

CodeIndex Tuner::find_or_add(const compiler::Facts& facts, const compiler::Choices& choices) {
  for (CodeIndex index = 0; index < slots_.size(); ++index) {
    const CodeRecord& record = history_.codes[index];
    const bool is_baseline = record.is_baseline && slots_[index].state != Slot::State::missing;
    if (record.facts == facts && record.choices == choices && !is_baseline) return index;
  }
  slots_.resize(history_.codes.size() + 1, {.state = Slot::State::missing});
  history_.codes.push_back({.facts = facts, .choices = choices, .relies_on = facts});
  return history_.codes.size() - 1;
}

// Arguments often change from one launch to the next, and the other facts seldom do.
CodeIndex Tuner::add_needed(const LaunchView& launch) {
  // Code that lacks only the room is as small as any would be. The launch then fails.
  for (CodeIndex index = 0; index < slots_.size(); ++index) {
    if (slots_[index].code && hold(history_.codes[index].relies_on, launch, launch.range.local_size)) return index;
  }
  compiler::Variant variant = shared_;
  variant.facts = history_.classes.front().facts;
  weaken(variant.facts, launch);
  variant.choices = first_choices(shared_.choices, launch);
  compiler::Effort effort{.work_items = volume(launch.range.global_size) / launch.threads + 1,
                          .likely_values = facts_of(launch, {}).values};
  if (settings().specialize == Specialize::when_hot) {
    variant.facts.values = shared_.facts.values;
  } else {
    variant = forced_variant(variant, shared_, source_);
    if (settings().specialize != Specialize::never) effort = {};
  }
  const CodeIndex index = find_or_add(variant.facts, variant.choices);
  if (slots_[index].state == Slot::State::missing) {
    slots_[index] = {.state = Slot::State::on_disk, .effort = std::move(effort)};
    history_.codes[index] = {.facts = variant.facts, .choices = variant.choices, .relies_on = variant.facts};
  }
  return index;
}

void Tuner::load_soon(CodeIndex index, unsigned threads) {
  if (slots_[index].state != Slot::State::on_disk) return;
  slots_[index].state = Slot::State::queued;
  compile_soon(threads, [weak = weak_from_this(), index] {
    const std::shared_ptr<Tuner> self = weak.lock();
    if (!self) return;
    Lock lock(self->mutex_);
    if (self->slots_[index].state == Slot::State::queued) self->make(lock, index, true);
  });
}

void Tuner::make(Lock& lock, CodeIndex index, bool is_in_background) {
  Slot& slot = slots_[index];
  slot.state = Slot::State::making;
  const bool is_remembered = history_.codes[index].width != 0;
  try {
    const CodeRecord& record = history_.codes[index];
    const compiler::Variant variant = variant_of(index);
    compiler::Effort effort =
        is_remembered ? compiler::Effort{.work_items = record.is_baseline ? 1U : 0U, .only_cached = true} : slot.effort;
    effort.is_in_background = is_in_background;
    lock.unlock();
    std::shared_ptr<Code> code =
        source_.compile(variant, effort, is_remembered ? "as an earlier process left it" : "for a launch");
    lock.lock();
    keep(index, std::move(code));
  } catch (const std::exception&) {
    if (!lock.owns_lock()) lock.lock();
    slot.state = Slot::State::missing;
    history_.codes[index].width = 0;
    // What the cache has lost is compiled again when it is needed.
    if (!is_remembered) slot.error = std::current_exception();
  }
  made_.notify_all();
  if (has_news_) save(lock);
}

void Tuner::keep(CodeIndex index, std::shared_ptr<Code> code) {
  const compiler::KernelCode& kernel = *code->kernel;
  CodeRecord& record = history_.codes[index];
  has_news_ |= record.width == 0;
  record.relies_on = kernel.relies_on;
  record.width = kernel.layout.width;
  record.rows = kernel.layout.rows;
  record.is_baseline = kernel.is_baseline;
  if (history_.valued_arguments.empty()) history_.valued_arguments = kernel.alternatives.arguments;
  slots_[index].code = std::move(code);
  slots_[index].state = Slot::State::ready;
}

bool Tuner::prepare(const LaunchView& launch) {
  const target::FloatMode own_flags;
  const Lock lock(mutex_);
  observe(launch);
  const LaunchClass& launches = history_.classes[class_of(launch)];
  CodeIndex best = best_for(launch, launches);
  if (best != kNoCode && slots_[best].state == Slot::State::ready) return true;
  if (best == kNoCode) best = add_needed(launch);
  // Loading takes no longer than starting a thread for it.
  if (history_.codes[best].width == 0) load_soon(best, launch.threads);
  return false;
}

CodeIndex Tuner::wait_for_code(Lock& lock, const LaunchView& launch, Turn& turn) {
  std::optional<watch::Span> waiting;
  while (true) {
    CodeIndex best = best_for(launch, history_.classes[class_of(launch)]);
    if (best == kNoCode) best = add_needed(launch);
    Slot& slot = slots_[best];
    if (slot.state == Slot::State::ready) return best;
    if (!std::exchange(turn.has_waited, true)) waiting.emplace(watch::Activity::wait, source_.info().name.c_str());
    if (slot.state != Slot::State::making) make(lock, best, false);
    made_.wait(lock, [&] { return slot.state != Slot::State::making; });
    if (slot.error) std::rethrow_exception(slot.error);
  }
}

}  // namespace weft::launch

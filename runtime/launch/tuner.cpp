// How a tuner chooses between the codes that it has, and when it compiles another.
#include "runtime/launch/tuner.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "runtime/base/arithmetic.h"
#include "runtime/base/settings.h"
#include "runtime/launch/budget.h"
#include "runtime/launch/forced_variant.h"
#include "runtime/launch/slices.h"
#include "target/float_mode.h"

namespace weft::launch {
namespace {

// A shorter launch is mostly overhead. It earns nothing, and after the first few only some are timed.
constexpr uint64_t kLeastTunedNanoseconds = 10'000;
constexpr unsigned kShortLaunchesPerTiming = 61;  // A prime, since a thread may launch several kernels in turn.
constexpr double kWinningRatio = 0.97;
// Code that replaces baseline code needs no duel if it is this much faster at once.
constexpr double kPlainlyFaster = 0.7;
// Noise may have decided a closer duel, so it is held again when the kernel has run this many times as long.
constexpr double kCloseRatio = 1.3;
constexpr uint64_t kRematchFactor = 8;
// A duel between whole launches needs a process that makes several.
constexpr uint64_t kLeastDuelLaunches = 4;
// Slices may differ in their work, so whole launches are fairer. Longer ones would make a slow challenger too costly.
constexpr uint64_t kMostWholeTurnPicoseconds = 20'000'000'000;
// A process may be killed, or leave without exit().
constexpr uint64_t kSaveEveryNanoseconds = 200'000'000;

bool tunes() { return settings().specialize == Specialize::when_hot; }

}  // namespace

size_t Tuner::class_with(uint64_t key) const {
  return std::ranges::find(history_.classes, key, &LaunchClass::key) - history_.classes.begin();
}

size_t Tuner::class_of(const LaunchView& launch) const {
  const size_t index = history_.classes.size() == 1 ? 0 : class_with(class_key(history_.valued_arguments, launch));
  return index < history_.classes.size() ? index : 0;
}

void Tuner::observe(const LaunchView& launch) {
  std::vector<LaunchClass>& classes = history_.classes;
  const auto count_in = [&](size_t index) {
    LaunchClass& launches = classes[index];
    ++launches.launches;
    ++progress_[index].launches;
    if (!weaken(launches.facts, launch)) return;
    has_news_ = true;
    routines_.withdraw_all();
    progress_[index].searched_from = kNoCode;
    const auto still_fits = [&](CodeIndex code) {
      return code == kNoCode || implies(launches.facts, history_.codes[code].relies_on);
    };
    if (!still_fits(launches.champion)) launches.former = std::exchange(launches.champion, kNoCode);
    if (!still_fits(launches.challenger)) launches.challenger = kNoCode;
    if (!still_fits(launches.runner_up)) launches.runner_up = kNoCode;
    launches.duel = {};
  };
  if (classes.empty()) {
    progress_.resize(1);
    classes.push_back({.facts = facts_of(launch, shared_.facts)});
  }
  // Until launches differ, one class does for all.
  const bool differs = classes.size() > 1 || !hold(classes.front().facts, launch, launch.range.local_size);
  count_in(0);
  if (!differs || !tunes()) return;

  const uint64_t key = class_key(history_.valued_arguments, launch);
  size_t index = class_with(key);
  if (index == classes.size()) {
    const auto weight = [](const LaunchClass& known) {
      return std::pair(known.champion != kNoCode, known.run_nanoseconds);
    };
    if (index == kMaxClasses)
      index = std::ranges::min_element(classes.begin() + 1, classes.end(), {}, weight) - classes.begin();
    progress_.resize(std::max(classes.size(), index + 1));
    classes.resize(progress_.size());
    classes[index] = {.key = key, .facts = facts_of(launch, shared_.facts)};
    progress_[index] = {};
    routines_.withdraw_all();
  }
  count_in(index);
}

bool Tuner::can_duel(size_t index, const LaunchView& launch) const {
  return progress_[index].launches >= kLeastDuelLaunches ||
         can_duel_within(launch.range, launch.threads, history_.classes[index].item_picoseconds);
}

Tuner::Turn Tuner::choose(const LaunchView& launch, const Routine* found_earlier) {
  if (const Routine* routine = routines_.is_published(found_earlier) ? found_earlier : routines_.find(launch)) {
    static thread_local unsigned short_launches = 0;
    const bool is_timed = routine->most_items != Routine::kAnyLaunch && ++short_launches % kShortLaunchesPerTiming == 0;
    return {.code = routine->code, .wants_time = is_timed, .is_whole = true, .is_routine = true, .key = routine->key};
  }
  const target::FloatMode own_flags;
  Lock lock(mutex_);
  Turn turn;
  const CodeIndex best = wait_for_code(lock, launch, turn);
  turn.code = slots_[best].code.get();
  size_t index = class_of(launch);
  const bool shares_code = history_.classes[index].champion == kNoCode && history_.classes[index].challenger == kNoCode;
  const size_t own = std::exchange(index, shares_code ? 0 : index);
  LaunchClass& launches = history_.classes[index];
  if (index == 0 && !can_run(launches.champion, launch) && implies(launches.facts, history_.codes[best].relies_on))
    crown(launches, best);
  turn.key = launches.key;
  turn.item_picoseconds = history_.classes[own].item_picoseconds;

  if (launches.challenger != kNoCode && slots_[launches.challenger].state == Slot::State::missing)
    launches.challenger = kNoCode;
  if (launches.challenger != best && can_run(launches.challenger, launch) && can_duel(index, launch)) {
    take_duel_turn(index, launch, turn);
    return turn;
  }
  const auto is_open = [&](size_t of) {
    return progress_[of].searched_from != best || progress_[of].next || history_.classes[of].runner_up != kNoCode;
  };
  turn.wants_time = is_open(own) || is_open(index);
  if (implies(history_.classes[own].facts, history_.codes[best].relies_on)) note_routine(own, turn);
  return turn;
}

void Tuner::take_duel_turn(size_t index, const LaunchView& launch, Turn& turn) {
  LaunchClass& launches = history_.classes[index];
  load_soon(launches.challenger, launch.threads);
  Code* challenger = slots_[launches.challenger].code.get();
  turn.wants_time = true;
  turn.is_duel = challenger != nullptr;
  if (!launches.duel.is_between_whole_launches && progress_[index].launches >= kLeastDuelLaunches &&
      saturating_multiply(turn.item_picoseconds, volume(launch.range.global_size)) <= kMostWholeTurnPicoseconds)
    launches.duel = {.times = {}, .is_between_whole_launches = true};
  turn.is_whole = turn.is_duel && launches.duel.is_between_whole_launches;
  if (turn.is_duel && launches.duel.next() == Duel::kChallenger) turn.code = challenger;
}

// Later launches of the class get the same code without asking, unless they are to be timed.
void Tuner::note_routine(size_t index, const Turn& turn) {
  const LaunchClass& launches = history_.classes[index];
  const bool has_own_launches = index != 0 || history_.classes.size() == 1;
  if (!has_own_launches || progress_[index].launches <= kLeastDuelLaunches) return;
  const uint64_t short_items =
      turn.item_picoseconds == 0 ? 0 : std::bit_floor(1000 * kLeastTunedNanoseconds / turn.item_picoseconds);
  routines_.publish({.class_index = index,
                     .key = launches.key,
                     .valued_arguments = history_.valued_arguments,
                     .facts = launches.facts,
                     .code = turn.code,
                     .most_items = turn.wants_time ? short_items : Routine::kAnyLaunch});
}

void Tuner::record(const LaunchView& launch, const Turn& turn, const Timing& timing) {
  if (turn.is_routine && timing.nanoseconds < kLeastTunedNanoseconds) return;
  const target::FloatMode own_flags;
  Lock lock(mutex_);
  if (turn.is_routine) routines_.withdraw_all();
  const size_t own = class_of(launch);
  const size_t index = class_with(turn.key);
  if (index == history_.classes.size()) return;
  const uint64_t earned = timing.nanoseconds < kLeastTunedNanoseconds ? 0 : timing.nanoseconds;
  const uint64_t picoseconds = picoseconds_each(timing.nanoseconds, timing.items);
  count_run_time(earned);
  history_.run_nanoseconds += earned;
  if (!turn.is_whole || timing.items == volume(launch.range.global_size)) judge(history_.classes[index], turn, timing);

  const CodeIndex best = best_for(launch, history_.classes[own]);
  for (const size_t of : {index, own}) {
    history_.classes[of].run_nanoseconds += earned;
    history_.classes[of].item_picoseconds = picoseconds;
    if (best != kNoCode && slots_[best].code) try_next(of, best, launch, timing.items_left * picoseconds / 1000);
    if (history_.classes[of].challenger != kNoCode) routines_.withdraw_all();
    if (index == own) break;
  }
  const bool has_run_long = history_.run_nanoseconds > 2 * saved_nanoseconds_ + kSaveEveryNanoseconds;
  if (has_run_long) save(lock);
}

void Tuner::crown(LaunchClass& launches, CodeIndex code) {
  launches.champion = code;
  routines_.withdraw_all();
  history_.codes[code].has_lost = false;
  has_news_ = true;
}

void Tuner::judge(LaunchClass& launches, const Turn& turn, const Timing& timing) {
  const CodeIndex challenger = launches.challenger;
  const CodeIndex champion = launches.champion != kNoCode ? launches.champion : history_.classes.front().champion;
  if (champion == kNoCode) return;
  // Baseline code was replaced without a duel, and is timed again only if the new code is not plainly faster.
  const CodeIndex replaced = launches.runner_up;
  if (replaced != kNoCode && launches.rematch_at == 0 && turn.code == slots_[champion].code.get()) {
    launches.runner_up = kNoCode;
    if (static_cast<double>(picoseconds_each(timing.nanoseconds, timing.items)) >
        kPlainlyFaster * static_cast<double>(launches.item_picoseconds))
      launches.challenger = replaced;
    has_news_ = true;
  }
  if (!turn.is_duel || turn.is_whole != launches.duel.is_between_whole_launches || challenger == kNoCode ||
      !slots_[challenger].code)
    return;

  const Duel::Side side = turn.code == slots_[challenger].code.get() ? Duel::kChallenger : Duel::kChampion;
  const std::optional<double> ratio = launches.duel.record(side, timing.nanoseconds, timing.items);
  if (!ratio) return;
  const bool is_rematch = history_.codes[challenger].has_lost;
  const bool wins = *ratio < kWinningRatio;
  const CodeIndex loser = wins ? champion : challenger;
  launches.challenger = kNoCode;
  launches.duel = {};
  // The first class's champion is no worse for losing to code that knows more.
  if (!wins || launches.champion != kNoCode) history_.codes[loser].has_lost = true;
  if (wins) crown(launches, challenger);
  if (!is_rematch && std::max(*ratio, 1 / *ratio) < kCloseRatio && launches.runner_up == kNoCode) {
    launches.runner_up = loser;
    launches.rematch_at = kRematchFactor * launches.run_nanoseconds + 1;
  }
  has_news_ = true;
  announce(source_.info(), *slots_[challenger].code, wins ? "chosen" : "not chosen");
}

void Tuner::try_next(size_t index, CodeIndex best, const LaunchView& launch, uint64_t expected_nanoseconds) {
  LaunchClass& launches = history_.classes[index];
  Progress& progress = progress_[index];
  if (launches.challenger != kNoCode) return;
  if (std::exchange(progress.searched_from, best) != best) {
    const bool searches = !has_failed_ && (tunes() || (history_.codes[best].is_baseline && !has_replaced_baseline_));
    progress.next = searches ? next_candidate(history_, launches, *slots_[best].code, launch) : std::nullopt;
  }
  if (launches.runner_up != kNoCode && launches.rematch_at != 0 && launches.run_nanoseconds >= launches.rematch_at) {
    launches.challenger = std::exchange(launches.runner_up, kNoCode);
    return;
  }
  const auto is_compiling = [&](Priority priority) { return is_compiling_[static_cast<size_t>(priority)]; };
  if (!progress.next || is_compiling(Priority::urgent) || is_compiling(Priority::normal)) return;
  const Candidate& candidate = *progress.next;
  if (!candidate.replaces_baseline && !can_duel(index, launch)) return;
  const std::optional<Priority> priority = affordable(
      candidate, history_, {launches.run_nanoseconds, earlier_nanoseconds_, expected_nanoseconds}, launch.threads);
  // An idle compile may get no time at all, so a normal one may overtake it.
  if (!priority || is_compiling(*priority) || !has_room_in_background(*priority)) return;
  const uint64_t cost = cost_of(candidate, launch.threads);
  // These count only if the process ends first, so that not every process starts them in vain.
  const uint64_t deposit = *priority == Priority::idle || candidate.replaces_baseline ? cost : 0;
  if (!compile_in_background(*priority, [self = shared_from_this(), key = launches.key, candidate, priority, deposit] {
        self->compile_candidate(key, candidate, *priority, deposit);
      }))
    return;
  is_compiling_[static_cast<size_t>(*priority)] = true;
  // Counted now, since the process may end first.
  count_cost(candidate, *priority, launch.threads);
  history_.spent_nanoseconds += cost;
  has_news_ = true;
}

void Tuner::compile_candidate(uint64_t key, const Candidate& candidate, Priority priority, uint64_t deposit) {
  Lock lock(mutex_, std::defer_lock);
  try {
    compiler::Variant variant{shared_.target, shared_.checks, candidate.facts, candidate.choices, shared_.warps};
    if (!tunes()) variant = forced_variant(variant, shared_, source_);
    std::shared_ptr<Code> code =
        source_.compile(variant, {.is_in_background = true, .can_wait = true}, candidate.purpose);
    lock.lock();
    const CodeIndex made = find_or_add(variant.facts, variant.choices);
    const bool is_new = slots_[made].state == Slot::State::missing;
    if (is_new) keep(made, std::move(code));
    const size_t index = class_with(key);
    if (is_new && index < history_.classes.size() &&
        implies(history_.classes[index].facts, history_.codes[made].relies_on)) {
      LaunchClass& launches = history_.classes[index];
      launches.duel = {};
      if (candidate.replaces_baseline) {
        has_replaced_baseline_ = true;
        launches.runner_up = launches.champion;
        launches.rematch_at = 0;
        crown(launches, made);
      } else {
        launches.challenger = made;
      }
    }
  } catch (const std::exception&) {
    if (!lock.owns_lock()) lock.lock();
    has_failed_ = true;
  }
  is_compiling_[static_cast<size_t>(priority)] = false;
  history_.spent_nanoseconds -= deposit;
  for (Progress& progress : progress_) progress.searched_from = kNoCode;
  routines_.withdraw_all();
  save(lock);
}

}  // namespace weft::launch

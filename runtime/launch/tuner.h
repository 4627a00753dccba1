// Gives each launch of a kernel the best code that is known, and looks for better.
//
// The first variant uses what the first launch shows. Others are compiled in the background, as the kernel earns them
// (budget.h), each one step from the best so far (candidates.h). Each is timed against the best on real launches
// (duel.h), and the next process starts from there (history.h). A launch waits only if no code can run it.
#pragma once

#include <array>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "process/forks.h"
#include "runtime/launch/candidates.h"
#include "runtime/launch/code.h"
#include "runtime/launch/compile_queue.h"
#include "runtime/launch/facts.h"
#include "runtime/launch/history.h"
#include "runtime/launch/routines.h"

namespace weft::launch {

// For the launches for which choose_variant gives the same.
class Tuner : public std::enable_shared_from_this<Tuner> {
 public:
  Tuner(KernelSource source, compiler::Variant shared);
  Tuner(const Tuner&) = delete;
  Tuner& operator=(const Tuner&) = delete;
  ~Tuner() { save_if_changed(); }

  const std::shared_ptr<const compiler::Program>& program() const { return source_.program; }
  // From the process that this one was forked from. Its lock may be held for good.
  bool is_inherited() const { return generation_ != process::generation(); }
  const compiler::Variant& shared() const { return shared_; }

  // At the enqueue. A launch that has a routine needs no `prepare`.
  const Routine* find_routine(const LaunchView& launch) const { return routines_.find(launch); }
  bool is_current(const Routine* routine) const { return routines_.is_published(routine); }
  // Unless there is code for the launch, starts to make it and returns false.
  bool prepare(const LaunchView& launch);

  struct Turn {
    Code* code = nullptr;  // It lives as long as the tuner.
    bool has_waited = false;
    bool wants_time = false;
    bool is_duel = false;
    bool is_whole = false;  // It counts only if it is a whole launch.
    bool is_routine = false;
    uint64_t item_picoseconds = 0;  // As last measured, or 0.
    uint64_t key = 0;               // Of the class that it is a turn of.
  };

  // The code to run a launch with now, or the rest of one. Throws as KernelSource::compile does.
  Turn choose(const LaunchView& launch, const Routine* found_earlier = nullptr);

  struct Timing {
    uint64_t nanoseconds;
    uint64_t items;
    uint64_t items_left = 0;  // Of the same launch.
  };

  void record(const LaunchView& launch, const Turn& turn, const Timing& timing);

  void save_if_changed() noexcept;

 private:
  using Lock = std::unique_lock<std::mutex>;

  // What only this process knows of a code, and of a class.
  struct Slot {
    enum class State : uint8_t { on_disk, queued, making, ready, missing };

    State state = State::on_disk;
    std::shared_ptr<Code> code{};
    compiler::Effort effort{};
    std::exception_ptr error{};
  };
  struct Progress {
    uint64_t launches = 0;
    CodeIndex searched_from = kNoCode;  // The code that `next` is a neighbour of.
    std::optional<Candidate> next{};
  };

  // tuner_code.cpp: getting code.
  compiler::Variant variant_of(CodeIndex index) const;
  bool can_run(CodeIndex index, const LaunchView& launch) const;
  CodeIndex best_for(const LaunchView& launch, const LaunchClass& launches) const;
  CodeIndex add_needed(const LaunchView& launch);
  CodeIndex find_or_add(const compiler::Facts& facts, const compiler::Choices& choices);
  void load_soon(CodeIndex index, unsigned threads);
  void make(Lock& lock, CodeIndex index, bool is_in_background);
  void keep(CodeIndex index, std::shared_ptr<Code> code);
  CodeIndex wait_for_code(Lock& lock, const LaunchView& launch, Turn& turn);
  void save(Lock& lock) noexcept;

  // tuner.cpp: choosing between codes.
  void observe(const LaunchView& launch);
  size_t class_of(const LaunchView& launch) const;
  size_t class_with(uint64_t key) const;
  bool can_duel(size_t index, const LaunchView& launch) const;
  void take_duel_turn(size_t index, const LaunchView& launch, Turn& turn);
  void note_routine(size_t index, const Turn& turn);
  void crown(LaunchClass& launches, CodeIndex code);
  void judge(LaunchClass& launches, const Turn& turn, const Timing& timing);
  void try_next(size_t index, CodeIndex best, const LaunchView& launch, uint64_t expected_nanoseconds);
  void compile_candidate(uint64_t key, const Candidate& candidate, Priority priority, uint64_t deposit);

  const KernelSource source_;
  const compiler::Variant shared_;
  const uint32_t generation_ = process::generation();
  std::mutex mutex_;
  std::condition_variable made_;
  History history_;
  std::deque<Slot> slots_;         // For each of the history's codes.
  std::deque<Progress> progress_;  // For each of its classes.
  uint64_t earlier_nanoseconds_ = 0;
  uint64_t saved_nanoseconds_ = 0;
  bool has_news_ = false;
  std::array<bool, kPriorityCount> is_compiling_{};  // By priority.
  bool has_failed_ = false;                          // A candidate did not compile, which ends the search.
  bool has_replaced_baseline_ = false;
  Routines routines_;
};

// Has the tuner's history saved at exit too.
void save_at_exit(const std::shared_ptr<Tuner>& tuner);

}  // namespace weft::launch

#include "scheduler/stream.h"

#include <stdexcept>
#include <utility>
#include <vector>

#include "scheduler/clock.h"

namespace weft::scheduler {
namespace {

// A thread that submits this many commands in one of the timer thread's rounds is in a burst, and will probably wait
// when it is through. Running its commands beside it would slow both down, so they may lie for a few more rounds.
constexpr uint64_t kBurstCommands = 64;
constexpr unsigned kMaxBurstRounds = 8;

thread_local bool running_command = false;
thread_local Callbacks* after_command = nullptr;  // While its work is being destroyed.

}  // namespace

// Commands that were unfinished at the fork belong to the parent. An idle stream has nothing to lose.
void Stream::renew_after_fork() {
  renewal_.if_due([this] {
    if (oldest_) throw std::runtime_error("the queue had unfinished commands when this process was forked");
    std::construct_at(&mutex_);
    std::construct_at(&awaited_ended_);
    newest_ = fence_ = first_ready_ = nullptr;
    offered_ = watched_ = false;
  });
}

std::shared_ptr<Command> Stream::submit(std::unique_ptr<Work> work,
                                        std::span<const std::shared_ptr<Command>> dependencies, SubmitOptions options) {
  renew_after_fork();
  // A stream that the fork found busy may still have commands that had ended.
  for (const std::shared_ptr<Command>& dependency : dependencies) {
    if (dependency->phase() != Phase::ended) dependency->stream().renew_after_fork();
  }
  runners_->start();
  auto command = std::make_shared<Command>();
  command->stream_ = shared_from_this();
  command->may_block_ = work != nullptr && work->may_block();
  command->work_ = std::move(work);
  command->follows_all_ = options.follows_all;
  command->timed_ = options.timed;
  command->reserved_ = options.reserved;
  advance(*command, Phase::blocked);

  // The extra blocker is this function. If it throws, the command stays blocked and unlisted.
  command->blockers_ = dependencies.size() + 1;
  size_t ended = 0;
  bool failed = false;
  for (const std::shared_ptr<Command>& dependency : dependencies) {
    Stream& other = dependency->stream();
    const Lock lock = dependency->phase() == Phase::ended ? Lock() : Lock(other.mutex_);
    if (dependency->phase() == Phase::ended) {
      ++ended;
      failed = failed || dependency->outcome_ != kSucceeded;
    } else {
      dependency->dependents_.push_back({.command = command, .shares_failure = true});
      // Whoever waits for this command helps only in this stream.
      if (&other != this) other.offer_ready_commands();
    }
  }

  const Lock lock(mutex_);
  command->blockers_ -= ended;
  add_order_edges(command);
  if (command->blockers_ == 1 && !options.attended && !watched_) {
    FlushTimer::instance().watch(shared_from_this());
    watched_ = true;
    inspected_sequence_ = last_sequence_ + 1;
  }
  command->sequence_ = ++last_sequence_;
  command->earlier_ = std::exchange(newest_, command.get());
  owner_after(command->earlier_) = command;
  if (options.precedes_all) fence_ = command.get();
  unblock(*command, failed);
  if (command->may_block_) offer_ready_commands();
  return command;
}

void Stream::add_order_edges(const std::shared_ptr<Command>& command) {
  const auto follow = [&](Command& earlier) {
    if (!earlier.follower_ && earlier.dependents_.empty()) {
      earlier.follower_ = command;
    } else {
      earlier.dependents_.push_back({.command = command, .shares_failure = false});
    }
    ++command->blockers_;
  };
  if (!command->follows_all_) {
    if (fence_ != nullptr) follow(*fence_);
    return;
  }
  // An earlier command that follows all stands for everything before it.
  for (Command* earlier = newest_; earlier != nullptr; earlier = earlier->earlier_) {
    follow(*earlier);
    if (earlier->follows_all_) break;
  }
}

std::shared_ptr<Command> Stream::add_gate() {
  auto gate = std::make_shared<Command>();
  gate->stream_ = shared_from_this();
  gate->phase_ = Phase::ready;
  return gate;
}

bool Stream::open_gate(Command& gate, Outcome outcome) {
  renew_after_fork();
  Lock lock(mutex_);
  if (gate.phase() == Phase::ended) return false;
  for (const Command::Dependent& dependent : gate.dependents_) dependent.command->stream().renew_after_fork();
  advance(gate, Phase::running);
  end(lock, gate, outcome);
  return true;
}

void Stream::flush() {
  renew_after_fork();
  const Lock lock(mutex_);
  offer_ready_commands();
}

void Stream::wait(Command& command) {
  if (command.phase() == Phase::ended) return;
  renew_after_fork();
  Lock lock(mutex_);
  help_or_sleep(lock, command, command.follows_all_ ? command.sequence_ : 0);
  offer_ready_commands();
}

void Stream::finish() {
  renew_after_fork();
  Lock lock(mutex_);
  const uint64_t last = last_sequence_;
  while (oldest_ && oldest_->sequence_ <= last) {
    // Waiting for the newest command, not the oldest, wakes this thread once for a whole chain.
    const Command* newest = newest_;
    while (newest->sequence_ > last) newest = newest->earlier_;
    const std::shared_ptr<Command> awaited = owner_after(newest->earlier_);
    help_or_sleep(lock, *awaited, last);
  }
  offer_ready_commands();
}

void Stream::run_reserved(Command& command) {
  Lock lock(mutex_);
  awaited_ended_.wait(lock, [&] { return command.phase() == Phase::ready; });
  run(lock, command);
  offer_ready_commands();
}

void Stream::help_or_sleep(Lock& lock, Command& command, uint64_t help_through) {
  while (command.phase() != Phase::ended) {
    const Command* next = first_ready_;
    const bool may_help = next != nullptr && !next->may_block_ && runners_->lets_waiters_help();
    if (may_help && (next == &command || next->sequence_ <= help_through)) {
      run_next(lock);
    } else {
      offer_ready_commands();
      command.awaited_ = true;
      awaited_ended_.wait(lock);
    }
  }
}

void Stream::observe(Command& command, Phase phase, std::function<void()> callback) {
  renew_after_fork();
  start_callback_thread();
  Callbacks added;
  added.push_back(std::move(callback));
  const Lock lock(mutex_);
  if (command.phase() >= phase) {
    post_callbacks(added);
    return;
  }
  if (!command.observers_) command.observers_ = std::make_unique<std::array<Callbacks, kPhaseCount>>();
  Callbacks& observers = (*command.observers_)[static_cast<size_t>(phase)];
  observers.splice(observers.end(), added);
  offer_ready_commands();
}

bool Stream::inside_command() { return running_command; }

void Stream::post_in_turn(Callbacks& callbacks) {
  if (after_command == nullptr) return post_callbacks(callbacks);
  after_command->splice(after_command->end(), callbacks);
}

void Stream::serve() {
  Lock lock(mutex_);
  offered_ = false;
  while (first_ready_ != nullptr) {
    run_next(lock);
    if (runners_->has_backlog()) break;
  }
  offer_ready_commands();
}

bool Stream::inspect() {
  const Lock lock(mutex_);
  const bool left_lying = first_ready_ != nullptr && first_ready_->sequence_ <= inspected_sequence_;
  const bool in_burst = last_sequence_ >= inspected_sequence_ + kBurstCommands;
  rounds_left_lying_ = left_lying ? rounds_left_lying_ + 1 : 0;
  if (rounds_left_lying_ > (in_burst ? kMaxBurstRounds : 0)) offer_ready_commands();
  watched_ = std::exchange(inspected_sequence_, last_sequence_) != last_sequence_;
  return watched_;
}

void Stream::unblock(Command& command, bool failed) {
  if (failed) command.outcome_ = kDependencyFailed;
  if (--command.blockers_ == 0) make_ready(command);
}

void Stream::make_ready(Command& command) {
  advance(command, Phase::ready);
  if (command.reserved_) return awaited_ended_.notify_all();
  (first_ready_ == nullptr ? first_ready_ : last_ready_->next_ready_) = &command;
  last_ready_ = &command;
}

void Stream::offer_ready_commands() {
  if (first_ready_ == nullptr || offered_) return;
  offered_ = true;
  runners_->offer(shared_from_this());
}

// The caller then either takes the commands of this stream that became ready, or offers them.
void Stream::run_next(Lock& lock) {
  Command& command = *std::exchange(first_ready_, first_ready_->next_ready_);
  offer_ready_commands();
  run(lock, command);
}

void Stream::run(Lock& lock, Command& command) {
  advance(command, Phase::running);
  Outcome outcome = command.outcome_;
  Callbacks held_back;
  if (std::unique_ptr<Work> work = std::move(command.work_)) {
    lock.unlock();
    const bool nested = std::exchange(running_command, true);
    const bool blocks_runner = command.may_block_ && !command.reserved_;
    if (outcome == kSucceeded) outcome = blocks_runner ? runners_->run_blocking(*work) : work->run();
    if (command.timed_) {
      const OwnTimes own = work->own_times();
      if (own.start != 0) command.times_[static_cast<size_t>(Phase::running)] = own.start;
      command.own_end_ = own.end;
    }
    command.is_ending_.store(true, std::memory_order_relaxed);
    Callbacks* const outer = std::exchange(after_command, &held_back);
    work.reset();
    after_command = outer;
    running_command = nested;
    lock.lock();
  }
  (command.later_ ? command.later_->earlier_ : newest_) = command.earlier_;
  const std::shared_ptr<Command> alive = std::exchange(owner_after(command.earlier_), std::move(command.later_));
  if (fence_ == &command) fence_ = nullptr;
  end(lock, command, outcome);
  if (!held_back.empty()) post_callbacks(held_back);
}

void Stream::end(Lock& lock, Command& command, Outcome outcome) {
  command.outcome_ = outcome;
  advance(command, Phase::ended);
  if (command.awaited_) awaited_ended_.notify_all();

  const bool failed = outcome != kSucceeded;
  if (const std::shared_ptr<Command> follower = std::move(command.follower_)) unblock(*follower, false);
  if (command.dependents_.empty()) return;
  std::vector<Command::Dependent> dependents = std::move(command.dependents_);
  std::erase_if(dependents, [&](const Command::Dependent& dependent) {
    const bool own = &dependent.command->stream() == this;
    if (own) unblock(*dependent.command, failed && dependent.shares_failure);
    return own;
  });
  if (dependents.empty()) return;

  // No thread holds the locks of two streams.
  lock.unlock();
  for (const Command::Dependent& dependent : dependents) {
    Stream& other = dependent.command->stream();
    const Lock other_lock(other.mutex_);
    other.unblock(*dependent.command, failed);
    other.offer_ready_commands();
  }
  dependents.clear();
  lock.lock();
}

void Stream::advance(Command& command, Phase phase) {
  const auto index = static_cast<size_t>(phase);
  if (command.timed_) command.times_[index] = now_nanoseconds();
  command.phase_.store(phase, std::memory_order_release);
  if (command.observers_) post_callbacks((*command.observers_)[index]);
}

}  // namespace weft::scheduler

// The commands of one queue: their order, which of them are ready, and who runs those.
//
// Submitting never runs a command and wakes nobody, because the submitter usually waits next and can then run the
// command itself. A ready command goes to a runner thread when the stream is flushed, when another command's end made
// it ready and no waiter takes it, or when the timer thread finds it left lying.
//
// Failure travels along dependencies that were named, not along the stream's order. Streams share no lock.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <utility>

#include "process/forks.h"
#include "scheduler/command.h"
#include "scheduler/flush_timer.h"
#include "scheduler/runners.h"

namespace weft::scheduler {

struct SubmitOptions {
  // Every command of an in-order queue has both of these.
  bool follows_all = false;   // Starts after every earlier command of the stream.
  bool precedes_all = false;  // Every later command starts after it.
  bool timed = false;
  bool attended = false;  // The submitter waits for it at once.
  bool reserved = false;  // No thread takes it; the submitter calls run_reserved.
};

// Always owned by a std::shared_ptr.
class Stream final : public Runners::Client, public FlushTimer::Client, public std::enable_shared_from_this<Stream> {
 public:
  explicit Stream(std::shared_ptr<Runners> runners) : runners_(std::move(runners)) {}

  // `work` may be null. If this throws, nothing was submitted.
  std::shared_ptr<Command> submit(std::unique_ptr<Work> work, std::span<const std::shared_ptr<Command>> dependencies,
                                  SubmitOptions options);

  // A command that is never run, but ends when it is opened. False if it was open already.
  std::shared_ptr<Command> add_gate();
  bool open_gate(Command& gate, Outcome outcome);

  void flush();
  // Both run ready commands of this stream meanwhile, but only those that the wait depends on.
  void wait(Command& command);
  void finish();
  // Waits until the command is ready, and runs it on this thread.
  void run_reserved(Command& command);

  // Calls `callback` on the callback thread once the command has reached `phase`.
  void observe(Command& command, Phase phase, std::function<void()> callback);

  // Whether the calling thread is running a command or destroying its work.
  static bool inside_command();
  // As post_callbacks. If the calling thread is destroying a command's work, they follow the observers of its end.
  static void post_in_turn(Callbacks& callbacks);

 private:
  using Lock = std::unique_lock<std::mutex>;

  void serve() override;
  bool inspect() override;

  void renew_after_fork();
  void add_order_edges(const std::shared_ptr<Command>& command);
  std::shared_ptr<Command>& owner_after(Command* earlier) { return earlier == nullptr ? oldest_ : earlier->later_; }
  void unblock(Command& command, bool failed);
  void make_ready(Command& command);
  void offer_ready_commands();
  void run_next(Lock& lock);
  void run(Lock& lock, Command& command);
  void end(Lock& lock, Command& command, Outcome outcome);
  void help_or_sleep(Lock& lock, Command& command, uint64_t help_through);
  static void advance(Command& command, Phase phase);

  const std::shared_ptr<Runners> runners_;
  process::Renewal renewal_;
  std::mutex mutex_;
  std::condition_variable awaited_ended_;
  // The unfinished commands, in order of submission. Each owns the next.
  std::shared_ptr<Command> oldest_;
  Command* newest_ = nullptr;
  Command* fence_ = nullptr;  // The last unfinished command that precedes all later ones.
  Command* first_ready_ = nullptr;
  Command* last_ready_ = nullptr;
  uint64_t last_sequence_ = 0;
  uint64_t inspected_sequence_ = 0;
  unsigned rounds_left_lying_ = 0;
  bool offered_ = false;
  bool watched_ = false;
};

}  // namespace weft::scheduler

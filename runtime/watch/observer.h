// The one way in which checking, tracing and logging see what the runtime does. An ordinary run has no observers.
#pragma once

#include <CL/cl.h>

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "compiler/compiler.h"
#include "runtime/base/arguments.h"
#include "runtime/base/kernel_call.h"
#include "runtime/base/report.h"
#include "runtime/watch/footprint.h"
#include "scheduler/stream.h"

namespace weft::watch {

struct Period;

// A command that is being enqueued.
struct NewCommand {
  scheduler::Stream& stream;
  cl_command_type type;
  std::span<const std::shared_ptr<scheduler::Command>> waits;
  scheduler::SubmitOptions options;
  const Footprint& footprint;
  std::shared_ptr<const ErrorListener> context;
};

// A launch that is about to run.
struct NewLaunch {
  const std::shared_ptr<const compiler::Program>& program;
  const compiler::KernelInfo& kernel;
  const compiler::KernelCode& code;
  const Arguments& arguments;
  const abi::Launch& launch;
  unsigned threads;
};

// Runs a launch's groups in the runtime's place, on up to NewLaunch::threads threads at once.
class GroupRunner {
 public:
  virtual ~GroupRunner() = default;

  virtual void run_groups(KernelCall call, abi::Chunks& groups) = 0;
  // Throws to fail the command.
  virtual void finish() = 0;
};

using Submit = std::function<std::shared_ptr<scheduler::Command>(std::unique_ptr<scheduler::Work> work)>;

// Any thread may call any of these.
class Observer {
 public:
  // The calling thread has spent a period on something: see span.h.
  virtual void spent(const Period& /*period*/) {}
  // A variant is ready, runs its first launch, or has won or lost a duel.
  virtual void variant_changed(std::string_view /*kernel*/, std::string_view /*variant*/, std::string_view /*event*/) {}

  // Calls `proceed` once, with the command's work or with work that does that too. Either may be null.
  virtual std::shared_ptr<scheduler::Command> submit(const NewCommand& /*command*/,
                                                     std::unique_ptr<scheduler::Work> work, const Submit& proceed) {
    return proceed(std::move(work));
  }
  // Calls `proceed` once, which waits for the whole stream.
  virtual void finish(scheduler::Stream& /*stream*/, const std::function<void()>& proceed) { proceed(); }
  // The host is about to set a user event, or has learnt that a command has ended.
  virtual void host_opens(const std::shared_ptr<scheduler::Command>& /*gate*/) {}
  virtual void host_sees_end(const scheduler::Command& /*command*/) {}

  // A buffer or shared allocation is made with no contents. Its bytes last as long as `owner`, which may be kept.
  virtual void allocated(std::span<std::byte> /*bytes*/, const std::shared_ptr<const void>& /*owner*/) {}
  // The application has freed the shared allocation that starts here.
  virtual void freed(const std::byte* /*start*/) {}

  // Null leaves the groups to the runtime.
  virtual std::unique_ptr<GroupRunner> take_over(const NewLaunch& /*launch*/) { return nullptr; }

 protected:
  ~Observer() = default;
};

// Once, before the first command. Observers live until the process ends.
void install(std::vector<Observer*> all);

inline std::atomic<const std::vector<Observer*>*> installed = nullptr;

inline std::span<Observer* const> observers() {
  const std::vector<Observer*>* all = installed.load(std::memory_order_acquire);
  return all == nullptr ? std::span<Observer* const>() : *all;
}

inline bool is_on() { return !observers().empty(); }

// Stream::submit and Stream::finish, through each observer in turn.
std::shared_ptr<scheduler::Command> submit(const NewCommand& command, std::unique_ptr<scheduler::Work> work);
void finish(scheduler::Stream& stream);

inline void host_sees_end(const scheduler::Command& command) {
  for (Observer* observer : observers()) observer->host_sees_end(command);
}

}  // namespace weft::watch

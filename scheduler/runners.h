// The threads that run ready commands when no waiting thread does. They start as they are needed and sleep when idle.
// A runner takes the place of the application's thread: a long command still spreads over the team.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>

#include "process/forks.h"
#include "scheduler/allowance.h"
#include "scheduler/command.h"

namespace weft::scheduler {

class Runners : public std::enable_shared_from_this<Runners> {
 public:
  class Client {
   public:
    virtual ~Client() = default;

   private:
    friend class Runners;

    virtual void serve() = 0;

    std::shared_ptr<Client> next_offered_;
  };

  // Whether a thread that waits may run commands too. Only the runners are confined to the CPUs.
  enum class Waiters : uint8_t { help, sleep };

  // At most `limit` runners compute at once. They end soon after the last copy of the result does.
  static std::shared_ptr<Runners> make(CpuList cpus, size_t limit, Waiters waiters);

  bool lets_waiters_help() const { return waiters_ == Waiters::help; }

  // Makes sure of one runner, so that an offer cannot fail. Throws std::system_error.
  void start();
  // Has a runner call client->serve(). A client is not offered again before that call begins.
  void offer(std::shared_ptr<Client> client) noexcept;
  // Whether a client waits for a runner.
  bool has_backlog() const { return offered_count_.load(std::memory_order_relaxed) != 0; }
  // For a runner: does work that may block, while another runner may take its place.
  Outcome run_blocking(Work& work);

 private:
  Runners(CpuList cpus, size_t limit, Waiters waiters);

  void renew_after_fork();
  void retire();
  void add_thread();
  void recruit() noexcept;
  void serve_clients();

  const CpuList cpus_;
  const Waiters waiters_;
  process::Renewal renewal_;
  std::atomic<bool> started_ = false;
  std::atomic<size_t> offered_count_ = 0;
  std::mutex mutex_;
  std::condition_variable offer_made_;
  std::shared_ptr<Client> first_offered_;
  Client* last_offered_ = nullptr;
  size_t limit_;
  size_t threads_ = 0;
  size_t idle_ = 0;
  size_t blocked_ = 0;
};

}  // namespace weft::scheduler

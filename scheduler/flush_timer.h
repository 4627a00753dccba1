// Starts commands that the application neither flushed nor waited for, within about a millisecond. Many programs
// count on that. The timer thread makes rounds only while commands are being submitted, so a busy stream wakes it once,
// and an idle one costs nothing.
#pragma once

#include <condition_variable>
#include <list>
#include <memory>
#include <mutex>

#include "process/forks.h"

namespace weft::scheduler {

class FlushTimer {
 public:
  class Client {
   public:
    virtual ~Client() = default;

   private:
    friend class FlushTimer;

    // Called once a round, until it returns false.
    virtual bool inspect() = 0;
  };

  // Starts the thread at the first call. Throws std::system_error.
  static FlushTimer& instance();

  void watch(std::shared_ptr<Client> client);

 private:
  friend FlushTimer& process::own<FlushTimer>();

  FlushTimer();
  [[noreturn]] void make_rounds();

  std::mutex mutex_;
  std::condition_variable client_added_;
  std::list<std::shared_ptr<Client>> added_;
};

}  // namespace weft::scheduler

#include "scheduler/callback_thread.h"

#include <condition_variable>
#include <mutex>

#include "process/forks.h"
#include "scheduler/thread.h"

namespace weft::scheduler {
namespace {

class CallbackThread {
 public:
  CallbackThread() {
    start_thread("weft-callbacks", [this] {
      while (true) {
        for (Callbacks batch = take(); !batch.empty(); batch.pop_front()) batch.front()();
      }
    });
  }

  void post(Callbacks& callbacks) {
    const std::scoped_lock lock(mutex_);
    pending_.splice(pending_.end(), callbacks);
    posted_.notify_one();
  }

 private:
  Callbacks take() {
    std::unique_lock lock(mutex_);
    posted_.wait(lock, [this] { return !pending_.empty(); });
    Callbacks batch;
    batch.swap(pending_);
    return batch;
  }

  std::mutex mutex_;
  std::condition_variable posted_;
  Callbacks pending_;
};

}  // namespace

void start_callback_thread() { process::own<CallbackThread>(); }

void post_callbacks(Callbacks& callbacks) {
  if (!callbacks.empty()) process::own<CallbackThread>().post(callbacks);
}

}  // namespace weft::scheduler

// The callbacks that an application attaches to the end of an object's life.
#pragma once

#include <exception>
#include <functional>
#include <mutex>
#include <utility>

#include "scheduler/callback_thread.h"
#include "scheduler/stream.h"

namespace weft::core {

class DestructorCallbacks {
 public:
  // A command that drops the last reference has not ended yet, and must not wait for the application's code.
  ~DestructorCallbacks() {
    if (!callbacks_.empty() && scheduler::Stream::inside_command()) {
      try {
        scheduler::start_callback_thread();
        scheduler::Stream::post_in_turn(callbacks_);
      } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): without that thread, this one must do.
      }
    }
    for (const std::function<void()>& callback : callbacks_) callback();
  }

  // The last one added is called first.
  void add(std::function<void()> callback) {
    const std::scoped_lock lock(mutex_);
    callbacks_.push_front(std::move(callback));
  }

 private:
  std::mutex mutex_;
  scheduler::Callbacks callbacks_;
};

}  // namespace weft::core

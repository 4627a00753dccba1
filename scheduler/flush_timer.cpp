#include "scheduler/flush_timer.h"

#include <chrono>
#include <thread>
#include <utility>

#include "scheduler/thread.h"

namespace weft::scheduler {
namespace {

constexpr std::chrono::microseconds kRound{500};

}  // namespace

FlushTimer& FlushTimer::instance() { return process::own<FlushTimer>(); }

FlushTimer::FlushTimer() {
  start_thread("weft-timer", [this] { make_rounds(); });
}

void FlushTimer::watch(std::shared_ptr<Client> client) {
  const std::scoped_lock lock(mutex_);
  added_.push_back(std::move(client));
  client_added_.notify_one();
}

void FlushTimer::make_rounds() {
  std::list<std::shared_ptr<Client>> clients;
  while (true) {
    {
      std::unique_lock lock(mutex_);
      client_added_.wait(lock, [&] { return !clients.empty() || !added_.empty(); });
      clients.splice(clients.end(), added_);
    }
    std::this_thread::sleep_for(kRound);
    clients.remove_if([](const std::shared_ptr<Client>& client) { return !client->inspect(); });
  }
}

}  // namespace weft::scheduler

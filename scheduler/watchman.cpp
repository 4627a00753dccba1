#include "scheduler/watchman.h"

#include <chrono>
#include <thread>
#include <utility>

#include "scheduler/thread.h"

namespace weft::scheduler {
namespace {

constexpr std::chrono::microseconds kRound{500};

}  // namespace

Watchman& Watchman::instance() {
  static auto* const kWatchman = new Watchman;
  return *kWatchman;
}

Watchman::Watchman() {
  start_thread("weft-watchman", [this] { make_rounds(); });
}

void Watchman::watch(std::shared_ptr<Client> client) {
  const std::scoped_lock lock(mutex_);
  added_.push_back(std::move(client));
  client_added_.notify_one();
}

void Watchman::make_rounds() {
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

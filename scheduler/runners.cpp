#include "scheduler/runners.h"

#include <algorithm>
#include <exception>
#include <utility>

#include "scheduler/thread.h"

namespace weft::scheduler {
namespace {

// Beyond this many, a blocked runner is not replaced.
constexpr size_t kMaxBlocked = 256;

}  // namespace

Runners::Runners(CpuList cpus, size_t limit, Waiters waiters)
    : cpus_(std::move(cpus)), waiters_(waiters), limit_(limit) {}

// The users have a count of their own. The threads own the object, since one of them may drop the last user.
std::shared_ptr<Runners> Runners::make(CpuList cpus, size_t limit, Waiters waiters) {
  const std::shared_ptr<Runners> owner(new Runners(std::move(cpus), limit, waiters));
  return {owner.get(), [owner](Runners* runners) { runners->retire(); }};
}

void Runners::renew_after_fork() {
  renewal_.if_due([this] {
    std::construct_at(&mutex_);
    std::construct_at(&offer_made_);
    std::construct_at(&first_offered_);
    offered_count_ = threads_ = idle_ = blocked_ = 0;
    started_ = false;
  });
}

void Runners::retire() {
  renew_after_fork();
  const std::scoped_lock lock(mutex_);
  limit_ = 0;
  offer_made_.notify_all();
}

void Runners::start() {
  renew_after_fork();
  if (started_.load(std::memory_order_acquire)) return;
  const std::scoped_lock lock(mutex_);
  if (threads_ == 0) add_thread();
  started_.store(true, std::memory_order_release);
}

void Runners::offer(std::shared_ptr<Client> client) noexcept {
  const std::scoped_lock lock(mutex_);
  std::construct_at(&client->next_offered_);  // It may be left from before a fork.
  std::shared_ptr<Client>& place = first_offered_ ? last_offered_->next_offered_ : first_offered_;
  place = std::move(client);
  last_offered_ = place.get();
  ++offered_count_;
  recruit();
}

Outcome Runners::run_blocking(Work& work) {
  std::unique_lock lock(mutex_);
  ++blocked_;
  if (first_offered_) recruit();
  lock.unlock();
  const Outcome outcome = work.run();
  lock.lock();
  --blocked_;
  return outcome;
}

void Runners::add_thread() {
  start_thread("weft-runner", [self = shared_from_this()] {
    confine(pthread_self(), self->cpus_);
    self->serve_clients();
  });
  ++threads_;
  ++idle_;
}

void Runners::recruit() noexcept {
  offer_made_.notify_one();
  if (idle_ >= offered_count_ || threads_ >= limit_ + std::min(blocked_, kMaxBlocked)) return;
  try {
    add_thread();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the runners that exist will get to it.
  }
}

void Runners::serve_clients() {
  std::unique_lock lock(mutex_);
  while (first_offered_ || threads_ <= limit_ + blocked_) {
    if (!first_offered_) {
      offer_made_.wait(lock);
      continue;
    }
    std::shared_ptr<Client> client = std::move(first_offered_);
    first_offered_ = std::move(client->next_offered_);
    --offered_count_;
    --idle_;
    lock.unlock();
    client->serve();
    client.reset();
    lock.lock();
    ++idle_;
  }
  --idle_;
  --threads_;
}

}  // namespace weft::scheduler

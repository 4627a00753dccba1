#include "process/forks.h"

#include <pthread.h>

#include <memory>

namespace weft::process {
namespace {

constinit uint32_t forks_so_far = 0;
constinit std::mutex renewing;

[[maybe_unused]] const int kWatchingForks = pthread_atfork(nullptr, nullptr, [] {
  ++forks_so_far;
  std::construct_at(&renewing);
});

}  // namespace

uint32_t generation() { return forks_so_far + 1; }

std::mutex& Renewal::mutex() { return renewing; }

}  // namespace weft::process

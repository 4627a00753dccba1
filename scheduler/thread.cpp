#include "scheduler/thread.h"

#include <utility>

#include "process/thread.h"
#include "scheduler/allowance.h"

namespace weft::scheduler {

void start_thread(const char* name, std::function<void()> body) {
  process::start_thread(name, kStackBytes, [body = std::move(body), &cpus = allowed_cpus()] {
    confine(pthread_self(), cpus);
    body();
  });
}

}  // namespace weft::scheduler

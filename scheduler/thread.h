// Weft's own threads, as a guest starts them.
#pragma once

#include <pthread.h>

#include <functional>

namespace weft::scheduler {

// process::start_thread, with an 8 MiB stack, for a thread that commands may come to depend on.
pthread_t start_thread(const char* name, std::function<void()> body);

// Whether this process was forked from one in which start_thread had been called. Those threads are gone, and any
// lock that they held stays locked.
bool threads_lost_in_fork();

// Throws std::runtime_error if they are.
void require_threads();

}  // namespace weft::scheduler

// Weft's own threads, as a guest starts them.
#pragma once

#include <cstddef>
#include <functional>

namespace weft::scheduler {

inline constexpr size_t kStackBytes = size_t{8} << 20;

// process::start_thread, for a thread that commands may come to depend on. It may run on all of allowed_cpus().
void start_thread(const char* name, std::function<void()> body);

// Whether this process was forked from one in which start_thread had been called. Those threads are gone, and any
// lock that they held stays locked.
bool threads_lost_in_fork();

// Throws std::runtime_error if they are.
void require_threads();

}  // namespace weft::scheduler

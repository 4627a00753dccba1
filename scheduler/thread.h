// Weft's own threads, as a guest starts them.
#pragma once

#include <cstddef>
#include <functional>

namespace weft::scheduler {

inline constexpr size_t kStackBytes = size_t{8} << 20;

// process::start_thread, for a thread that may run on all of allowed_cpus().
void start_thread(const char* name, std::function<void()> body);

}  // namespace weft::scheduler

// Starts threads as a guest in someone else's process should.
#pragma once

#include <pthread.h>

#include <cstddef>
#include <functional>

namespace weft::process {

// The thread is detached, can use `stack_bytes` of its stack, and has the default floating-point state. It takes none
// of the signals that are sent to the process. Throws std::system_error.
void start_thread(const char* name, size_t stack_bytes, std::function<void()> body);
// The same, but it must be joined.
pthread_t start_joinable_thread(const char* name, size_t stack_bytes, std::function<void()> body);

}  // namespace weft::process

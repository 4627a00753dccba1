// The threads on which kernels are compiled while the application goes on.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

namespace weft::launch {

// For code that a launch is going to wait for. Up to `threads` jobs run at once, in order. A job may never start if
// there is no thread to be had, so whoever waits must be ready to do the work.
void compile_soon(unsigned threads, std::function<void()> job);

// An urgent job replaces baseline code, and must not wait for a mere trial. An idle one gets only the time that no
// other thread wants.
enum class Priority : uint8_t { urgent, normal, idle };
inline constexpr size_t kPriorityCount = 3;

// For code that is merely better. One job of each priority runs at a time, and none starts while a launch needs a
// compile. Returns whether this one has started.
bool compile_in_background(Priority priority, std::function<void()> job);
bool has_room_in_background(Priority priority);

}  // namespace weft::launch

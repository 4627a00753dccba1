// The thread that calls back into the application: in order, with no lock held, and taking no thread from commands.
#pragma once

#include <functional>
#include <list>

namespace weft::scheduler {

// A list, so that posting needs no memory and cannot fail.
using Callbacks = std::list<std::function<void()>>;

// Comes before the first post. Throws if the thread cannot be had.
void start_callback_thread();

// Takes all of `callbacks`.
void post_callbacks(Callbacks& callbacks);

}  // namespace weft::scheduler

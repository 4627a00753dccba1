// The thread that calls back into the application: in order, with no lock held, and taking no thread from commands.
#pragma once

#include <functional>
#include <list>

namespace weft::scheduler {

// A list, so that posting needs no memory and cannot fail.
using Callbacks = std::list<std::function<void()>>;

// Call this when a callback is registered, where failure can still be reported.
void start_callback_thread();

// Takes all of `callbacks`.
void post_callbacks(Callbacks& callbacks);

}  // namespace weft::scheduler

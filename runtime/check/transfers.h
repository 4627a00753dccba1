// Checks the commands that are not kernels. It reports a copy or a fill of freed memory, and tells unwritten_memory.h
// what each writes, or lets the host write.
#pragma once

#include <memory>

#include "runtime/watch/observer.h"

namespace weft::check {

// Gives the command's work, or work that does that too.
std::unique_ptr<scheduler::Work> watch_transfers(const watch::NewCommand& command,
                                                 std::unique_ptr<scheduler::Work> work);

}  // namespace weft::check

// Commands on the timeline. Each is a slice on the thread that ran it, with an arrow from the call that enqueued it,
// and one from each command or user event that it had to follow.
#pragma once

#include <memory>

#include "runtime/watch/observer.h"

namespace weft::trace {

std::shared_ptr<scheduler::Command> record_command(const watch::NewCommand& command,
                                                   std::unique_ptr<scheduler::Work> work, const watch::Submit& proceed);

// This thread is about to set a user event's status.
void note_opening(const std::shared_ptr<scheduler::Command>& gate);

}  // namespace weft::trace

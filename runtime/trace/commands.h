// Commands on the timeline. Each is a slice on the thread that ran it, with an arrow from the call that enqueued it,
// and one from each command or user event that it had to follow. Only for use while tracing is on.
#pragma once

#include <CL/cl.h>

#include <memory>
#include <span>

#include "scheduler/stream.h"

namespace weft::trace {

// Stream::submit, recorded.
std::shared_ptr<scheduler::Command> submit(scheduler::Stream& stream, cl_command_type type,
                                           std::unique_ptr<scheduler::Work> work,
                                           std::span<const std::shared_ptr<scheduler::Command>> dependencies,
                                           scheduler::SubmitOptions options);

// This thread is about to set a user event's status.
void note_opening(const std::shared_ptr<scheduler::Command>& gate);

}  // namespace weft::trace

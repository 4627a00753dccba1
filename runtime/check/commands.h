// Where the runtime meets the search for commands that race (command_graph.h). All but `watch` may be called with any
// settings.
#pragma once

#include <CL/cl.h>

#include <functional>
#include <memory>
#include <span>

#include "runtime/core/memory.h"
#include "runtime/core/queue.h"
#include "runtime/core/settings.h"
#include "scheduler/stream.h"

namespace weft::check {

inline bool watches_commands() { return core::settings().checks.races; }

using Submit = std::function<std::shared_ptr<scheduler::Command>(std::unique_ptr<scheduler::Work> work)>;

// Submits work that does the action, which may be null, and fails if it conflicts with another command.
std::shared_ptr<scheduler::Command> watch(core::Queue& queue, cl_command_type type,
                                          std::unique_ptr<core::Action> action,
                                          std::span<const std::shared_ptr<scheduler::Command>> waits,
                                          const scheduler::SubmitOptions& options, const Submit& submit);

// In place of Stream::finish.
void finish(scheduler::Stream& stream);
// The host has learnt that the command has ended.
void see_end_of(const scheduler::Command& command);
// The host is about to set a user event.
void open_gate(const scheduler::Command& gate);

// The action of a map, which has nothing to do but to be checked. Null if it is not.
std::unique_ptr<core::Action> mapping(const core::Memory& memory, cl_map_flags flags, void* pointer);

}  // namespace weft::check

// The command that launches a kernel.
#pragma once

#include <memory>

#include "runtime/core/kernel.h"
#include "runtime/core/queue.h"
#include "runtime/launch/plan.h"

namespace weft::core {

// Throws as launch::KernelLaunch does. A kernel that then fails to compile fails the queue's next wait.
std::unique_ptr<Action> make_kernel_command(Queue& queue, const Kernel& kernel, Arguments&& arguments,
                                            const launch::Range& range);

// The same for a command buffer, which performs it any number of times, and on several threads at once.
std::unique_ptr<Action> record_kernel_command(const Device& device, const Kernel& kernel, Arguments&& arguments,
                                              const launch::Range& range);

}  // namespace weft::core

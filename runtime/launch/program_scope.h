// The life of a program's variables in C++ for OpenCL: making this constructs them, and its end destroys them.
#pragma once

#include <memory>

#include "runtime/launch/code_store.h"
#include "runtime/launch/kernel_launch.h"

namespace weft::launch {

class ProgramScope {
 public:
  ProgramScope(Executable& executable, std::shared_ptr<Processor> processor);
  ProgramScope(const ProgramScope&) = delete;
  ProgramScope& operator=(const ProgramScope&) = delete;
  ~ProgramScope();

 private:
  const std::shared_ptr<Processor> processor_;
  // Compiled at the start, when a failure can still be told. Null if there are none.
  const std::unique_ptr<KernelLaunch> destructors_;
};

}  // namespace weft::launch

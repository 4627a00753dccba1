// One variant of one kernel, ready to run.
#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "compiler/compiler.h"
#include "scheduler/workload.h"

namespace weft::launch {

struct Code {
  compiler::Variant variant;
  std::shared_ptr<const compiler::KernelCode> kernel;
  scheduler::Rate rate;                    // In work-items.
  std::atomic<bool> is_announced = false;  // Observers have heard that launches get it.
};

struct KernelSource {
  std::shared_ptr<const compiler::Program> program;
  size_t index = 0;

  const compiler::KernelInfo& info() const { return program->kernels()[index]; }
  // `purpose` is for observers. Throws CL_OUT_OF_RESOURCES with the compiler's message.
  std::shared_ptr<Code> compile(const compiler::Variant& variant, const compiler::Effort& effort,
                                std::string_view purpose) const;
};

// Its instruction set, its width, and the facts that it relies on.
std::string describe_variant(const compiler::KernelInfo& kernel, const Code& code);

// Tells observers what has happened to a variant.
void announce(const compiler::KernelInfo& kernel, const Code& code, std::string_view event);

}  // namespace weft::launch

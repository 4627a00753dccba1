// The facts that are true of a launch, and of all launches so far.
#pragma once

#include "compiler/kernel_info.h"
#include "compiler/variant.h"
#include "runtime/base/arguments.h"
#include "runtime/launch/plan.h"

namespace weft::launch {

struct LaunchView {
  const compiler::KernelInfo& kernel;
  const Arguments& arguments;
  const Range& range;  // With the local size of choose_local_size.
  bool disjoint_buffers;
  unsigned threads;
};

bool buffers_are_disjoint(const Arguments& arguments);
// The bits of an integer or a sampler.
uint64_t value_of(const LaunchView& launch, uint32_t index);

abi::Extent size_multiples(const abi::Extent& global_size, const abi::Extent& local_size);

// Adds all that is true of the launch to `given`.
compiler::Facts facts_of(const LaunchView& launch, compiler::Facts given);

// Drops whatever is not true of this launch too. Returns whether there was any such fact.
bool weaken(compiler::Facts& facts, const LaunchView& launch);

// Whether they are true of the launch when it runs in groups of this size. Neither this nor `implies` looks at the
// facts that all launches of one tuner share: see choose_variant.
bool hold(const compiler::Facts& facts, const LaunchView& launch, const abi::Extent& local_size);
bool implies(const compiler::Facts& known, const compiler::Facts& needed);

}  // namespace weft::launch

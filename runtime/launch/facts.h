// What has been true of every launch of a kernel so far, and so is worth compiling into it.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "abi/launch.h"
#include "compiler/kernel_info.h"
#include "compiler/variant.h"
#include "runtime/base/arguments.h"
#include "runtime/launch/plan.h"

namespace weft::launch {

struct LaunchView {
  const compiler::KernelInfo& kernel;
  const Arguments& arguments;
  const abi::Extent& global_size;
  const abi::Extent& local_size;
};

bool buffers_are_disjoint(const Arguments& arguments);

class LastingFacts {
 public:
  LastingFacts(const LaunchView& launch, const compiler::Variant& general);

  // Drops whatever is not true of this launch too. Returns whether there was any such fact.
  bool weaken(const LaunchView& launch);

  const compiler::Variant& variant() const { return variant_; }

 private:
  compiler::Variant variant_;
};

}  // namespace weft::launch

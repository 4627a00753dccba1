// The shadow memory of one launch. It is kept for the next, and is cleared only when its clock runs out.
#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/base/pages.h"

namespace weft::check {

class ShadowMemory {
 public:
  // Takes `ticks` of the clock, from a multiple of `step`. Throws CL_OUT_OF_RESOURCES.
  ShadowMemory(size_t bytes, uint64_t ticks, uint64_t step);
  ~ShadowMemory();
  ShadowMemory(const ShadowMemory&) = delete;
  ShadowMemory& operator=(const ShadowMemory&) = delete;

  uint64_t address() const { return reinterpret_cast<uintptr_t>(block_.pages.data()); }
  // Later than the time of any stamp that is in it.
  uint64_t first_time() const { return first_time_; }

 private:
  struct Block {
    Pages pages;
    uint64_t clock = 1;
  };
  struct Spare;

  static Spare& spare();

  Block block_;
  uint64_t first_time_ = 0;
};

}  // namespace weft::check

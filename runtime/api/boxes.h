// Checks the ways in which commands name a part of a buffer or of the host's memory, and gives each as a box.
#pragma once

#include <cstddef>
#include <span>

#include "runtime/core/memory.h"
#include "runtime/core/transfer.h"

namespace weft::api {

// A box with no gaps, at `offset`.
core::Box packed_box(const core::Memory& buffer, size_t offset, const BoxSize& size);

// Pitches as the application gives them, where 0 stands for no gaps.
struct Pitches {
  size_t row = 0;
  size_t slice = 0;
};

// Replaces the zeros. Throws CL_INVALID_VALUE if rows or slices would overlap.
Pitches resolve_pitches(Pitches pitches, const BoxSize& size);

core::Box host_box(const void* pointer, const Pitches& pitches = {});

// The pattern for `bytes` bytes from the offset or address `start` on.
std::span<const std::byte> fill_pattern(const void* pattern, size_t pattern_bytes, size_t start, size_t bytes);

}  // namespace weft::api

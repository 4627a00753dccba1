// Bytes that kernels and commands may touch, as the layers know them that know no OpenCL objects.
#pragma once

#include <cstddef>
#include <memory>

#include "runtime/base/arithmetic.h"

namespace weft {

struct Storage {
  std::byte* data = nullptr;
  size_t size = 0;
  bool is_read_only = false;               // To kernels.
  bool is_the_hosts = false;               // It may be a mapped file.
  std::shared_ptr<const Storage> whole{};  // What it is a part of, or null if it owns its bytes.
};

// Of a box of bytes, whose rows and slices each have a pitch.
struct BoxSize {
  size_t row_bytes = 0;
  size_t rows = 1;
  size_t slices = 1;
};

// The distance from a box's first byte to past its last. Saturates.
inline size_t span_bytes(const BoxSize& size, size_t row_pitch, size_t slice_pitch) {
  const size_t last_row =
      saturating_add(saturating_multiply(size.slices - 1, slice_pitch), saturating_multiply(size.rows - 1, row_pitch));
  return saturating_add(last_row, size.row_bytes);
}

}  // namespace weft

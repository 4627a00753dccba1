#include "runtime/api/boxes.h"

#include <bit>

#include "runtime/api/entry.h"
#include "runtime/base/arithmetic.h"
#include "runtime/base/limits.h"

namespace weft::api {

core::Box packed_box(const core::Memory& buffer, size_t offset, const BoxSize& size) {
  const size_t slice_bytes = size.row_bytes * size.rows;
  const size_t bytes = slice_bytes * size.slices;
  require(saturating_add(offset, bytes) <= buffer.size(), CL_INVALID_VALUE, bytes, " bytes at offset ", offset,
          " do not fit in a buffer of ", buffer.size());
  return {.data = buffer.data() + offset, .row_pitch = size.row_bytes, .slice_pitch = slice_bytes, .owner = &buffer};
}

Pitches resolve_pitches(Pitches pitches, const BoxSize& size) {
  if (pitches.row == 0) pitches.row = size.row_bytes;
  require(pitches.row >= size.row_bytes, CL_INVALID_VALUE, "the row pitch ", pitches.row, " is less than a row's ",
          size.row_bytes, " bytes");
  const size_t slice_bytes = saturating_multiply(pitches.row, size.rows);
  if (pitches.slice == 0) pitches.slice = slice_bytes;
  require(pitches.slice >= slice_bytes, CL_INVALID_VALUE, "the slice pitch ", pitches.slice, " is less than a slice's ",
          slice_bytes, " bytes");
  require(span_bytes(size, pitches.row, pitches.slice) < kAddressSpaceBytes, CL_INVALID_VALUE,
          "the region and its pitches reach beyond the address space");
  return pitches;
}

core::Box host_box(const void* pointer, const Pitches& pitches) {
  require(pointer != nullptr, CL_INVALID_VALUE, "ptr is null");
  return {.data = static_cast<std::byte*>(const_cast<void*>(pointer)),
          .row_pitch = pitches.row,
          .slice_pitch = pitches.slice};
}

std::span<const std::byte> fill_pattern(const void* pattern, size_t pattern_bytes, size_t start, size_t bytes) {
  require(pattern != nullptr, CL_INVALID_VALUE, "pattern is null");
  require(std::has_single_bit(pattern_bytes) && pattern_bytes <= kMaxFillPatternBytes, CL_INVALID_VALUE,
          "pattern_size is ", pattern_bytes, ", and must be a power of two up to ", kMaxFillPatternBytes);
  require(start % pattern_bytes == 0 && bytes % pattern_bytes == 0, CL_INVALID_VALUE, "the start ", start,
          " and the size ", bytes, " must be multiples of pattern_size");
  return {static_cast<const std::byte*>(pattern), pattern_bytes};
}

}  // namespace weft::api

// Copies and fills. Every read, write, copy and fill, of a buffer or an image, is one of these two on a box of bytes.
#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "runtime/core/limits.h"
#include "runtime/core/memory.h"
#include "runtime/core/queue.h"
#include "scheduler/team.h"

namespace weft::core {

struct BoxSize {
  size_t row_bytes = 0;
  size_t rows = 1;
  size_t slices = 1;
};

// Where a box lies. Rows and slices do not overlap, and ascend.
struct Box {
  std::byte* data = nullptr;
  size_t row_pitch = 0;
  size_t slice_pitch = 0;
  const Memory* owner = nullptr;  // Null in the host's memory.
};

// The distance from a box's first byte to past its last. Saturates.
size_t span_bytes(const BoxSize& size, size_t row_pitch, size_t slice_pitch);

// Whether two boxes of one size have a byte in common.
bool overlap(const Box& first, const Box& second, const BoxSize& size);

// For a copy that is no command, and so must start no thread.
void copy_on_this_thread(const Box& from, const Box& to, const BoxSize& size);

class Copy final : public Action {
 public:
  Copy(scheduler::Team& team, const Box& from, const Box& to, const BoxSize& size);

  void describe(check::Footprint& footprint) const override;

 private:
  void perform() override;

  scheduler::Team& team_;
  const Box from_;
  const Box to_;
  BoxSize size_;
};

class Fill final : public Action {
 public:
  // The pattern's size is a power of two that divides the rows.
  Fill(scheduler::Team& team, const Box& to, const BoxSize& size, std::span<const std::byte> pattern);

  void describe(check::Footprint& footprint) const override;

 private:
  void perform() override;

  scheduler::Team& team_;
  const Box to_;
  const BoxSize size_;
  std::array<std::byte, kMaxFillPatternBytes> patterns_{};
};

}  // namespace weft::core

// Copies and fills. Every read, write, copy and fill, of a buffer or an image, is one of these two on a box of bytes.
#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "runtime/base/limits.h"
#include "runtime/core/memory.h"
#include "runtime/core/queue.h"
#include "scheduler/team.h"

namespace weft::core {

// Where a box lies. Rows and slices do not overlap, and ascend.
struct Box {
  std::byte* data = nullptr;
  size_t row_pitch = 0;
  size_t slice_pitch = 0;
  const Memory* owner = nullptr;  // Null in the host's memory.
};

// Whether two boxes of one size have a byte in common.
bool overlap(const Box& first, const Box& second, const BoxSize& size);

// Into a new memory object. The team shares a large copy, so that each page is first touched where it will be used.
void copy_initial_contents(const Box& from, const Box& to, const BoxSize& size);

class Copy final : public Action {
 public:
  Copy(scheduler::Team& team, const Box& from, const Box& to, const BoxSize& size);

  void describe(watch::Footprint& footprint) const override;

 private:
  void perform() override;

  scheduler::Team& team_;
  const Box from_;
  const Box to_;
  const BoxSize size_;
};

class Fill final : public Action {
 public:
  // The pattern's size is a power of two that divides the rows.
  Fill(scheduler::Team& team, const Box& to, const BoxSize& size, std::span<const std::byte> pattern);

  void describe(watch::Footprint& footprint) const override;

 private:
  void perform() override;

  scheduler::Team& team_;
  const Box to_;
  const BoxSize size_;
  std::array<std::byte, kMaxFillPatternBytes> patterns_{};
};

// A map has nothing to do, but observers are to see what it gives the host.
class Mapping final : public Action {
 public:
  Mapping(const Memory& memory, void* pointer, watch::Use use) : memory_(memory), pointer_(pointer), use_(use) {}

  // Its first byte stands for the region, which keeps maps of a buffer and of an image alike.
  void describe(watch::Footprint& footprint) const override {
    footprint.add(use_, memory_.storage(), static_cast<std::byte*>(pointer_), {.row_bytes = 1});
  }

 private:
  const Memory& memory_;
  void* const pointer_;
  const watch::Use use_;
};

}  // namespace weft::core

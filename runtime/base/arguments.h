// A kernel's arguments, frozen for one launch.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <vector>

#include "abi/launch.h"
#include "compiler/variant.h"
#include "runtime/base/aligned_bytes.h"
#include "runtime/base/arithmetic.h"
#include "runtime/base/settings.h"
#include "runtime/base/storage.h"

namespace weft {

struct BoundMemory {
  uint32_t index;
  std::shared_ptr<const Storage> memory;  // A pointer argument may be anywhere inside it.
  // Threads may work on copies of it: the argument is its first byte, and the host cannot watch it meanwhile.
  bool may_be_copied = true;
};

struct LocalSize {
  uint64_t offset;  // Among the local arguments.
  uint64_t bytes;
};

class Arguments {
 public:
  explicit Arguments(std::span<const std::byte> values) : values_(values) {}

  const std::byte* block() const { return values_.data(); }
  // As many bytes as at first.
  void assign(std::span<const std::byte> values) { std::ranges::copy(values, values_.data()); }

  // Every argument but a value takes eight bytes.
  void store(size_t offset, uint64_t bits) { std::memcpy(values_.data() + offset, &bits, sizeof bits); }
  uint64_t load(size_t offset) const {
    uint64_t bits = 0;
    std::memcpy(&bits, block() + offset, sizeof bits);
    return bits;
  }

  uint64_t memory_bytes() const {
    uint64_t bytes = 0;
    for (const BoundMemory& bound : memory) bytes += bound.memory->size;
    return bytes;
  }

  // Gives a local pointer its place.
  void add_local(size_t offset, size_t bytes) {
    store(offset, local_span);
    if (settings().checks.any()) local_sizes.push_back({local_span, bytes});
    local_span = saturating_add(local_span, round_up(bytes, abi::kMaxAlignment));
    local_bytes = saturating_add(local_bytes, bytes);
  }

  std::vector<BoundMemory> memory;
  compiler::ArgumentFacts samplers;
  compiler::ArgumentFacts image_formats;
  bool has_system_pointer = false;  // Into memory of unknown bounds, which is not in `memory`.
  size_t largest_memory_bytes = 0;
  size_t local_bytes = 0;              // As the application asked.
  size_t local_span = 0;               // With each local argument aligned.
  std::vector<LocalSize> local_sizes;  // Only for checks.

 private:
  AlignedBytes values_;
};

}  // namespace weft

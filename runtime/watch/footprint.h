// What a command does to memory objects.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "compiler/check_table.h"
#include "compiler/kernel_info.h"
#include "runtime/base/arguments.h"

namespace weft::watch {

enum class Use : uint8_t { read, write, atomic_update };

// One box of bytes.
struct Touch {
  bool conflicts_with(const Touch& other) const;
  // Whether whatever conflicts with `other` conflicts with this.
  bool covers(const Touch& other) const;
  uint64_t end() const { return start + span_bytes(size, row_pitch, slice_pitch); }

  std::weak_ptr<const Storage> root;  // What owns the bytes.
  Use use = Use::read;
  uint64_t start = 0;
  BoxSize size;
  uint64_t row_pitch = 0;
  uint64_t slice_pitch = 0;
  std::string argument;  // Of a kernel.
};

// A copy or a fill, by address, so that it may be of shared memory or of the host's own.
struct Transfer {
  struct Side {
    const std::byte* start = nullptr;
    size_t row_pitch = 0;
    size_t slice_pitch = 0;
  };

  Side from;  // Null for a fill.
  Side to;
  BoxSize size;
};

struct Footprint {
  void add(Use use, const std::shared_ptr<const Storage>& storage, const std::byte* start, const BoxSize& size,
           size_t row_pitch = 0, size_t slice_pitch = 0);
  // A kernel counts as using the whole of each argument, in every way that its code may.
  void add_kernel(const compiler::KernelInfo& info, const compiler::CheckTable& table, const Arguments& arguments);

  std::string kernel;  // Empty for any other command.
  std::vector<Touch> touches;
  std::vector<Transfer> transfers;
};

}  // namespace weft::watch

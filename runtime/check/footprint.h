// What a command does to memory objects.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "compiler/check/table.h"
#include "compiler/kernel_info.h"
#include "runtime/core/transfer.h"
#include "runtime/launch/arguments.h"

namespace weft::check {

enum class Use : uint8_t { read, write, atomic_update };

// One box of bytes.
struct Touch {
  bool conflicts_with(const Touch& other) const;
  // Whether whatever conflicts with `other` conflicts with this.
  bool covers(const Touch& other) const;
  uint64_t end() const { return start + core::span_bytes(size, row_pitch, slice_pitch); }

  std::weak_ptr<const core::Memory> root;  // The object that owns the bytes.
  Use use = Use::read;
  uint64_t start = 0;
  core::BoxSize size;
  uint64_t row_pitch = 0;
  uint64_t slice_pitch = 0;
  std::string argument;  // Of a kernel.
};

struct Footprint {
  // Leaves out the host's memory and SVM, which commands may share as they like.
  void add(Use use, const core::Box& box, const core::BoxSize& size, std::string argument = "");
  // A kernel counts as using the whole of each argument, in every way that its code may.
  void add_kernel(const compiler::KernelInfo& info, const compiler::CheckTable& table,
                  const launch::Arguments& arguments);

  std::string kernel;  // Empty for any other command.
  std::vector<Touch> touches;
};

}  // namespace weft::check

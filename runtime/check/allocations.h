// The buffers and shared allocations that began with no contents, by address. A shared allocation that has been freed
// stays for a while, so that no other takes its address and a pointer into it can be told for what it is.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "runtime/check/contents.h"

namespace weft::check {

// Keeps the bytes alive.
struct KnownAllocation {
  uint64_t start = 0;
  uint64_t bytes = 0;
  bool is_freed = false;
  std::shared_ptr<Contents> contents;  // Null without WEFT_CHECK=uninitialized.
  std::shared_ptr<const void> owner;
};

void add_allocation(std::span<std::byte> bytes, const std::shared_ptr<const void>& owner);
void keep_as_freed(uint64_t start);

std::optional<KnownAllocation> allocation_at(uint64_t address);
std::optional<KnownAllocation> freed_allocation_at(uint64_t address);

}  // namespace weft::check

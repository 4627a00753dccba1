#include "runtime/check/unwritten_memory.h"

#include <algorithm>
#include <atomic>

#include "abi/checks.h"
#include "runtime/base/arithmetic.h"
#include "runtime/base/limits.h"
#include "runtime/core/shared_allocation.h"

namespace weft::check {
namespace {

constexpr uint64_t kWordBytes = Contents::kWordBytes;
// Of allocations up to this size that are full of random bits, one in 260,000 has the pattern in it.
constexpr uint64_t kSmallBytes = 64 * kKiB;
constexpr uint64_t kNearbyWords = 64;

std::atomic<bool> all_have_unseen_writers = false;

// Whether more speaks for the word being unwritten than a writer's chance could explain.
bool is_beyond_chance(const Contents& contents, uint64_t word, uint64_t bytes, uint64_t size) {
  // It may be the last byte that was written, which has its part of the pattern one time in 256.
  if (bytes < kWordBytes) return contents.is_unwritten(word == 0 ? 1 : word - 1);
  if (bytes > kWordBytes || size <= kSmallBytes) return true;
  for (uint64_t distance = 1; distance <= kNearbyWords; ++distance) {
    if (contents.is_unwritten(word + distance) || contents.is_unwritten(word - distance)) return true;
  }
  return false;
}

}  // namespace

UnwrittenMemory::Place UnwrittenMemory::find(uint64_t address) {
  auto found = met_.upper_bound(address);
  if (found == met_.end() || address < found->second.start) {
    std::optional<KnownAllocation> allocation = allocation_at(address);
    if (!allocation || !allocation->contents || allocation->is_freed) return {};
    const auto shared = core::SharedAllocation::containing(reinterpret_cast<const void*>(address));
    if (shared && shared->sharing().usm_type != CL_MEM_TYPE_DEVICE_INTEL)
      allocation->contents->has_unseen_writers = true;
    const uint64_t end = allocation->start + allocation->bytes;
    found = met_.emplace(end, std::move(*allocation)).first;
  }
  return {found->second.contents.get(), address - found->second.start, found->second.bytes};
}

Region UnwrittenMemory::region_at(uint64_t address) {
  const Place place = find(address);
  return {.start = address - place.offset, .bytes = place.size};
}

bool UnwrittenMemory::is_unwritten(uint64_t address, uint64_t bytes) {
  const auto [contents, offset, size] = find(address);
  if (contents == nullptr) return false;
  for (uint64_t word = offset / kWordBytes; word * kWordBytes < offset + bytes; ++word) {
    if (!contents->is_unwritten(word)) return false;
  }
  return !(contents->has_unseen_writers || all_have_unseen_writers) ||
         is_beyond_chance(*contents, offset / kWordBytes, bytes, size);
}

bool UnwrittenMemory::zero_if_unwritten(uint64_t address, uint64_t bytes) {
  if (!is_unwritten(address, bytes)) return false;
  const auto zero = [&]<class Bits>(Bits pattern) {
    if (address % sizeof pattern == 0)
      std::atomic_ref(*reinterpret_cast<Bits*>(address)).compare_exchange_strong(pattern, 0);
  };
  if (bytes == sizeof(uint32_t)) zero(abi::kUnwrittenPattern);
  if (bytes == sizeof(uint64_t)) zero(uint64_t{abi::kUnwrittenPattern} << 32 | abi::kUnwrittenPattern);
  return true;
}

void UnwrittenMemory::note_write(uint64_t address, uint64_t bytes) {
  const auto [contents, offset, size] = find(address);
  for (uint64_t word = offset / kWordBytes; contents != nullptr && word * kWordBytes < offset + bytes; ++word)
    contents->note_written(word);
}

void UnwrittenMemory::note_copy(uint64_t from, uint64_t to, uint64_t bytes) {
  const auto [contents, offset, size] = find(to);
  if (contents == nullptr || bytes == 0) return;
  const uint64_t end = offset + std::min(bytes, size - offset);
  const bool keeps_words = from != 0 && (from - to) % kWordBytes == 0;
  for (uint64_t word = offset / kWordBytes; word * kWordBytes < end; ++word) {
    if (!contents->is_unwritten(word)) continue;
    const Place source = keeps_words ? find(from + word * kWordBytes - offset) : Place();
    if (source.contents == nullptr || !source.contents->is_unwritten(source.offset / kWordBytes)) {
      contents->note_written(word);
    } else if (source.contents->has_unseen_writers) {
      contents->has_unseen_writers = true;
    }
  }
}

void expect_unseen_writes(const std::byte* address) {
  const std::optional<KnownAllocation> allocation = allocation_at(reinterpret_cast<uintptr_t>(address));
  if (allocation && allocation->contents) allocation->contents->has_unseen_writers = true;
}

void expect_unseen_writes_anywhere() { all_have_unseen_writers = true; }

}  // namespace weft::check

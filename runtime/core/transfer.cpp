#include "runtime/core/transfer.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "runtime/base/arithmetic.h"
#include "runtime/watch/footprint.h"
#include "runtime/watch/span.h"

namespace weft::core {
namespace {

// Transfers are split at multiples of the first, if they are at least the second.
constexpr size_t kBlockBytes = 16 * kKiB;
constexpr size_t kLeastSharedBytes = kMiB;
constexpr size_t kBytesPerNanosecond = 25;

using Share = decltype(&scheduler::Team::share);

struct Position {
  size_t byte;
  size_t row;
  size_t slice;
};

std::byte* address(const Box& box, const Position& at) {
  return box.data + at.slice * box.slice_pitch + at.row * box.row_pitch + at.byte;
}

void add_box(watch::Footprint& footprint, watch::Use use, const Box& box, const BoxSize& size) {
  if (box.owner != nullptr) footprint.add(use, box.owner->storage(), box.data, size, box.row_pitch, box.slice_pitch);
}

watch::Transfer::Side side_of(const Box& box) { return {box.data, box.row_pitch, box.slice_pitch}; }

// Calls `visit(position, bytes)` for stretches of rows that cover the box, in parallel if it is large.
template <class Visit>
void for_each_stretch(scheduler::Team& team, Share share, const BoxSize& size, const Visit& visit) {
  const size_t total = size.row_bytes * size.rows * size.slices;
  const auto do_blocks = [&](abi::Chunks& blocks) {
    const watch::Span span(watch::Activity::worker, "transfer");
    do {
      const size_t end = std::min(blocks.end * kBlockBytes, total);
      for (size_t done = blocks.first * kBlockBytes; done < end;) {
        const size_t row = done / size.row_bytes;
        const Position at{.byte = done % size.row_bytes, .row = row % size.rows, .slice = row / size.rows};
        const size_t bytes = std::min(size.row_bytes - at.byte, end - done);
        visit(at, bytes);
        done += bytes;
      }
    } while (blocks.next());
  };
  abi::Chunks all{.end = divide_up(total, kBlockBytes)};
  if (total < kLeastSharedBytes) return do_blocks(all);
  (team.*share)({.end = all.end, .bytes = total}, total / kBytesPerNanosecond, std::cref(do_blocks));
}

bool is_packed(const Box& box, const BoxSize& size) {
  return span_bytes(size, box.row_pitch, box.slice_pitch) == size.row_bytes * size.rows * size.slices;
}

void copy(scheduler::Team& team, Share share, const Box& from, const Box& to, BoxSize size) {
  if (is_packed(from, size) && is_packed(to, size)) size = {.row_bytes = size.row_bytes * size.rows * size.slices};
  for_each_stretch(team, share, size, [&](const Position& at, size_t bytes) {
    // Reading a CL_MEM_USE_HOST_PTR buffer into its own memory is the specified way to bring that up to date.
    if (address(to, at) != address(from, at)) std::memmove(address(to, at), address(from, at), bytes);
  });
}

}  // namespace

bool overlap(const Box& first, const Box& second, const BoxSize& size) {
  if (first.data + span_bytes(size, first.row_pitch, first.slice_pitch) <= second.data ||
      second.data + span_bytes(size, second.row_pitch, second.slice_pitch) <= first.data) {
    return false;
  }
  // Walks both lists of rows in order of address.
  const auto row = [&](const Box& box, size_t index) {
    return address(box, {.byte = 0, .row = index % size.rows, .slice = index / size.rows});
  };
  const size_t rows = size.rows * size.slices;
  for (size_t in_first = 0, in_second = 0; in_first < rows && in_second < rows;) {
    if (row(first, in_first) + size.row_bytes <= row(second, in_second)) {
      ++in_first;
    } else if (row(second, in_second) + size.row_bytes <= row(first, in_first)) {
      ++in_second;
    } else {
      return true;
    }
  }
  return false;
}

void copy_initial_contents(const Box& from, const Box& to, const BoxSize& size) {
  copy(to.owner->context().devices().front()->team(), &scheduler::Team::share_in_passing, from, to, size);
}

Copy::Copy(scheduler::Team& team, const Box& from, const Box& to, const BoxSize& size)
    : team_(team), from_(from), to_(to), size_(size) {}

void Copy::describe(watch::Footprint& footprint) const {
  add_box(footprint, watch::Use::read, from_, size_);
  add_box(footprint, watch::Use::write, to_, size_);
  footprint.transfers.push_back({side_of(from_), side_of(to_), size_});
}

void Copy::perform() { copy(team_, &scheduler::Team::share, from_, to_, size_); }

Fill::Fill(scheduler::Team& team, const Box& to, const BoxSize& size, std::span<const std::byte> pattern)
    : team_(team), to_(to), size_(size) {
  for (size_t index = 0; index < patterns_.size(); ++index) patterns_[index] = pattern[index & (pattern.size() - 1)];
}

void Fill::describe(watch::Footprint& footprint) const {
  add_box(footprint, watch::Use::write, to_, size_);
  footprint.transfers.push_back({{}, side_of(to_), size_});
}

void Fill::perform() {
  const bool one_value = std::ranges::all_of(patterns_, [this](std::byte value) { return value == patterns_[0]; });
  for_each_stretch(team_, &scheduler::Team::share, size_, [&](const Position& at, size_t bytes) {
    std::byte* target = address(to_, at);
    if (one_value) {
      std::memset(target, std::to_integer<int>(patterns_[0]), bytes);
      return;
    }
    const auto patterns = patterns_;  // A copy can stay in registers.
    for (; bytes >= patterns.size(); bytes -= patterns.size(), target += patterns.size()) {
      std::memcpy(target, patterns.data(), patterns.size());
    }
    std::memcpy(target, patterns.data(), bytes);
  });
}

}  // namespace weft::core

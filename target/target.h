// All that the compiler and the runtime know of a kind of CPU. Nothing else tells instruction sets apart.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace weft::target {

// The smallest page. Calls to the system need the real size, which is getpagesize().
inline constexpr size_t kPageBytes = 4096;
inline constexpr size_t kCacheLineBytes = 64;

// How one library names its vector routines, and how many bytes they take at a call.
struct VectorRoutines {
  std::string_view prefix;
  std::string_view suffix;
  unsigned bytes;
};

struct Target {
  std::string_view name;
  std::string_view features;  // By LLVM's names, with spaces between them.
  bool (*runs_here)();

  unsigned register_bytes;
  unsigned integer_register_bytes;
  bool has_fma;
  // Without them, a comparison gives all ones or all zeros in each element of an ordinary register.
  bool has_mask_registers;
  bool has_half_conversions;
  // Of 1 / sqrt(x), with 14 right bits, for floats and doubles.
  bool has_fine_estimates = false;
  // Each bit of a mask then chooses one bit of the result. Otherwise an element's top bit chooses all of it.
  bool blends_bits = false;
  // Without them, each constant takes a register or a load.
  bool has_memory_operands = true;
  // Of four bytes with four others of the same signedness, in each lane.
  bool has_dot_products = false;
  // One load or store then parts or interleaves two to four vectors.
  bool has_structure_moves = false;
  // Other threads see a thread's loads and stores in order, except that a load may pass a store.
  bool keeps_memory_order = true;
  // Shuffles are cheap within blocks of this size.
  unsigned shuffle_block_bytes = 16;
  // No instruction faults for want of this alignment or less.
  unsigned unchecked_alignment = 8;

  VectorRoutines sleef;
  VectorRoutines libmvec{};  // Of no bytes where there is none.

  // Of 32 bits each.
  unsigned register_lanes() const { return register_bytes / 4; }
};

// Those of the architecture that Weft is built for. Each has the instructions of those before it.
std::span<const Target> all();
inline const Target& oldest() { return all().front(); }

// Null if there is none of that name.
const Target* find(std::string_view name);
// For a message: "sse4.1, avx, avx2 or avx512".
std::string names();

// The best that this CPU runs, but none after `limit`, which may be null. Null if the CPU is too old.
const Target* best_for_host(const Target* limit = nullptr);

}  // namespace weft::target

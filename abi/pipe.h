// A pipe's memory: this header, a turn for each slot, and the packets. The runtime makes it, and
// compiler/jit/pipes.cpp works on it. All but the two sizes start as zeros.
#pragma once

#include <cstddef>
#include <cstdint>

namespace weft::abi {

struct Pipe {
  // The laps made around the ring, in the high half, and the next slot. Each has cache lines of its own.
  struct alignas(128) Cursor {
    uint64_t place = 0;
  };

  uint32_t packet_bytes = 0;
  uint32_t capacity = 0;
  Cursor writing{};
  Cursor reading{};

  // How often each slot has been filled or emptied.
  uint32_t* turns() { return reinterpret_cast<uint32_t*>(this + 1); }
  std::byte* packet(uint64_t slot) { return reinterpret_cast<std::byte*>(turns() + capacity) + slot * packet_bytes; }

  // With all that follows the header.
  uint64_t bytes() const { return sizeof(Pipe) + (sizeof(uint32_t) + packet_bytes) * capacity; }
};

}  // namespace weft::abi

// A pipe is a ring with no lock, so a work-item that holds a reservation never makes another wait.
//
// On lap L, a slot may be written when its turn is 2L, and read when it is 2L + 1. To reserve is to move a cursor past
// slots whose turn has come, and to commit is to add one to their turns.
#include "compiler/host_calls/pipes.h"

#include <algorithm>
#include <atomic>
#include <cstring>

#include "abi/pipe.h"

namespace weft::compiler {
namespace {

using abi::Pipe;

enum Side : uint8_t { kWriting, kReading };

// The number of slots in the high half, and one more than the first of them in the low half. 0 is no reservation.
using Reservation = uint64_t;

constexpr int kFailed = -1;

uint32_t low_half(uint64_t bits) { return static_cast<uint32_t>(bits); }
uint32_t high_half(uint64_t bits) { return bits >> 32; }

// `steps` is at most the capacity.
uint64_t moved(const Pipe& pipe, uint64_t place, uint64_t steps) {
  const bool wraps = low_half(place) + steps >= pipe.capacity;
  return place + steps + (wraps ? (uint64_t{1} << 32) - pipe.capacity : 0);
}

uint32_t slot_of(const Pipe& pipe, Reservation reservation, uint32_t index) {
  return low_half(moved(pipe, low_half(reservation) - 1, index));
}

// Whether it could be one of this pipe's, so that a stray one touches no other memory.
bool is_sound(const Pipe& pipe, Reservation reservation) {
  return low_half(reservation) - 1 < pipe.capacity && high_half(reservation) <= pipe.capacity;
}

// The last slot is the likeliest to be taken, so it comes first.
bool turns_have_come(Pipe& pipe, Side side, uint64_t first, uint32_t count) {
  while (count-- > 0) {
    const uint64_t place = moved(pipe, first, count);
    const uint32_t turn = std::atomic_ref(pipe.turns()[low_half(place)]).load(std::memory_order_acquire);
    if (turn != 2 * high_half(place) + side) return false;
  }
  return true;
}

template <Side kSide>
Reservation reserve(Pipe* pipe, uint32_t count) {
  if (count > pipe->capacity) return 0;
  const std::atomic_ref cursor(kSide == kWriting ? pipe->writing.place : pipe->reading.place);
  uint64_t first = cursor.load();
  while (true) {
    if (turns_have_come(*pipe, kSide, first, count)) {
      if (cursor.compare_exchange_weak(first, moved(*pipe, first, count))) break;
    } else if (const uint64_t now = cursor.load(); now != first) {
      first = now;
    } else {
      return 0;
    }
  }
  return uint64_t{count} << 32 | (low_half(first) + 1);
}

// The first slot comes last, so that the other side finds all of them or none.
void commit(Pipe* pipe, Reservation reservation) {
  if (!is_sound(*pipe, reservation)) return;
  for (uint32_t index = high_half(reservation); index-- > 0;) {
    const std::atomic_ref turn(pipe->turns()[slot_of(*pipe, reservation, index)]);
    turn.store(turn.load(std::memory_order_relaxed) + 1, std::memory_order_release);
  }
}

template <Side kSide>
int transfer_reserved(Pipe* pipe, Reservation reservation, uint32_t index, void* own, uint32_t bytes) {
  if (!is_sound(*pipe, reservation) || index >= high_half(reservation) || bytes > pipe->packet_bytes) return kFailed;
  void* packet = pipe->packet(slot_of(*pipe, reservation, index));
  std::memcpy(kSide == kWriting ? packet : own, kSide == kWriting ? own : packet, bytes);
  return 0;
}

template <Side kSide>
int transfer(Pipe* pipe, void* own, uint32_t bytes) {
  if (bytes > pipe->packet_bytes) return kFailed;
  const Reservation reservation = reserve<kSide>(pipe, 1);
  const int result = transfer_reserved<kSide>(pipe, reservation, 0, own, bytes);
  commit(pipe, reservation);
  return result;
}

// Reservations count as if they were committed.
uint32_t count(Pipe* pipe) {
  const uint64_t read = std::atomic_ref(pipe->reading.place).load();
  const uint64_t written = std::atomic_ref(pipe->writing.place).load();
  const uint64_t laps = high_half(written) - high_half(read);
  return std::min<uint64_t>(laps * pipe->capacity + low_half(written) - low_half(read), pipe->capacity);
}

uint32_t capacity(Pipe* pipe) { return pipe->capacity; }

}  // namespace

std::vector<HostSymbol> pipe_symbols() {
  const auto address = [](auto* function) { return reinterpret_cast<const void*>(function); };
  return {{"__weft_pipe_read", address(&transfer<kReading>)},
          {"__weft_pipe_write", address(&transfer<kWriting>)},
          {"__weft_pipe_reserve_read", address(&reserve<kReading>)},
          {"__weft_pipe_reserve_write", address(&reserve<kWriting>)},
          {"__weft_pipe_read_reserved", address(&transfer_reserved<kReading>)},
          {"__weft_pipe_write_reserved", address(&transfer_reserved<kWriting>)},
          {"__weft_pipe_commit", address(&commit)},
          {"__weft_pipe_count", address(&count)},
          {"__weft_pipe_capacity", address(&capacity)}};
}

}  // namespace weft::compiler

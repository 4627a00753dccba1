// Pipe functions, under the names that Clang calls. Each is one call of the host for each work-item, which waits for
// nothing: see compiler/jit/pipes.cpp. Clang adds the size and the alignment of a packet to the arguments.
#include "builtins/primitives.h"

namespace weft::builtins {
namespace host {

int read(void* pipe, void* packet, uint bytes) asm("__weft_pipe_read");
int write(void* pipe, void* packet, uint bytes) asm("__weft_pipe_write");
void* reserve_read(void* pipe, uint count) asm("__weft_pipe_reserve_read");
void* reserve_write(void* pipe, uint count) asm("__weft_pipe_reserve_write");
int read_reserved(void* pipe, void* reservation, uint index, void* packet, uint bytes) asm("__weft_pipe_read_reserved");
int write_reserved(void* pipe, void* reservation, uint index, void* packet,
                   uint bytes) asm("__weft_pipe_write_reserved");
void commit(void* pipe, void* reservation) asm("__weft_pipe_commit");
uint count(void* pipe) asm("__weft_pipe_count");
[[gnu::const]] uint capacity(void* pipe) asm("__weft_pipe_capacity");

}  // namespace host

namespace {

using Reserve = void*(void* pipe, uint count);

// The first work-item acts for all.
template <Reserve kReserve>
void* reserve_for_group(void* pipe, uint count) {
  WEFT_LOCAL ulong& shared = *primitive::group_scratch();
  if (get_local_linear_id() == 0) shared = as<ulong>(kReserve(pipe, count));
  primitive::barrier();
  const ulong reservation = shared;
  primitive::barrier();
  return as<void*>(reservation);
}

void commit_for_group(void* pipe, void* reservation) {
  primitive::barrier();
  if (get_local_linear_id() == 0) host::commit(pipe, reservation);
}

template <Reserve kReserve>
void* reserve_for_sub_group(void* pipe, uint count) {
  const ulong reservation = primitive::lane() == 0 ? as<ulong>(kReserve(pipe, count)) : 0;
  return as<void*>(primitive::from_first_lane(reservation));
}

void commit_for_sub_group(void* pipe, void* reservation) {
  // The lanes meet here first.
  const ulong agreed = primitive::from_first_lane(as<ulong>(reservation));
  if (primitive::lane() == 0) host::commit(pipe, as<void*>(agreed));
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): Clang names these.
#define WEFT_PIPE_FUNCTIONS(verb, access)                                                                         \
  int __##verb##_pipe_2(void* pipe, void* packet, uint bytes, uint) { return host::verb(pipe, packet, bytes); }   \
  int __##verb##_pipe_4(void* pipe, void* reservation, uint index, void* packet, uint bytes, uint) {              \
    return host::verb##_reserved(pipe, reservation, index, packet, bytes);                                        \
  }                                                                                                               \
  void* __reserve_##verb##_pipe(void* pipe, uint count, uint, uint) { return host::reserve_##verb(pipe, count); } \
  void* __sub_group_reserve_##verb##_pipe(void* pipe, uint count, uint, uint) {                                   \
    return reserve_for_sub_group<host::reserve_##verb>(pipe, count);                                              \
  }                                                                                                               \
  void* __work_group_reserve_##verb##_pipe(void* pipe, uint count, uint, uint) {                                  \
    return reserve_for_group<host::reserve_##verb>(pipe, count);                                                  \
  }                                                                                                               \
  void __commit_##verb##_pipe(void* pipe, void* reservation, uint, uint) { host::commit(pipe, reservation); }     \
  void __sub_group_commit_##verb##_pipe(void* pipe, void* reservation, uint, uint) {                              \
    commit_for_sub_group(pipe, reservation);                                                                      \
  }                                                                                                               \
  void __work_group_commit_##verb##_pipe(void* pipe, void* reservation, uint, uint) {                             \
    commit_for_group(pipe, reservation);                                                                          \
  }                                                                                                               \
  uint __get_pipe_num_packets_##access(void* pipe, uint, uint) { return host::count(pipe); }                      \
  uint __get_pipe_max_packets_##access(void* pipe, uint, uint) { return host::capacity(pipe); }

extern "C" {
WEFT_PIPE_FUNCTIONS(read, ro)
WEFT_PIPE_FUNCTIONS(write, wo)
}

// CLK_NULL_RESERVE_ID: see compiler/frontend/opaque_values.h.
void* __weft_null_reserve_id() { return nullptr; }
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

bool is_valid_reserve_id(void* reservation) { return reservation != nullptr; }

}  // namespace weft::builtins

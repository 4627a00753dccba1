// What Debian's static libraries ask of the C library, and glibc 2.28 lacks. See oldest_system.cmake.

#include <malloc.h>
#include <sys/random.h>

#include <cerrno>
#include <cstdint>
#include <cstdio>

namespace weft::older_systems {

// Zero is always a safe answer.
extern const char kIsSingleThreaded asm("__libc_single_threaded");
const char kIsSingleThreaded = 0;

// hwloc's archive is made for programs, and cannot reach another library's variables.
FILE* own_stderr asm("weft_stderr") = stderr;
FILE* own_stdout asm("weft_stdout") = stdout;
const char* own_program_name asm("weft_program_invocation_name") = "";

void* nothing() asm("weft_nothing");
void* nothing() { return nullptr; }

// For LLVM's timers, which Weft does not use.
struct mallinfo2 heap_statistics() asm("mallinfo2");
struct mallinfo2 heap_statistics() { return {}; }

uint32_t random_word() asm("arc4random");
uint32_t random_word() {
  uint32_t word = 0;
  while (getrandom(&word, sizeof(word), 0) < 0 && errno == EINTR) continue;
  return word;
}

}  // namespace weft::older_systems

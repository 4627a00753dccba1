// The stack size to ask for, so that one of Weft's threads can use `bytes` of it.
#pragma once

#include <link.h>

#include <cstddef>
#include <span>

namespace weft::abi {

// The C library takes the host's thread-local variables out of each stack. Fortran programs have megabytes of them.
inline size_t with_thread_locals(size_t bytes) {
  static const size_t kThreadLocalBytes = [] {
    const auto add = [](dl_phdr_info* library, size_t, void* total) {
      for (const Elf64_Phdr& segment : std::span(library->dlpi_phdr, library->dlpi_phnum))
        if (segment.p_type == PT_TLS) *static_cast<size_t*>(total) += segment.p_memsz;
      return 0;
    };
    size_t total = 0;
    dl_iterate_phdr(add, &total);
    return total;
  }();
  return bytes + kThreadLocalBytes;
}

}  // namespace weft::abi

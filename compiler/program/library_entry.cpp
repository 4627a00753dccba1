// What only the shared library has: its one export, and its manners in a host's process.
#include <cstdlib>
#include <new>

#include "compiler/jit/compiler_thread.h"
#include "compiler/program/builder.h"

using weft::compiler::CacheSettings;
using weft::compiler::Compiler;
using weft::compiler::DebugSettings;

extern "C" __attribute__((visibility("default"))) Compiler* weft_open_compiler(const CacheSettings* cache,
                                                                               const DebugSettings* debug) {
  static Compiler* const kCompiler = [&] {
    weft::compiler::run_between_forks([] {});  // Registers the handlers for forks.
    const char* dump_folder = secure_getenv("WEFT_DUMP");
    return new weft::compiler::ProgramBuilder(*cache, dump_folder ? dump_folder : "", *debug);
  }();
  return kCompiler;
}

// This library's static objects are never destroyed, since a background compile may still be using them at exit.
extern "C" int ignore_destructor(void (*)(void*), void*, void*) asm("__cxa_atexit");
extern "C" int ignore_destructor(void (*)(void*), void*, void*) { return 0; }

// The linker sends this library's `operator new` here. An exception must not unwind LLVM, which is built without them.
extern "C" void* host_new(size_t size) asm("__real__Znwm");
extern "C" void* checked_new(size_t size) asm("__wrap__Znwm");
extern "C" void* checked_new(size_t size) {
  try {
    return host_new(size);
  } catch (const std::bad_alloc&) {
    weft::compiler::abandon_compile(weft::compiler::kOutOfMemory);
    throw;
  }
}

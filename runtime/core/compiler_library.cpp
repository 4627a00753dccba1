#include "runtime/core/compiler_library.h"

#include <dlfcn.h>
#include <elf.h>
#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <filesystem>
#include <string_view>

#include "process/elf_notes.h"
#include "runtime/base/error.h"
#include "runtime/base/settings.h"
#include "target/float_mode.h"

namespace weft::core {

// That of the compiler library which was built with this one. The two share C++ types, so no other will do.
extern const std::string_view kCompilerBuildId;

namespace {

bool is_from_this_build(const void* symbol) {
  Dl_info library{};
  dladdr(symbol, &library);
  return process::elf_notes(*static_cast<const Elf64_Ehdr*>(library.dli_fbase)).find(kCompilerBuildId) !=
         std::string::npos;
}

std::string library_beside_this_one() {
  const target::FloatMode own_flags;  // std::filesystem::path computes in floats.
  Dl_info self{};
  dladdr(reinterpret_cast<void*>(&library_beside_this_one), &self);
  return std::filesystem::path(self.dli_fname).replace_filename(kCompilerLibraryName);
}

// A child could not use a library that was half loaded, so a fork waits. Not for ever: before glibc 2.36, the library
// cannot register its own handlers meanwhile.
constexpr int kMostMillisecondsOfFork = 3000;
std::atomic<unsigned> loaders = 0;
std::atomic<unsigned> forks = 0;

[[maybe_unused]] const int kWatchingForks = pthread_atfork(
    [] {
      ++forks;
      for (int waited = 0; loaders != 0 && waited < kMostMillisecondsOfFork; ++waited) usleep(1000);
    },
    [] { --forks; }, [] { forks = loaders = 0; });

class Loading {
 public:
  Loading() {
    for (++loaders; forks != 0; ++loaders) leave();
  }
  Loading(const Loading&) = delete;
  Loading& operator=(const Loading&) = delete;
  ~Loading() { leave(); }

 private:
  // A fork that began earlier knows nothing of the library's handlers, so no job may start before it ends.
  static void leave() {
    --loaders;
    while (forks != 0) usleep(100);
  }
};

}  // namespace

compiler::Compiler& open_compiler(const std::string& path, const compiler::CacheSettings& cache,
                                  const compiler::DebugSettings& debug, int error_code) {
  const target::FloatMode mode;
  void* library = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
  void* symbol = library == nullptr ? nullptr : dlsym(library, compiler::kOpenCompilerSymbol);
  if (symbol == nullptr) fail(error_code, "cannot load the compiler: ", dlerror());
  require(is_from_this_build(symbol), error_code, path,
          " is from another build of Weft; if Weft was upgraded, restart the application");
  compiler::Compiler* opened = reinterpret_cast<compiler::OpenCompiler*>(symbol)(&cache, &debug);
  require(opened != nullptr, error_code, "the compiler cannot start");
  return *opened;
}

compiler::Compiler& load_compiler(int error_code) {
  static constinit std::atomic<compiler::Compiler*> loaded = nullptr;
  if (loaded == nullptr) {
    compiler::Compiler* opened = nullptr;
    {
      const Loading loading;
      opened = &open_compiler(
          library_beside_this_one(), {.folder = settings().cache_folder, .max_bytes = settings().cache_bytes},
          {.source_folder = settings().source_folder, .profile_folder = settings().profile_folder}, error_code);
    }
    loaded = opened;
  }
  return *loaded;
}

}  // namespace weft::core

#include "runtime/core/compiler_library.h"

#include <dlfcn.h>

#include <filesystem>

#include "runtime/core/error.h"
#include "runtime/core/float_mode.h"
#include "runtime/core/settings.h"

namespace weft::core {
namespace {

compiler::Compiler* open_compiler(int error_code) {
  const FloatMode mode;
  Dl_info self{};
  dladdr(reinterpret_cast<void*>(&open_compiler), &self);
  const auto path = std::filesystem::path(self.dli_fname).replace_filename("libweft-compiler.so");
  void* library = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
  void* symbol = library == nullptr ? nullptr : dlsym(library, compiler::kOpenCompilerSymbol);
  if (symbol == nullptr) fail(error_code, "cannot load the compiler: ", dlerror());
  const compiler::CacheSettings cache{.folder = settings().cache_folder, .max_bytes = settings().cache_bytes};
  const compiler::DebugSettings debug{.source_folder = settings().source_folder,
                                      .profile_folder = settings().profile_folder};
  compiler::Compiler* opened = reinterpret_cast<compiler::OpenCompiler*>(symbol)(&cache, &debug);
  require(opened != nullptr, error_code, "the compiler cannot start");
  return opened;
}

}  // namespace

compiler::Compiler& load_compiler(int error_code) {
  static compiler::Compiler* const kCompiler = open_compiler(error_code);
  return *kCompiler;
}

}  // namespace weft::core

#include "compiler/frontend/clang_arguments.h"

#include <llvm/Support/FormatVariadic.h>

#include <array>
#include <utility>

#include "compiler/frontend/limits.h"
#include "target/capabilities.h"

asm(R"(
  .pushsection .rodata
  .hidden weft_opencl_base_header
weft_opencl_base_header:
  .incbin ")" WEFT_OPENCL_BASE_HEADER R"("
  .byte 0
  .popsection
)");
extern "C" const char weft_opencl_base_header[];

namespace weft::compiler {
namespace {

constexpr const char* kPreludePath = "/<weft>/prelude.h";

// Clang declares built-in functions itself as they are named, which is 100 times as fast as reading opencl-c.h.
constexpr const char* kPrelude = R"(#pragma clang system_header
#undef cl_khr_subgroups
#include "opencl-c-base.h"

// See opaque_values.h.
#ifdef CLK_NULL_EVENT
#undef CLK_NULL_EVENT
#undef CLK_NULL_RESERVE_ID
clk_event_t __attribute__((overloadable)) __weft_null_event(void);
reserve_id_t __attribute__((overloadable)) __weft_null_reserve_id(void);
#define CLK_NULL_EVENT __weft_null_event()
#define CLK_NULL_RESERVE_ID __weft_null_reserve_id()
#endif

// Clang lacks the functions below. Each call declares its own overloads, so that other programs pay nothing for them.
#define __WEFT_CALL(declarations, name, ...) ({ declarations; name(__VA_ARGS__); })
#define __WEFT_OVERLOAD __attribute__((overloadable, convergent))
#define __WEFT_WIDTHS(form, name, T) \
  form(name, T, ); form(name, T, 2); form(name, T, 3); form(name, T, 4); form(name, T, 8); form(name, T, 16)

#define __WEFT_SHUFFLES(form, name) \
  __WEFT_WIDTHS(form, name, float); __WEFT_WIDTHS(form, name, int); __WEFT_WIDTHS(form, name, uint); \
  __WEFT_WIDTHS(form, name, char); __WEFT_WIDTHS(form, name, uchar); \
  __WEFT_WIDTHS(form, name, short); __WEFT_WIDTHS(form, name, ushort); \
  form(name, long, ); form(name, ulong, ); form(name, double, ); \
  _Pragma("OPENCL EXTENSION cl_khr_fp16 : enable") form(name, half, )
#define __WEFT_OF_ONE(name, T, n) T##n __WEFT_OVERLOAD name(T##n, uint)
#define __WEFT_OF_TWO(name, T, n) T##n __WEFT_OVERLOAD name(T##n, T##n, uint)
#define __WEFT_SHUFFLE(form, name, ...) __WEFT_CALL(__WEFT_SHUFFLES(form, name), name, __VA_ARGS__)
#define intel_sub_group_shuffle(...) __WEFT_SHUFFLE(__WEFT_OF_ONE, intel_sub_group_shuffle, __VA_ARGS__)
#define intel_sub_group_shuffle_xor(...) __WEFT_SHUFFLE(__WEFT_OF_ONE, intel_sub_group_shuffle_xor, __VA_ARGS__)
#define intel_sub_group_shuffle_up(...) __WEFT_SHUFFLE(__WEFT_OF_TWO, intel_sub_group_shuffle_up, __VA_ARGS__)
#define intel_sub_group_shuffle_down(...) __WEFT_SHUFFLE(__WEFT_OF_TWO, intel_sub_group_shuffle_down, __VA_ARGS__)

#if __OPENCL_C_VERSION__ >= 200
#define __WEFT_SINCE_2(...) __VA_ARGS__
#else
#define __WEFT_SINCE_2(...)
#endif
#define __WEFT_BLOCK_READ(T, n, name, ...) __WEFT_CALL(T##n __WEFT_OVERLOAD name(const __global T*); \
  T##n __WEFT_OVERLOAD name(const __local T*); T##n __WEFT_OVERLOAD name(__read_only image2d_t, int2); \
  __WEFT_SINCE_2(T##n __WEFT_OVERLOAD name(__read_write image2d_t, int2)), name, __VA_ARGS__)
#define __WEFT_BLOCK_WRITE(T, n, name, ...) __WEFT_CALL(void __WEFT_OVERLOAD name(__global T*, T##n); \
  void __WEFT_OVERLOAD name(__local T*, T##n); void __WEFT_OVERLOAD name(__write_only image2d_t, int2, T##n); \
  __WEFT_SINCE_2(void __WEFT_OVERLOAD name(__read_write image2d_t, int2, T##n)), name, __VA_ARGS__)

#define intel_vec_len_hint(width) annotate("intel_vec_len_hint", (int)(width))
)";

constexpr auto kFixedArguments = std::to_array<const char*>({
    "-triple=spir64-unknown-unknown",
    "-fdeclare-opencl-builtins",
    "-cl-kernel-arg-info",
    "-nostdsysteminc",
    "-nobuiltininc",
    // No pass runs. At -O0, Clang would leave out the bodies of `inline` functions.
    "-O2",
    "-no-enable-noundef-analysis",
    "-discard-value-names",
    "-dwarf-version=5",
    "-gno-call-site-info",
    "-fdebug-compilation-dir=.",
    "-ferror-limit",
    "20",
    "-fcaret-diagnostics-max-lines=4",
    "-D__OPENCL_VERSION__=300",
    // Other platforms' compilers only warn of these, and applications rely on it.
    "-Wno-error=incompatible-pointer-types",
    "-Wno-error=int-conversion",
    "-Wno-error=implicit-int",
    "-Wno-error=return-mismatch",
    // A length that counts the final zero, a string in Latin-1, and a warning that only another compiler has.
    "-Wno-null-character",
    "-Wno-invalid-source-encoding",
    "-Wno-unknown-warning-option",
});

// Clang defines macros only for the names that it knows, and for some only in later versions of the language.
void add_capabilities(const BuildOptions& options, std::vector<std::string>& arguments) {
  // In OpenCL C 2.0, the sub-group functions of pipes and blocks need this name. The prelude takes its macro away.
  std::string supported = "-cl-ext=-all,+cl_khr_subgroups";
  for (const target::Capability& extension : target::kExtensions) {
    supported.append(",+").append(extension.name);
    arguments.push_back(std::string("-D").append(extension.name));
  }
  for (const target::Capability& feature : target::kLanguageFeatures) {
    supported.append(",+").append(feature.name);
    const bool is_part_of_extension = feature.name.starts_with("__opencl_c_integer_dot_product");
    if (options.language == "CL3.0" || options.language == "CLC++2021" || is_part_of_extension)
      arguments.push_back(std::string("-D").append(feature.name));
  }
  arguments.push_back(supported);
  if (options.language >= "CL2.0")
    arguments.push_back("-DCL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE=" + std::to_string(target::kMaxGlobalVariableBytes));
}

// The prelude, and a macro for each of Intel's sub-group functions whose names follow a pattern.
std::string whole_prelude() {
  std::string text = kPrelude;
  std::vector<std::string> names;
  for (const char* suffix : {"", "_xor", "_up", "_down"})
    names.push_back(std::string("intel_sub_group_shuffle") + suffix);
  for (const auto& [suffix, type] :
       {std::pair{"", "uint"}, {"_uc", "uchar"}, {"_us", "ushort"}, {"_ui", "uint"}, {"_ul", "ulong"}}) {
    for (const char* count : {"", "2", "4", "8", "16"}) {
      for (const llvm::StringRef verb : {"read", "write"}) {
        const std::string& name = names.emplace_back(("intel_sub_group_block_" + verb + suffix + count).str());
        text += llvm::formatv("#define {0}(...) __WEFT_BLOCK_{1}({2}, {3}, {0}, __VA_ARGS__)\n", name, verb.upper(),
                              type, count);
      }
    }
  }
  text += "#define intel_sub_group_broadcast sub_group_broadcast\n";
  for (const char* kind : {"reduce", "scan_inclusive", "scan_exclusive"}) {
    for (const char* operation : {"add", "min", "max"})
      text += llvm::formatv("#define intel_sub_group_{0}_{1} sub_group_{0}_{1}\n", kind, operation);
  }
  // In C++ a declaration at a call would belong to the caller's namespace, so all are made here instead.
  text += "#ifdef __cplusplus\n#undef __WEFT_CALL\n#define __WEFT_CALL(declarations, ...) declarations;\n";
  for (const std::string& name : names) text += llvm::formatv("{0}()\n#undef {0}\n", name);
  return text + "#endif\n";
}

}  // namespace

std::span<const StandardHeader> standard_headers() {
  static const std::string kWholePrelude = whole_prelude();
  static const std::array<StandardHeader, 2> kHeaders = {{
      {kPreludePath, kWholePrelude},
      {"/<weft>/opencl-c-base.h", weft_opencl_base_header},
  }};
  return kHeaders;
}

std::vector<std::string> clang_arguments(const BuildOptions& options) {
  std::vector<std::string> arguments(kFixedArguments.begin(), kFixedArguments.end());
  arguments.push_back("-cl-std=" + options.language);
  arguments.insert(arguments.end(), {"-fbracket-depth", std::to_string(kMaxBracketDepth)});
  arguments.emplace_back(options.debug_info ? "-debug-info-kind=limited" : "-debug-info-kind=line-tables-only");
  if (!options.strict_aliasing) arguments.emplace_back("-relaxed-aliasing");
  if (!options.optimise) arguments.emplace_back("-disable-lifetime-markers");
  add_capabilities(options, arguments);

  arguments.insert(arguments.end(), {"-include", kPreludePath, "-I", kEmbeddedFolder.drop_back().str()});
  arguments.insert(arguments.end(), options.clang_arguments.begin(), options.clang_arguments.end());
  arguments.insert(arguments.end(), {"-I", ".", "-x", "cl", (kEmbeddedFolder + kSourceName).str()});
  return arguments;
}

}  // namespace weft::compiler

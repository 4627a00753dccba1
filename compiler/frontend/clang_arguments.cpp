#include "compiler/frontend/clang_arguments.h"

#include <array>

#include "compiler/frontend/limits.h"
#include "compiler/opencl_version.h"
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

// Only now, since that header knows no version after 3.0.
#ifdef __WEFT_OPENCL_C_3_1
#undef __OPENCL_C_VERSION__
#define __OPENCL_C_VERSION__ 310
#endif

// See opaque_values.h.
#ifdef CLK_NULL_EVENT
#undef CLK_NULL_EVENT
#undef CLK_NULL_RESERVE_ID
clk_event_t __attribute__((overloadable)) __weft_null_event(void);
reserve_id_t __attribute__((overloadable)) __weft_null_reserve_id(void);
#define CLK_NULL_EVENT __weft_null_event()
#define CLK_NULL_RESERVE_ID __weft_null_reserve_id()
#endif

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
    "-DCL_VERSION_3_1=310",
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

}  // namespace

std::span<const StandardHeader> standard_headers() {
  static const std::array<StandardHeader, 2> kHeaders = {{
      {kPreludePath, kPrelude},
      {"/<weft>/opencl-c-base.h", weft_opencl_base_header},
  }};
  return kHeaders;
}

std::vector<std::string> clang_arguments(const BuildOptions& options) {
  std::vector<std::string> arguments(kFixedArguments.begin(), kFixedArguments.end());
  arguments.push_back("-cl-std=" + options.language);
  if (options.is_version_3_1) arguments.emplace_back("-D__WEFT_OPENCL_C_3_1");
  arguments.push_back("-D__OPENCL_VERSION__=" + std::to_string(300 + 10 * opencl_minor_version()));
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

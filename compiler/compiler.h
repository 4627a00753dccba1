// The compiler library's whole interface. It has no LLVM type, so the runtime loads LLVM only at the first build.
// Every function is thread-safe, and reports failure in its result.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "abi/launch.h"
#include "compiler/kernel_info.h"
#include "compiler/transformations.h"
#include "compiler/variant.h"

namespace weft::compiler {

// What knowing an integer argument's value would do for the code.
enum class Worth : uint8_t { little, much_if_small, much };

struct ValuedArgument {
  uint32_t index = 0;
  Worth worth = Worth::little;

  bool operator==(const ValuedArgument&) const = default;
};

// Which other facts and choices would give different code, and might give faster code.
struct Alternatives {
  std::vector<uint32_t> widths;  // The most promising last.
  bool rows = false;
  bool streams_output = false;
  bool turns_loops = false;
  std::vector<ValuedArgument> arguments;
  uint32_t widening_percent = 100;  // How long vector code would take to compile, beside scalar code.
};

// What one variant's code needs from the thread that runs it.
struct KernelLayout {
  uint32_t width = 1;
  LaneAxis lane_axis = LaneAxis::x;
  uint32_t rows = 1;
  uint64_t fixed_scratch_bytes = 0;
  uint64_t scratch_bytes_per_item = 0;
  uint64_t stack_bytes = 0;  // An upper bound.
  // Unless it is 0, the kernel sees groups of this many work-items, and runs in groups of any multiple.
  uint32_t merged_group_size = 0;
  bool gains_from_long_rows = false;

  uint64_t scratch_bytes(const abi::Extent& local_size) const {
    if (scratch_bytes_per_item == 0) return fixed_scratch_bytes;
    const uint64_t items = abi::volume(local_size);
    const uint64_t row = row_length(local_size, lane_axis);
    const uint64_t padded_row = (row + width - 1) / width * width;
    return fixed_scratch_bytes + scratch_bytes_per_item * padded_row * (items / row);
  }
};

struct CheckTable;

// What the compiler has made of a variant.
struct CodeInfo {
  KernelLayout layout;
  Facts relies_on;           // Those of the variant's facts that the code needs.
  bool is_baseline = false;  // Scalar, only to be compiled sooner.
  Alternatives alternatives;
  Transformations transformations;
  std::string width_reason;          // Empty if the variant gave the width.
  std::string remarks;               // The vectorizer's decisions, a line each.
  uint64_t compile_nanoseconds = 0;  // Of CPU time, in whichever process compiled it.
  // Null unless the variant has checks.
  std::shared_ptr<CheckTable> check_table;

  // `given` says who gave the width, if the variant did.
  std::string explanation(const std::string& kernel, const std::string& given) const {
    return kernel + ": width " + std::to_string(layout.width) + " (" + (width_reason.empty() ? given : width_reason) +
           ")\n" + remarks;
  }
};

// Loaded machine code, which stays valid for as long as this object lives.
struct KernelCode : CodeInfo {
  virtual ~KernelCode() = default;

  abi::KernelEntry entry = nullptr;
  bool is_from_cache = false;
};

struct KernelResult {
  std::shared_ptr<const KernelCode> code;  // Null on failure.
  std::string error;
};

enum class ProgramType : uint8_t { object, library, executable };

// Immutable, but for an executable's program-scope variables, which its kernels share.
class Program {
 public:
  virtual ~Program() = default;

  virtual ProgramType type() const = 0;
  virtual std::span<const KernelInfo> kernels() const = 0;  // Empty unless an executable.
  virtual uint64_t global_variable_bytes() const = 0;
  virtual std::span<const std::byte> binary() const = 0;  // For CL_PROGRAM_BINARIES.

  // The memory of a writable program-scope variable. Empty if there is none of that name, or it cannot be loaded.
  virtual std::span<std::byte> variable(const std::string& name) const = 0;

  // Compiles a kernel, or takes it from the disk cache. The caller keeps the result.
  virtual KernelResult compile_kernel(size_t index, const Variant& variant, const Effort& effort) const = 0;

  // Bytes about a kernel that the disk cache keeps for later processes. They are empty if it has none.
  virtual std::string recall(size_t index, const std::string& key) const = 0;
  virtual void remember(size_t index, const std::string& key, const std::string& bytes) const = 0;

  // Names the variant that later processes are likely to ask for first.
  virtual void expect(size_t index, const Variant& variant) const = 0;
  // Starts to load that variant from the cache, and does not wait.
  virtual void preload(size_t index) const = 0;
};

enum class BuildStatus : uint8_t { success, invalid_options, invalid_binary, failure };

struct BuildResult {
  BuildStatus status = BuildStatus::failure;
  std::string log;
  std::shared_ptr<const Program> program;  // Null unless a success.
};

struct EmbeddedHeader {
  std::string name;
  std::string text;
};

// By the id that a SPIR-V module gives each specialisation constant.
using ConstantSizes = std::map<uint32_t, uint32_t>;
using ConstantValues = std::map<uint32_t, uint64_t>;

struct SpirvInspection {
  // `invalid_binary` if the module is at fault, and `failure` if the validator could not run.
  BuildStatus status = BuildStatus::failure;
  std::string log;
  ConstantSizes constant_sizes;
};

struct CacheSettings {
  std::string folder;  // Empty for no cache.
  uint64_t max_bytes = 0;
};

// Either may be empty.
struct DebugSettings {
  std::string source_folder;   // Gets the text of programs built with -g, for debuggers to list.
  std::string profile_folder;  // Gets each kernel's code as a file, which profilers then see mapped, and its text.
};

struct KernelVariant {
  size_t index = 0;  // Among the program's kernels.
  Variant variant;
};

enum class ListingFormat : uint8_t { remarks, ir, bitcode, assembly };

struct Listing {
  std::string bytes;
  std::string error;  // Empty on success.
};

class Compiler {
 public:
  // Source to an executable.
  virtual BuildResult build(const std::string& source, const std::string& options) = 0;
  // Source to an object.
  virtual BuildResult compile(const std::string& source, const std::string& options,
                              std::span<const EmbeddedHeader> headers) = 0;
  // Validates a SPIR-V module.
  virtual SpirvInspection inspect_spirv(const std::string& module) = 0;
  // A SPIR-V module to an object or an executable.
  virtual BuildResult build_spirv(ProgramType type, const std::string& module, const ConstantValues& constants,
                                  const std::string& options) = 0;
  // Objects and libraries to an executable or, with -create-library, to a library.
  virtual BuildResult link(std::span<const std::shared_ptr<const Program>> inputs, const std::string& options) = 0;
  // A binary to the program, of any type, that it was taken from.
  virtual BuildResult load(std::span<const std::byte> binary) = 0;
  // A loaded program of any type to an executable with fresh variables, as clBuildProgram does.
  virtual BuildResult rebuild(const std::shared_ptr<const Program>& program, const std::string& options) = 0;
  // What kernels of an executable compile to, as one file. None is loaded, so any instruction set will do.
  virtual Listing list(const Program& program, std::span<const KernelVariant> kernels, ListingFormat format) = 0;

 protected:
  ~Compiler() = default;
};

// The library's only export. The compiler lives until the process ends, with the first caller's settings.
using OpenCompiler = Compiler*(const CacheSettings* cache, const DebugSettings* debug);
inline constexpr const char* kOpenCompilerSymbol = "weft_open_compiler";

}  // namespace weft::compiler

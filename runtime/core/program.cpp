#include "runtime/core/program.h"

#include <cstring>
#include <utility>

#include "runtime/core/compiler_library.h"
#include "runtime/core/error.h"
#include "runtime/core/settings.h"
#include "runtime/trace/span.h"
#include "runtime/trace/summary.h"
#include "scheduler/clock.h"

namespace weft::core {

using compiler::BuildStatus;

namespace {

std::string with_added(const std::string& options) { return options + settings().build_options; }

}  // namespace

Program::Program(Context& context, DeviceList devices, std::optional<std::string> source,
                 std::shared_ptr<const compiler::Program> binary)
    : ContextObject(context.shared_from_this()),
      devices_(std::move(devices)),
      source_(std::move(source)),
      loaded_binary_(std::move(binary)),
      build_{.binary = loaded_binary_} {}

Program::Program(Context& context, Spirv spirv)
    : ContextObject(context.shared_from_this()), devices_(context.devices()), spirv_(std::move(spirv)) {}

void Program::set_constant(cl_uint id, size_t size, const void* value) {
  if (!spirv_) fail(CL_INVALID_PROGRAM, "the program was not made from SPIR-V");
  const auto found = spirv_->constant_sizes.find(id);
  require(found != spirv_->constant_sizes.end(), CL_INVALID_SPEC_ID, "the module has no specialisation constant ", id);
  require(size == found->second, CL_INVALID_VALUE, "spec_size is ", size, ", but the constant takes ", found->second);
  require(value != nullptr, CL_INVALID_VALUE, "spec_value is null");
  uint64_t bits = 0;
  std::memcpy(&bits, value, size);
  const std::scoped_lock lock(mutex_);
  constants_[id] = bits;
}

compiler::BuildResult Program::translate(compiler::Compiler& compiler, compiler::ProgramType type,
                                         const std::string& options) const {
  std::unique_lock lock(mutex_);
  const compiler::ConstantValues constants = constants_;
  lock.unlock();
  return compiler.build_spirv(type, spirv_.value().module, constants, with_added(options));
}

Program::Build Program::last_build() const {
  const std::scoped_lock lock(mutex_);
  return build_;
}

bool Program::tells_argument_info() const {
  const std::scoped_lock lock(mutex_);
  return !source_ || build_.options.find("-cl-kernel-arg-info") != std::string::npos;
}

void Program::build(const std::string& options, const Finished& finished) {
  require(source_ || spirv_ || loaded_binary_, CL_INVALID_OPERATION,
          "a program that clLinkProgram made cannot be built");
  const auto run = [&](compiler::Compiler& compiler) {
    if (spirv_) return translate(compiler, compiler::ProgramType::executable, options);
    return source_ ? compiler.build(*source_, with_added(options)) : compiler.rebuild(loaded_binary_, options);
  };
  take_step({.invalid_options = CL_INVALID_BUILD_OPTIONS,
             .failure = CL_BUILD_PROGRAM_FAILURE,
             .unavailable = CL_COMPILER_NOT_AVAILABLE,
             .run = run},
            options, finished);
}

void Program::compile(const std::string& options, std::span<const compiler::EmbeddedHeader> headers,
                      const Finished& finished) {
  require(source_ || spirv_, CL_INVALID_OPERATION, "the program has no source");
  const auto run = [&](compiler::Compiler& compiler) {
    return source_ ? compiler.compile(*source_, with_added(options), headers)
                   : translate(compiler, compiler::ProgramType::object, options);
  };
  take_step({.invalid_options = CL_INVALID_COMPILER_OPTIONS,
             .failure = CL_COMPILE_PROGRAM_FAILURE,
             .unavailable = CL_COMPILER_NOT_AVAILABLE,
             .run = run},
            options, finished);
}

void Program::link(const std::string& options, std::span<const std::shared_ptr<const compiler::Program>> inputs,
                   const Finished& finished) {
  take_step({.invalid_options = CL_INVALID_LINKER_OPTIONS,
             .failure = CL_LINK_PROGRAM_FAILURE,
             .unavailable = CL_LINKER_NOT_AVAILABLE,
             .run = [&](compiler::Compiler& compiler) { return compiler.link(inputs, options); }},
            options, finished);
}

void Program::take_step(const Step& step, const std::string& options, const Finished& finished) {
  {
    const std::scoped_lock lock(mutex_);
    require(build_.status != CL_BUILD_IN_PROGRESS, CL_INVALID_OPERATION, "the program is already being built");
    require(attached_.expired(), CL_INVALID_OPERATION, "the program still has kernel objects");
    build_ = {.status = CL_BUILD_IN_PROGRESS, .options = options, .binary = loaded_binary_};
    executable_.reset();
  }
  compiler::BuildResult result;
  try {
    const trace::Span span("build", "build");
    span.note("options", options);
    const uint64_t start = scheduler::now_nanoseconds();
    result = step.run(load_compiler(step.unavailable));
    if (settings().log_summary) trace::count_build(scheduler::now_nanoseconds() - start);
    if (result.status == BuildStatus::invalid_options && !settings().build_options.empty())
      result.log += join("note: WEFT_BUILD_OPTIONS or another setting adds:", settings().build_options, "\n");
    record(result);
  } catch (const std::exception& error) {
    record({.log = error.what(), .program = nullptr});
    throw;
  }
  require(result.status != BuildStatus::invalid_options, step.invalid_options, result.log);
  finished();
  require(result.status != BuildStatus::invalid_binary, CL_INVALID_BINARY, result.log);
  require(result.status == BuildStatus::success, step.failure, "the program has errors:\n", result.log);
}

void Program::record(compiler::BuildResult result) {
  const std::scoped_lock lock(mutex_);
  build_.status = result.program ? CL_BUILD_SUCCESS : CL_BUILD_ERROR;
  build_.log = std::move(result.log);
  if (!result.program) return;
  build_.binary = std::move(result.program);
  if (build_.binary->type() == compiler::ProgramType::executable) {
    executable_ = std::make_shared<launch::Executable>(build_.binary);
  }
}

void Program::require_executable() const {
  require(executable_ != nullptr, CL_INVALID_PROGRAM_EXECUTABLE, "the program has not been built into an executable");
}

std::shared_ptr<launch::Executable> Program::executable() const {
  const std::scoped_lock lock(mutex_);
  require_executable();
  return executable_;
}

std::shared_ptr<launch::Executable> Program::attach_kernel() {
  const std::scoped_lock lock(mutex_);
  require_executable();
  std::shared_ptr<launch::Executable> attached = attached_.lock();
  if (!attached) {
    // A count of its own, since commands in flight also hold the executable, and they do not hinder a build.
    attached = {std::make_shared<std::shared_ptr<launch::Executable>>(executable_), executable_.get()};
    attached_ = attached;
  }
  return attached;
}

}  // namespace weft::core

#include "runtime/core/program.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "runtime/base/error.h"
#include "runtime/base/settings.h"
#include "runtime/core/compiler_library.h"
#include "runtime/watch/span.h"

namespace weft::core {

using compiler::BuildStatus;

namespace {

std::string with_added(const std::string& options) { return options + settings().build_options; }

void record(const compiler::BuildResult& result, Program::Build& build) {
  build.log = result.log;
  if (!result.program) return;
  build.binary = result.program;
  if (build.binary->type() == compiler::ProgramType::executable) {
    build.executable = std::make_shared<launch::Executable>(build.binary);
  }
  build.status = CL_BUILD_SUCCESS;
}

// The same build for another device. They share machine code, unless each needs program-scope variables of its own.
Program::Build repeat(compiler::Compiler& compiler, Program::Build build) {
  if (!build.executable || build.binary->global_variable_bytes() == 0) return build;
  const compiler::BuildResult fresh = compiler.load(build.binary->binary());
  require(fresh.program != nullptr, CL_OUT_OF_RESOURCES, fresh.log);
  build.executable = std::make_shared<launch::Executable>(fresh.program);
  return build;
}

}  // namespace

Program::Program(Context& context, DeviceList devices, std::optional<std::string> source, std::vector<Binary> binaries)
    : ContextObject(context.shared_from_this()),
      devices_(std::move(devices)),
      source_(std::move(source)),
      loaded_binaries_(std::move(binaries)) {
  for (size_t place = 0; place < loaded_binaries_.size(); ++place) builds_[place].binary = loaded_binaries_[place];
}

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

size_t Program::place_of(const Device& device) const {
  return std::ranges::find(devices_, &device, &std::shared_ptr<Device>::get) - devices_.begin();
}

std::vector<Program::Target> Program::targets_for(const DeviceList& devices) const {
  std::vector<Target> targets;
  for (const std::shared_ptr<Device>& device : devices) {
    targets.push_back({.device = device.get()});
    if (!loaded_binaries_.empty()) targets.back().inputs = {loaded_binaries_[place_of(*device)]};
  }
  return targets;
}

Program::Build Program::last_build(const Device& device) const {
  const std::scoped_lock lock(mutex_);
  for (const Device* heir = &device; heir != nullptr; heir = heir->parent()) {
    const size_t place = place_of(*heir);
    if (place < builds_.size() && (builds_[place].status != CL_BUILD_NONE || builds_[place].binary))
      return builds_[place];
  }
  return {};
}

bool Program::tells_argument_info() const {
  const std::scoped_lock lock(mutex_);
  return !source_ || std::ranges::any_of(builds_, [](const Build& build) {
    return build.options.find("-cl-kernel-arg-info") != std::string::npos;
  });
}

void Program::build(const DeviceList& devices, const std::string& options, const Finished& finished) {
  require(source_ || spirv_ || !loaded_binaries_.empty(), CL_INVALID_OPERATION,
          "a program that clLinkProgram made cannot be built");
  const auto run = [&](compiler::Compiler& compiler, std::span<const Binary> inputs) {
    if (spirv_) return translate(compiler, compiler::ProgramType::executable, options);
    return source_ ? compiler.build(*source_, with_added(options)) : compiler.rebuild(inputs.front(), options);
  };
  take_step({.invalid_options = CL_INVALID_BUILD_OPTIONS,
             .failure = CL_BUILD_PROGRAM_FAILURE,
             .unavailable = CL_COMPILER_NOT_AVAILABLE,
             .run = run},
            targets_for(devices), options, finished);
}

void Program::compile(const DeviceList& devices, const std::string& options,
                      std::span<const compiler::EmbeddedHeader> headers, const Finished& finished) {
  require(source_ || spirv_, CL_INVALID_OPERATION, "the program has no source");
  const auto run = [&](compiler::Compiler& compiler, std::span<const Binary>) {
    return source_ ? compiler.compile(*source_, with_added(options), headers)
                   : translate(compiler, compiler::ProgramType::object, options);
  };
  take_step({.invalid_options = CL_INVALID_COMPILER_OPTIONS,
             .failure = CL_COMPILE_PROGRAM_FAILURE,
             .unavailable = CL_COMPILER_NOT_AVAILABLE,
             .run = run},
            targets_for(devices), options, finished);
}

void Program::link(std::span<const Target> targets, const std::string& options, const Finished& finished) {
  take_step({.invalid_options = CL_INVALID_LINKER_OPTIONS,
             .failure = CL_LINK_PROGRAM_FAILURE,
             .unavailable = CL_LINKER_NOT_AVAILABLE,
             .run = [&](compiler::Compiler& compiler,
                        std::span<const Binary> inputs) { return compiler.link(inputs, options); }},
            targets, options, finished);
}

void Program::take_step(const Step& step, std::span<const Target> targets, const std::string& options,
                        const Finished& finished) {
  // What stands if the compiler throws.
  std::vector<Build> results;
  for (const Target& target : targets) {
    results.push_back({.status = CL_BUILD_ERROR,
                       .options = options,
                       .binary = loaded_binaries_.empty() ? nullptr : target.inputs.front()});
  }
  const auto publish = [&] {
    const std::scoped_lock lock(mutex_);
    for (size_t index = 0; index < targets.size(); ++index)
      builds_[place_of(*targets[index].device)] = std::move(results[index]);
  };
  {
    const std::scoped_lock lock(mutex_);
    require(std::ranges::count(builds_, CL_BUILD_IN_PROGRESS, &Build::status) == 0, CL_INVALID_OPERATION,
            "the program is already being built");
    require(attached_.expired(), CL_INVALID_OPERATION, "the program still has kernel objects");
    for (size_t index = 0; index < targets.size(); ++index) {
      (builds_[place_of(*targets[index].device)] = results[index]).status = CL_BUILD_IN_PROGRESS;
    }
  }
  compiler::BuildResult result;  // The first failure, if there is one.
  try {
    const watch::Span span(watch::Activity::build, "build");
    span.note("options", options);
    compiler::Compiler& compiler = load_compiler(step.unavailable);
    for (size_t index = 0; index < targets.size(); ++index) {
      if (index != 0 && targets[index].inputs == targets[index - 1].inputs) {
        results[index] = repeat(compiler, results[index - 1]);
        continue;
      }
      compiler::BuildResult latest = step.run(compiler, targets[index].inputs);
      if (latest.status == BuildStatus::invalid_options && !settings().build_options.empty())
        latest.log += join("note: WEFT_BUILD_OPTIONS or another setting adds:", settings().build_options, "\n");
      record(latest, results[index]);
      if (index == 0 || result.program) result = std::move(latest);
    }
  } catch (const std::exception& error) {
    for (Build& build : results) {
      if (build.status == CL_BUILD_ERROR) build.log += error.what();
    }
    publish();
    throw;
  }
  publish();
  require(result.status != BuildStatus::invalid_options, step.invalid_options, result.log);
  finished();
  require(result.status != BuildStatus::invalid_binary, CL_INVALID_BINARY, result.log);
  require(result.status == BuildStatus::success, step.failure, "the program has errors:\n", result.log);
}

Executables Program::executables() const {
  Executables all;
  for (size_t place = 0; place < builds_.size(); ++place) {
    if (builds_[place].executable) all.push_back({devices_[place], builds_[place].executable});
  }
  require(!all.empty(), CL_INVALID_PROGRAM_EXECUTABLE, "the program has not been built into an executable");
  return all;
}

std::shared_ptr<launch::Executable> Program::executable() const {
  const std::scoped_lock lock(mutex_);
  return executables().front().executable;
}

std::shared_ptr<const Executables> Program::attach_kernel() {
  const std::scoped_lock lock(mutex_);
  require(std::ranges::count(builds_, CL_BUILD_IN_PROGRESS, &Build::status) == 0, CL_INVALID_PROGRAM_EXECUTABLE,
          "the program is being built");
  std::shared_ptr<const Executables> attached = attached_.lock();
  // A count of its own, since commands in flight also hold an executable, and they do not hinder a build.
  if (!attached) attached_ = attached = std::make_shared<const Executables>(executables());
  return attached;
}

}  // namespace weft::core

// A program and the state of its build for each device. Binaries suit every CPU, so one run of the compiler serves all
// the devices that a call names.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/compiler.h"
#include "runtime/core/context.h"
#include "runtime/core/executables.h"
#include "runtime/core/object.h"
#include "runtime/launch/code_store.h"

namespace weft::core {

struct Spirv {
  std::string module;
  compiler::ConstantSizes constant_sizes;
};

class Program : public ContextObject<Program, _cl_program, Kind::program> {
 public:
  static constexpr cl_int kInvalid = CL_INVALID_PROGRAM;
  static constexpr std::string_view kNoun = "program";

  using Binary = std::shared_ptr<const compiler::Program>;

  struct Build {
    cl_build_status status = CL_BUILD_NONE;
    std::string options{};
    std::string log{};
    Binary binary{};
    std::shared_ptr<launch::Executable> executable{};
  };

  // A device to take a step for, and the binaries that the step starts from there.
  struct Target {
    const Device* device;
    std::vector<Binary> inputs{};
  };

  // `binaries` has one for each device, or none. With neither source nor binaries, the program is for link().
  Program(Context& context, DeviceList devices, std::optional<std::string> source, std::vector<Binary> binaries);
  Program(Context& context, Spirv spirv);

  const DeviceList& devices() const { return devices_; }
  const std::optional<std::string>& source() const { return source_; }
  const std::optional<Spirv>& spirv() const { return spirv_; }
  // Gives a specialisation constant its value for later builds.
  void set_constant(cl_uint id, size_t size, const void* value);
  // The device's own, or else its nearest ancestor's.
  Build last_build(const Device& device) const;
  // Weft always knows a kernel's arguments, but a build from source is specified to tell only on request.
  bool tells_argument_info() const;

  // Each throws if the step cannot begin. Otherwise it calls `finished`, and then throws if the step failed.
  using Finished = std::function<void()>;
  void build(const DeviceList& devices, const std::string& options, const Finished& finished);
  void compile(const DeviceList& devices, const std::string& options, std::span<const compiler::EmbeddedHeader> headers,
               const Finished& finished);
  void link(std::span<const Target> targets, const std::string& options, const Finished& finished);

  // That of the first device which has one. Throws CL_INVALID_PROGRAM_EXECUTABLE if there is none.
  std::shared_ptr<launch::Executable> executable() const;
  // All of them, for a kernel object. While any copy of the result lives, the program cannot be built again.
  std::shared_ptr<const Executables> attach_kernel();

 private:
  struct Step {
    cl_int invalid_options;
    cl_int failure;
    cl_int unavailable;
    std::function<compiler::BuildResult(compiler::Compiler&, std::span<const Binary> inputs)> run;
  };

  compiler::BuildResult translate(compiler::Compiler& compiler, compiler::ProgramType type,
                                  const std::string& options) const;
  void take_step(const Step& step, std::span<const Target> targets, const std::string& options,
                 const Finished& finished);
  size_t place_of(const Device& device) const;
  std::vector<Target> targets_for(const DeviceList& devices) const;
  Executables executables() const;

  const DeviceList devices_;
  const std::optional<std::string> source_;
  const std::optional<Spirv> spirv_;
  const std::vector<Binary> loaded_binaries_;
  mutable std::mutex mutex_;
  compiler::ConstantValues constants_;
  std::vector<Build> builds_ = std::vector<Build>(devices_.size());
  std::weak_ptr<const Executables> attached_;
};

}  // namespace weft::core

// A program and the state of its build. One build serves all its devices, since binaries suit every CPU.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "compiler/compiler.h"
#include "runtime/core/context.h"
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

  struct Build {
    cl_build_status status = CL_BUILD_NONE;
    std::string options{};
    std::string log{};
    std::shared_ptr<const compiler::Program> binary{};
  };

  // With neither source nor binary, the program is for link().
  Program(Context& context, DeviceList devices, std::optional<std::string> source,
          std::shared_ptr<const compiler::Program> binary);
  Program(Context& context, Spirv spirv);

  const DeviceList& devices() const { return devices_; }
  const std::optional<std::string>& source() const { return source_; }
  const std::optional<Spirv>& spirv() const { return spirv_; }
  // Gives a specialisation constant its value for later builds.
  void set_constant(cl_uint id, size_t size, const void* value);
  Build last_build() const;
  // Weft always knows a kernel's arguments, but a build from source is specified to tell only on request.
  bool tells_argument_info() const;

  // Each throws if the step cannot begin. Otherwise it calls `finished`, and then throws if the step failed.
  using Finished = std::function<void()>;
  void build(const std::string& options, const Finished& finished);
  void compile(const std::string& options, std::span<const compiler::EmbeddedHeader> headers, const Finished& finished);
  void link(const std::string& options, std::span<const std::shared_ptr<const compiler::Program>> inputs,
            const Finished& finished);

  // Throws CL_INVALID_PROGRAM_EXECUTABLE if there is none.
  std::shared_ptr<launch::Executable> executable() const;
  // The same, for a kernel object. While any copy of the result lives, the program cannot be built again.
  std::shared_ptr<launch::Executable> attach_kernel();

 private:
  struct Step {
    cl_int invalid_options;
    cl_int failure;
    cl_int unavailable;
    std::function<compiler::BuildResult(compiler::Compiler&)> run;
  };

  compiler::BuildResult translate(compiler::Compiler& compiler, compiler::ProgramType type,
                                  const std::string& options) const;
  void take_step(const Step& step, const std::string& options, const Finished& finished);
  void record(compiler::BuildResult result);
  void require_executable() const;

  const DeviceList devices_;
  const std::optional<std::string> source_;
  const std::optional<Spirv> spirv_;
  const std::shared_ptr<const compiler::Program> loaded_binary_;
  mutable std::mutex mutex_;
  compiler::ConstantValues constants_;
  Build build_;
  std::shared_ptr<launch::Executable> executable_;
  std::weak_ptr<launch::Executable> attached_;
};

}  // namespace weft::core

// Queries on programs and their builds.
#include <algorithm>
#include <string>

#include "compiler/hidden_kernels.h"
#include "runtime/api/answer.h"
#include "runtime/api/entry.h"
#include "runtime/core/program.h"

using namespace weft;
using namespace weft::api;
using core::Program;

namespace {

std::span<const std::byte> bytes_of(const Program::Build& build) {
  return build.binary ? build.binary->binary() : std::span<const std::byte>();
}

// The answer's place holds a pointer for each device, to where its binary goes.
void answer_binaries(const Program& program, const Answer& answer) {
  const size_t count = program.devices().size();
  auto* const* places = static_cast<std::byte**>(answer.reserve(count * sizeof(std::byte*)));
  if (places == nullptr) return;
  for (size_t index = 0; index < count; ++index) {
    if (places[index] != nullptr)
      std::ranges::copy(bytes_of(program.last_build(*program.devices()[index])), places[index]);
  }
}

std::vector<size_t> binary_sizes(const Program& program) {
  std::vector<size_t> sizes;
  for (const auto& device : program.devices()) sizes.push_back(bytes_of(program.last_build(*device)).size());
  return sizes;
}

void answer_module(const Program& program, const Answer& answer) {
  const std::optional<core::Spirv>& spirv = program.spirv();
  const std::string_view module = spirv ? spirv->module : std::string_view();
  if (void* place = answer.reserve(module.size())) module.copy(static_cast<char*>(place), module.size());
}

std::string kernel_names(const Program& program) {
  const std::shared_ptr<launch::Executable> executable = program.executable();
  std::string names;
  for (const compiler::KernelInfo& kernel : executable->kernels())
    names.append(names.empty() ? "" : ";").append(kernel.name);
  return names;
}

bool has_kernel(const Program& program, std::string_view name) {
  return compiler::find_kernel(program.executable()->program(), name).has_value();
}

void answer_program(const Program& program, cl_program_info name, const Answer& answer) {
  switch (name) {
    case CL_PROGRAM_REFERENCE_COUNT:
      return answer.value<cl_uint>(program.reference_count());
    case CL_PROGRAM_CONTEXT:
      return answer.value<cl_context>(program.context().handle());
    case CL_PROGRAM_NUM_DEVICES:
      return answer.value<cl_uint>(program.devices().size());
    case CL_PROGRAM_DEVICES:
      return answer.devices(program.devices());
    case CL_PROGRAM_SOURCE:
      return answer.text(program.source().value_or(""));
    case CL_PROGRAM_IL:
      return answer_module(program, answer);
    case CL_PROGRAM_BINARY_SIZES:
      return answer.list(binary_sizes(program));
    case CL_PROGRAM_BINARIES:
      return answer_binaries(program, answer);
    case CL_PROGRAM_NUM_KERNELS:
      return answer.value<size_t>(program.executable()->kernels().size());
    case CL_PROGRAM_KERNEL_NAMES:
      return answer.text(kernel_names(program));
    case CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT:
      return answer.flag(has_kernel(program, compiler::kConstructorKernel));
    case CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT:
      return answer.flag(has_kernel(program, compiler::kDestructorKernel));
    default:
      Answer::unknown(name);
  }
}

cl_program_binary_type binary_type(const Program::Build& build) {
  if (!build.binary) return CL_PROGRAM_BINARY_TYPE_NONE;
  switch (build.binary->type()) {
    case compiler::ProgramType::object:
      return CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT;
    case compiler::ProgramType::library:
      return CL_PROGRAM_BINARY_TYPE_LIBRARY;
    case compiler::ProgramType::executable:
      break;
  }
  return CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
}

void answer_build(const Program::Build& build, cl_program_build_info name, const Answer& answer) {
  switch (name) {
    case CL_PROGRAM_BUILD_STATUS:
      return answer.value<cl_build_status>(build.status);
    case CL_PROGRAM_BUILD_OPTIONS:
      return answer.text(build.options);
    case CL_PROGRAM_BUILD_LOG:
      return answer.text(build.log);
    case CL_PROGRAM_BINARY_TYPE:
      return answer.value<cl_program_binary_type>(binary_type(build));
    case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE:
      return answer.value<size_t>(build.binary ? build.binary->global_variable_bytes() : 0);
    default:
      Answer::unknown(name);
  }
}

}  // namespace

cl_int clGetProgramInfo(cl_program program, cl_program_info name, size_t room, void* place, size_t* size) {
  return guarded(program, [&] { answer_program(object<Program>(program), name, {room, place, size}); });
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device, cl_program_build_info name, size_t room,
                             void* place, size_t* size) {
  return guarded(program, [&] {
    const auto& target = object<Program>(program);
    answer_build(target.last_build(device_among(target.devices(), device)), name, {room, place, size});
  });
}

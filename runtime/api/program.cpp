// Making, building, compiling and linking programs. A build has ended when its call returns, callback or not.
#include "runtime/core/program.h"

#include <algorithm>
#include <cstring>
#include <optional>
#include <string>
#include <utility>

#include "runtime/api/entry.h"
#include "runtime/core/compiler_library.h"

using namespace weft;
using namespace weft::api;
using core::Program;

namespace {

using Notify = void(CL_CALLBACK*)(cl_program program, void* user_data);
using Binary = Program::Binary;

// The listed devices, which must be among `all`; or all of them, if the list is empty.
core::DeviceList chosen_devices(const core::DeviceList& all, cl_uint count, const cl_device_id* handles) {
  core::DeviceList chosen;
  for (cl_device_id handle : optional_list(handles, count, "device_list")) {
    chosen.push_back(device_among(all, handle).shared_from_this());
  }
  return chosen.empty() ? all : chosen;
}

void check_callback(Notify notify, const void* user_data) {
  require(notify != nullptr || user_data == nullptr, CL_INVALID_VALUE, "user_data is given without pfn_notify");
}

std::string text_or_empty(const char* text) { return text == nullptr ? "" : text; }

std::vector<compiler::EmbeddedHeader> embedded_headers(cl_uint count, const cl_program* programs, const char** names) {
  optional_list(programs, count, "input_headers");
  optional_list(names, count, "header_include_names");
  std::vector<compiler::EmbeddedHeader> headers;
  for (cl_uint index = 0; index < count; ++index) {
    const std::optional<std::string>& source = object<Program>(programs[index]).source();
    require(source.has_value(), CL_INVALID_OPERATION, "header ", index, " has no source");
    require(names[index] != nullptr, CL_INVALID_VALUE, "the name of header ", index, " is null");
    headers.push_back({.name = names[index], .text = *source});
  }
  return headers;
}

// Null unless the program has a compiled object or a library for the device.
Binary link_input(const Program& program, const core::Device& device) {
  const Program::Build build = program.last_build(device);
  require(build.status != CL_BUILD_IN_PROGRESS, CL_INVALID_OPERATION, "an input is still being compiled");
  return build.binary && build.binary->type() != compiler::ProgramType::executable ? build.binary : nullptr;
}

// A device for which no input has been compiled is left out.
std::vector<Program::Target> link_targets(const core::Context& context, const core::DeviceList& devices,
                                          std::span<const cl_program> inputs) {
  constexpr std::string_view kUnfit = "an input is neither a compiled object nor a library";
  std::vector<Program::Target> targets;
  for (const std::shared_ptr<core::Device>& device : devices) {
    Program::Target target{.device = device.get()};
    for (cl_program input : inputs) {
      if (Binary binary = link_input(object_in<Program>(context, input), *device))
        target.inputs.push_back(std::move(binary));
    }
    if (target.inputs.empty()) continue;
    require(target.inputs.size() == inputs.size(), CL_INVALID_OPERATION, kUnfit);
    targets.push_back(std::move(target));
  }
  require(!targets.empty(), CL_INVALID_OPERATION, kUnfit);
  return targets;
}

}  // namespace

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char** strings, const size_t* lengths,
                                     cl_int* error) {
  return guarded(context, error, [&] {
    auto& owner = object<core::Context>(context);
    required_list(strings, count, "strings");
    std::string source;
    for (cl_uint index = 0; index < count; ++index) {
      require(strings[index] != nullptr, CL_INVALID_VALUE, "string ", index, " is null");
      const bool has_length = lengths != nullptr && lengths[index] != 0;
      // Programs pass the size of an array, or of the buffer that they read a file into.
      source.append(strings[index], has_length ? strnlen(strings[index], lengths[index]) : strlen(strings[index]));
    }
    return create<Program>(owner, owner.devices(), std::move(source), std::vector<Binary>());
  });
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id* handles,
                                     const size_t* lengths, const unsigned char** binaries, cl_int* statuses,
                                     cl_int* error) {
  return guarded(context, error, [&] {
    auto& owner = object<core::Context>(context);
    required_list(handles, count, "device_list");
    core::DeviceList devices = chosen_devices(owner.devices(), count, handles);
    require(lengths != nullptr && binaries != nullptr, CL_INVALID_VALUE, "lengths or binaries is null");
    std::vector<Binary> loaded;
    std::optional<Error> first_fault;
    for (cl_uint index = 0; index < count; ++index) {
      cl_int status = CL_INVALID_VALUE;
      compiler::BuildResult result{.log = "it is null or empty", .program = nullptr};
      if (lengths[index] != 0 && binaries[index] != nullptr) {
        result =
            core::load_compiler(CL_OUT_OF_RESOURCES).load(std::as_bytes(std::span(binaries[index], lengths[index])));
        status = result.program ? CL_SUCCESS : CL_INVALID_BINARY;
      }
      if (statuses != nullptr) statuses[index] = status;
      if (status != CL_SUCCESS && !first_fault) first_fault.emplace(status, join("binary ", index, ": ", result.log));
      // Equal binaries become one, so that their devices share machine code.
      const bool repeats = result.program && index != 0 && loaded.back() &&
                           std::ranges::equal(loaded.back()->binary(), result.program->binary());
      loaded.push_back(repeats ? loaded.back() : result.program);
    }
    if (first_fault) fail(first_fault->code(), first_fault->what());
    return create<Program>(owner, std::move(devices), std::nullopt, std::move(loaded));
  });
}

cl_program clCreateProgramWithBuiltInKernels(cl_context context, cl_uint count, const cl_device_id* handles,
                                             const char* /*names*/, cl_int* error) {
  return guarded(context, error, [&]() -> cl_program {
    chosen_devices(object<core::Context>(context).devices(), count, handles);
    fail(CL_INVALID_VALUE, "the device has no built-in kernels");
  });
}

cl_int clRetainProgram(cl_program program) { return retain<Program>(program); }

cl_int clReleaseProgram(cl_program program) { return release<Program>(program); }

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                      Notify notify, void* user_data) {
  std::shared_ptr<Program> target;  // The callback may release it.
  return guarded(program, [&] {
    target = object<Program>(program).shared_from_this();
    const core::DeviceList chosen = chosen_devices(target->devices(), count, devices);
    check_callback(notify, user_data);
    target->build(chosen, text_or_empty(options), [&] {
      if (notify != nullptr) notify(program, user_data);
    });
  });
}

cl_int clCompileProgram(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                        cl_uint header_count, const cl_program* headers, const char** header_names, Notify notify,
                        void* user_data) {
  std::shared_ptr<Program> target;  // The callback may release it.
  return guarded(program, [&] {
    target = object<Program>(program).shared_from_this();
    const core::DeviceList chosen = chosen_devices(target->devices(), count, devices);
    check_callback(notify, user_data);
    target->compile(chosen, text_or_empty(options), embedded_headers(header_count, headers, header_names), [&] {
      if (notify != nullptr) notify(program, user_data);
    });
  });
}

cl_program clLinkProgram(cl_context context, cl_uint count, const cl_device_id* devices, const char* options,
                         cl_uint input_count, const cl_program* inputs, Notify notify, void* user_data, cl_int* error) {
  // A link that began and failed still gives a program, which holds the log.
  cl_program linked = nullptr;
  const cl_int code = guarded(context, [&] {
    auto& owner = object<core::Context>(context);
    core::DeviceList chosen = chosen_devices(owner.devices(), count, devices);
    check_callback(notify, user_data);
    const auto targets = link_targets(owner, chosen, required_list(inputs, input_count, "input_programs"));
    const auto program = std::make_shared<Program>(owner, std::move(chosen), std::nullopt, std::vector<Binary>());
    program->link(targets, text_or_empty(options), [&] {
      linked = program->retain();
      if (notify != nullptr) notify(linked, user_data);
    });
  });
  store(error, code);
  return linked;
}

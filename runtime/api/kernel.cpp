// Making kernels and setting their arguments.
#include "runtime/core/kernel.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <utility>
#include <vector>

#include "compiler/opencl_version.h"
#include "runtime/api/entry.h"
#include "runtime/api/kernel_settings.h"
#include "runtime/core/device_queue.h"
#include "runtime/core/image.h"
#include "runtime/core/sampler.h"

using namespace weft;
using namespace weft::api;
using compiler::ArgumentKind;
using compiler::ImageAccess;
using core::Kernel;
using core::Memory;

namespace {

// One call of clSetKernelArg.
class Assignment {
 public:
  Assignment(Kernel& kernel, cl_uint index, size_t size, const void* value)
      : kernel_(kernel), index_(index), argument_(argument_at(kernel, index)), size_(size), value_(value) {}

  void apply() const {
    switch (argument_.kind) {
      case ArgumentKind::value:
        check_size();
        check(value_ != nullptr, CL_INVALID_ARG_VALUE, "arg_value is null");
        return kernel_.set_bytes(index_, value_);
      case ArgumentKind::global_pointer:
      case ArgumentKind::constant_pointer:
        return set_buffer();
      case ArgumentKind::local_pointer:
        check(value_ == nullptr, CL_INVALID_ARG_VALUE, "arg_value must be null for local memory");
        check(size_ != 0 || compiler::opencl_minor_version() >= 1, CL_INVALID_ARG_SIZE,
              "the size of local memory is 0, which needs OpenCL 3.1");
        return kernel_.set_local(index_, size_);
      case ArgumentKind::image:
        return set_image();
      case ArgumentKind::sampler:
        return set_sampler();
      case ArgumentKind::pipe:
        return set_pipe();
      case ArgumentKind::queue:
        return set_queue();
    }
  }

 private:
  template <class... Parts>
  void check(bool holds, cl_int code, const Parts&... parts) const {
    if (holds) return;
    fail(code, join("argument ", index_, " (", argument_.type_name, " ", argument_.name, ") of kernel ",
                    kernel_.info().name, ": ", parts...));
  }

  void check_size() const {
    check(size_ == argument_.size, CL_INVALID_ARG_SIZE, "arg_size is ", size_, ", and must be ", argument_.size);
  }

  template <class Handle>
  Handle handle() const {
    check_size();
    Handle given = nullptr;
    if (value_ != nullptr) std::memcpy(static_cast<void*>(&given), value_, sizeof(Handle));
    return given;
  }

  template <class Object, class Handle>
  Object& checked(Handle given, cl_int code = Object::kInvalid) const {
    check(kind_of(given) == Object::kKind, code, "the value is not a valid ", Object::kNoun);
    auto& found = object<Object>(given);
    check(&found.context() == &kernel_.context(), code, "the value belongs to another context");
    return found;
  }

  void set_buffer() const {
    auto* given = handle<cl_mem>();
    if (given == nullptr) return kernel_.set_bytes(index_, static_cast<const void*>(&given));
    auto& buffer = checked<Memory>(given);
    check(buffer.is_buffer(), CL_INVALID_MEM_OBJECT, "the value is not a buffer");
    kernel_.set_memory(index_, buffer);
  }

  void set_image() const {
    check(value_ != nullptr, CL_INVALID_ARG_VALUE, "arg_value is null");
    auto& image = checked<Memory>(handle<cl_mem>());
    check(image.is_image(), CL_INVALID_MEM_OBJECT, "the value is not an image");
    const std::string_view type = static_cast<const core::Image&>(image).kernel_type();
    check(type == argument_.base_type, CL_INVALID_ARG_VALUE, "the value is an ", type);
    check(argument_.access == ImageAccess::write_only || !image.has(CL_MEM_WRITE_ONLY), CL_INVALID_ARG_VALUE,
          "the kernel reads it, and the image is CL_MEM_WRITE_ONLY");
    check(argument_.access == ImageAccess::read_only || !image.has(CL_MEM_READ_ONLY), CL_INVALID_ARG_VALUE,
          "the kernel writes it, and the image is CL_MEM_READ_ONLY");
    kernel_.set_memory(index_, image);
  }

  void set_sampler() const {
    check(value_ != nullptr, CL_INVALID_SAMPLER, "arg_value is null");
    const uint64_t bits = checked<core::Sampler>(handle<cl_sampler>()).bits();
    kernel_.set_bytes(index_, &bits);
  }

  void set_pipe() const {
    auto& pipe = checked<Memory>(handle<cl_mem>());
    check(pipe.is_pipe(), CL_INVALID_MEM_OBJECT, "the value is not a pipe");
    kernel_.set_memory(index_, pipe);
  }

  void set_queue() const {
    checked<core::DeviceQueue>(handle<cl_command_queue>(), CL_INVALID_DEVICE_QUEUE);
    kernel_.set_bytes(index_, value_);
  }

  Kernel& kernel_;
  const cl_uint index_;
  const compiler::ArgumentInfo& argument_;
  const size_t size_;
  const void* const value_;
};

}  // namespace

const compiler::ArgumentInfo& api::argument_at(const Kernel& kernel, cl_uint index) {
  const compiler::KernelInfo& info = kernel.info();
  require(index < info.arguments.size(), CL_INVALID_ARG_INDEX, "arg_index is ", index, ", but kernel ", info.name,
          " has ", info.arguments.size(), " arguments");
  return info.arguments[index];
}

void api::set_argument(Kernel& kernel, cl_uint index, size_t size, const void* value) {
  Assignment(kernel, index, size, value).apply();
}

cl_kernel clCreateKernel(cl_program program, const char* name, cl_int* error) {
  return guarded(program, error, [&] {
    auto& owner = object<core::Program>(program);
    const std::shared_ptr<const core::Executables> executables = owner.attach_kernel();
    require(name != nullptr, CL_INVALID_VALUE, "kernel_name is null");
    const std::span<const compiler::KernelInfo> kernels = executables->front().executable->kernels();
    const auto found = std::ranges::find(kernels, std::string_view(name), &compiler::KernelInfo::name);
    require(found != kernels.end(), CL_INVALID_KERNEL_NAME, "the program has no kernel named '", name, "'");
    std::vector<size_t> indices = core::indices_of_kernel(*executables, found - kernels.begin());
    require(!indices.empty(), CL_INVALID_KERNEL_DEFINITION, "kernel ", name, " differs between the devices' builds");
    return create<Kernel>(owner, executables, std::move(indices));
  });
}

cl_int clCreateKernelsInProgram(cl_program program, cl_uint room, cl_kernel* handles, cl_uint* count) {
  return guarded(program, [&] {
    auto& owner = object<core::Program>(program);
    const std::shared_ptr<const core::Executables> executables = owner.attach_kernel();
    std::vector<std::vector<size_t>> common;
    for (size_t index = 0; index < executables->front().executable->kernels().size(); ++index) {
      std::vector<size_t> indices = core::indices_of_kernel(*executables, index);
      if (!indices.empty()) common.push_back(std::move(indices));
    }
    const size_t total = common.size();
    if (handles != nullptr) {
      require(total <= room, CL_INVALID_VALUE, "the program has ", total, " kernels, but num_kernels is ", room);
      std::vector<std::shared_ptr<Kernel>> kernels(total);
      for (size_t index = 0; index < total; ++index)
        kernels[index] = std::make_shared<Kernel>(owner, executables, common[index]);
      for (size_t index = 0; index < total; ++index) handles[index] = kernels[index]->retain();
    }
    store(count, static_cast<cl_uint>(total));
  });
}

cl_kernel clCloneKernel(cl_kernel kernel, cl_int* error) {
  return guarded(kernel, error, [&] { return object<Kernel>(kernel).clone()->retain(); });
}

cl_int clRetainKernel(cl_kernel kernel) { return retain<Kernel>(kernel); }

cl_int clReleaseKernel(cl_kernel kernel) { return release<Kernel>(kernel); }

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  return guarded(kernel, [&] { set_argument(object<Kernel>(kernel), index, size, value); });
}

// Shared allocations that free themselves, and extension functions, for tests.
#pragma once

#include <CL/cl_ext.h>

#include <functional>
#include <memory>
#include <stdexcept>
#include <string>

#include "tests/harness/session.h"

namespace weft::test {

template <class Function>
Function extension_function(const std::string& name) {
  void* address = clGetExtensionFunctionAddressForPlatform(platform(), name.c_str());
  if (address == nullptr) throw std::runtime_error("the platform lacks " + name);
  return reinterpret_cast<Function>(address);
}

#define WEFT_EXTENSION(name) weft::test::extension_function<name##_fn>(#name)

inline constexpr cl_svm_mem_flags kCoarse = CL_MEM_READ_WRITE;
inline constexpr cl_svm_mem_flags kFine = CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS;

template <class T>
using Shared = std::unique_ptr<T[], std::function<void(T*)>>;  // NOLINT(modernize-avoid-c-arrays)

// Zeros. Weft's coarse-grained memory needs no mapping.
template <class T>
Shared<T> svm(cl_context context, size_t count, cl_svm_mem_flags flags = kFine) {
  auto* data = static_cast<T*>(clSVMAlloc(context, flags, count * sizeof(T), 0));
  if (data == nullptr) throw std::runtime_error("clSVMAlloc failed");
  std::uninitialized_value_construct_n(data, count);
  return {data, [context](T* pointer) { clSVMFree(context, pointer); }};
}

// Sets the arguments from the first on.
template <class... Pointees>
void set_pointers(cl_kernel kernel, Pointees*... pointers) {
  cl_uint index = 0;
  (check(clSetKernelArgSVMPointer(kernel, index++, pointers)), ...);
}

}  // namespace weft::test

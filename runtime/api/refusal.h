// Entry points of the optional features and extensions that the device lacks. One template fits any dispatch slot.
#pragma once

#include <CL/cl.h>

#include <string_view>
#include <tuple>
#include <type_traits>

#include "runtime/api/entry.h"
#include "runtime/core/kernel.h"
#include "runtime/core/queue.h"

namespace weft::api {

struct MissingFeature {
  const char* name;
  cl_int code = CL_INVALID_OPERATION;
};

// A bad first handle has its own code.
inline void check_subject(cl_device_id handle) { object<core::Device>(handle); }
inline void check_subject(cl_context handle) { object<core::Context>(handle); }
inline void check_subject(cl_command_queue handle) { object<core::Queue>(handle); }
inline void check_subject(cl_mem handle) { object<core::Memory>(handle); }
inline void check_subject(cl_program handle) { object<core::Program>(handle); }
inline void check_subject(cl_kernel handle) { object<core::Kernel>(handle); }

template <const MissingFeature& kFeature>
class Refusal {
  template <class Result, class Subject, class... Others>
  using Function = Result (*)(Subject, Others...);

  template <class Result, class Subject, class... Others>
  static Result refuse([[maybe_unused]] Subject subject, [[maybe_unused]] Others... others) {
    constexpr bool kHasHandle = requires { check_subject(subject); };
    const core::Header* header = nullptr;
    if constexpr (kHasHandle) header = subject;
    const auto body = [&] {
      if constexpr (kHasHandle) check_subject(subject);
      fail(kFeature.code, "the device does not support this");
    };
    [[maybe_unused]] const cl_int code = guarded(header, body, kFeature.name);
    if constexpr (std::is_pointer_v<Result>) {
      const auto last = std::get<sizeof...(Others) - 1>(std::tuple(others...));
      if constexpr (std::is_same_v<decltype(last), cl_int* const>) store(last, code);
      return nullptr;
    } else {
      return static_cast<Result>(code);
    }
  }

 public:
  template <class Result, class Subject, class... Others>
  constexpr operator Function<Result, Subject, Others...>() const {
    return refuse<Result, Subject, Others...>;
  }

  // The headers give no type to the slots that only Windows uses.
  operator void*() const { return reinterpret_cast<void*>(refuse<cl_int, void*>); }
};

}  // namespace weft::api

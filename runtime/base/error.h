// The one exception of the runtime: an OpenCL error code and a sentence that names the cause.
#pragma once

#include <CL/cl.h>

#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

namespace weft {

class Error : public std::runtime_error {
 public:
  Error(cl_int code, const std::string& message) : std::runtime_error(message), code_(code) {}

  cl_int code() const { return code_; }

 private:
  cl_int code_;
};

// Strings and integers, one after the other.
template <class... Parts>
std::string join(const Parts&... parts) {
  std::string text;
  const auto append = [&]<class Part>(const Part& part) {
    if constexpr (std::is_integral_v<Part>) {
      text += std::to_string(part);
    } else {
      text += std::string_view(part);
    }
  };
  (append(parts), ...);
  return text;
}

template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail_with(cl_int code, const Parts&... parts) {
  throw Error(code, join(parts...));
}

// Arrays decay here, so that messages of different lengths share their code.
template <class... Parts>
[[noreturn, gnu::always_inline]] inline void fail(cl_int code, const Parts&... parts) {
  fail_with<std::decay_t<const Parts>...>(code, parts...);
}

// The message is only put together on failure.
template <class... Parts>
[[gnu::always_inline]] inline void require(bool holds, cl_int code, const Parts&... parts) {
  if (!holds) fail(code, parts...);
}

}  // namespace weft

// Where errors and remarks go.
#pragma once

#include <CL/cl.h>

#include <exception>
#include <string>
#include <string_view>

namespace weft {

// A context, as the layers below it know it.
class ErrorListener {
 public:
  virtual void notify(const std::string& message) const = 0;

 protected:
  ~ErrorListener() = default;
};

// Writes "weft: <text>" to stderr.
void log_line(std::string_view text);

// Tells the context's callback, if there is a context, and stderr, if WEFT_LOG asks. Returns the error's code.
cl_int report(const ErrorListener* context, std::string_view where, const std::exception& error) noexcept;

}  // namespace weft

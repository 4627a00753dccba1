// Where errors and remarks go.
#pragma once

#include <CL/cl.h>

#include <exception>
#include <string_view>

namespace weft::core {

class Context;

// Writes "weft: <text>" to stderr.
void log_line(std::string_view text);

// Tells the context's callback, if there is a context, and stderr, if WEFT_LOG asks. Returns the error's code.
cl_int report(const Context* context, std::string_view where, const std::exception& error) noexcept;

}  // namespace weft::core

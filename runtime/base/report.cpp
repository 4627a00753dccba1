#include "runtime/base/report.h"

#include <cstdio>
#include <new>
#include <string>

#include "runtime/base/error.h"
#include "runtime/base/settings.h"
#include "runtime/base/text.h"

namespace weft {
namespace {

cl_int code_of(const std::exception& error) {
  if (const auto* own = dynamic_cast<const Error*>(&error)) return own->code();
  return dynamic_cast<const std::bad_alloc*>(&error) != nullptr ? CL_OUT_OF_HOST_MEMORY : CL_OUT_OF_RESOURCES;
}

}  // namespace

void log_line(std::string_view text) {
  const std::string line = join("weft: ", text, text.ends_with('\n') ? "" : "\n");
  std::fwrite(line.data(), 1, line.size(), stderr);
}

cl_int report(const ErrorListener* context, std::string_view where, const std::exception& error) noexcept {
  const cl_int code = code_of(error);
  try {
    const std::string message =
        join(where, ": ", code == CL_OUT_OF_HOST_MEMORY ? "out of memory" : demangled(error.what()));
    if (settings().log_errors) log_line(join(message, " (error ", code, ")"));
    if (context != nullptr) context->notify(message);
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the code still reaches the caller.
  }
  return code;
}

}  // namespace weft

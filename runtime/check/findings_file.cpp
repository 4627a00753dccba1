#include "runtime/check/findings_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "runtime/base/error.h"
#include "runtime/base/report.h"
#include "runtime/base/settings.h"
#include "runtime/base/text.h"

namespace weft::check {
namespace {

// 0, or why not. A local file system keeps one write to the end whole, and the lock does that for a network's. It
// belongs to the process, so a child that is forked meanwhile does not hold it.
int append(int descriptor, std::string_view text) {
  struct flock whole{};
  whole.l_type = F_WRLCK;
  while (!text.empty() && fcntl(descriptor, F_SETLKW, &whole) != 0 && errno == EINTR) continue;
  while (!text.empty()) {
    const ssize_t written = write(descriptor, text.data(), text.size());
    if (written < 0 && errno != EINTR) return errno;
    if (written > 0) text.remove_prefix(written);
  }
  return 0;
}

void append(std::string_view text) {
  const std::string& path = settings().check_file;
  if (path.empty()) return;
  // Without O_NONBLOCK, a pipe would wait for a reader.
  const int descriptor = open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0666);
  const int error = descriptor < 0 ? errno : append(descriptor, text);
  if (descriptor >= 0) close(descriptor);
  if (error != 0) log_line(join("WEFT_CHECK_FILE: cannot write ", path, ": ", std::generic_category().message(error)));
}

}  // namespace

void create_findings_file() { append(""); }

void add_to_findings_file(const Report& report) {
  append(join(R"({"check":)", json_string(report.check), R"(,"problem":)", json_string(report.problem), R"(,"kernel":)",
              json_string(demangled(report.kernel)), R"(,"file":)", json_string(report.place.file), R"(,"line":)",
              report.place.line, R"(,"column":)", report.place.column, R"(,"program":)",
              json_string(program_invocation_name), R"(,"pid":)", getpid(), R"(,"text":)", json_string(report.text),
              "}\n"));
}

}  // namespace weft::check

#include "tools/weftc/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <stdexcept>
#include <system_error>

#include "compiler/frontend/limits.h"
#include "runtime/base/error.h"
#include "tools/weftc/command_line.h"

namespace weft::weftc {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(std::string_view verb, const std::string& path, int error) {
  throw std::system_error(error, std::generic_category(), join("cannot ", verb, " '", path, "'"));
}

// Returns errno, or 0.
int write_all(int descriptor, std::string_view bytes) {
  if (descriptor < 0) return errno;
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written < 0) return errno;
    bytes.remove_prefix(written);
  }
  return 0;
}

int replace_file(const fs::path& path, std::string_view bytes) {
  std::string temporary = path.parent_path() / ".weftc-XXXXXX";
  const int descriptor = mkstemp(temporary.data());
  if (descriptor < 0) return errno;
  const mode_t mask = umask(0);
  umask(mask);
  fchmod(descriptor, 0666 & ~mask);
  int error = write_all(descriptor, bytes);
  if (close(descriptor) != 0 || (error == 0 && std::rename(temporary.c_str(), path.c_str()) != 0)) error = errno;
  if (error != 0) unlink(temporary.c_str());
  return error;
}

}  // namespace

std::string read_input(const std::string& path) {
  const int descriptor = path == kStandardStream ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY);
  if (descriptor < 0) fail("read", path, errno);
  std::string bytes;
  std::array<char, 1 << 16> block{};
  while (const ssize_t count = read(descriptor, block.data(), block.size())) {
    if (count < 0) fail("read", path, errno);
    bytes.append(block.data(), count);
    if (bytes.size() > compiler::kMaxSourceBytes)
      throw std::runtime_error(join("'", path, "' is longer than the limit of ", compiler::kMaxSourceBytes, " bytes"));
  }
  close(descriptor);
  return bytes;
}

void write_output(const std::string& path, std::string_view bytes) {
  std::error_code ignored;
  int error = 0;
  if (path == kStandardStream || path == "/dev/stdout") {
    error = write_all(STDOUT_FILENO, bytes);
  } else if (fs::is_other(path, ignored)) {
    error = write_all(open(path.c_str(), O_WRONLY), bytes);
  } else {
    // A symbolic link stays one.
    error = replace_file(fs::exists(path, ignored) ? fs::canonical(path) : fs::path(path), bytes);
  }
  if (error != 0) fail("write", path, error);
}

}  // namespace weft::weftc

// Linux signals a parent when a child ends, unless the child was cloned not to and has never called exec. So such a
// clone, the keeper, stands between the host and the program. Both share the host's memory until they end or exec,
// while the calling thread waits, so neither copies a large host's page tables.
#include "compiler/spirv/child_process.h"

#include <dirent.h>
#include <fcntl.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Errno.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/raw_ostream.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <vector>

namespace weft::compiler::spirv {
namespace {

// Exit codes. The last two are those of `timeout` and of a shell.
enum Outcome : uint8_t { kSucceeded, kFailed, kTimedOut = 124, kNotStarted = 127 };

constexpr int kStreams = 3;
constexpr size_t kStackBytes = size_t{128} << 10;

// A program from a cluster's module finds its libraries through the environment. The system's own need none, and might
// not start with the host's libraries. What the host preloads is meant for the host.
std::vector<const char*> environment_for(llvm::StringRef program) {
  // LLVM's programs otherwise take seconds to describe a crash.
  std::vector<const char*> variables = {"LLVM_DISABLE_SYMBOLIZATION=1"};
  const bool inherits = !program.starts_with("/usr/bin/") && !program.starts_with("/bin/");
  for (char** variable = environ; inherits && variable != nullptr && *variable != nullptr; ++variable)
    if (!llvm::StringRef(*variable).starts_with("LD_PRELOAD=")) variables.push_back(*variable);
  variables.push_back(nullptr);
  return variables;
}

struct Job {
  std::vector<const char*> command;
  std::vector<const char*> environment = environment_for(command.front());
  ChildLimits limits;
  std::array<int, kStreams> streams{-1, -1, -1};
  std::vector<char> stacks = std::vector<char>(2 * kStackBytes);
};

void lower_limit(decltype(RLIMIT_AS) resource, rlim_t value) {
  rlimit limit{};
  getrlimit(resource, &limit);
  limit.rlim_cur = limit.rlim_max = std::min(limit.rlim_max, value);
  setrlimit(resource, &limit);
}

// Waits, and gives the clone's exit code or an Outcome.
int run_clone(int (*body)(void*), char* stack_top, int exit_signal, Job& job) {
  pid_t child = clone(body, stack_top, CLONE_VM | CLONE_VFORK | exit_signal, &job);
  // qemu-user has no child that ends in silence.
  if (child < 0 && errno == EINVAL) child = clone(body, stack_top, CLONE_VM | CLONE_VFORK | SIGCHLD, &job);
  int status = 0;
  if (child < 0 || llvm::sys::RetryAfterSignal(-1, waitpid, child, &status, __WALL) < 0) return kNotStarted;
  if (WIFEXITED(status)) return WEXITSTATUS(status);
  return WTERMSIG(status) == SIGALRM ? kTimedOut : kFailed;
}

// Other signals stay blocked, so that a Ctrl-C which the host handles does not end the program.
int become_program(void* argument) {
  const Job& job = *static_cast<Job*>(argument);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  lower_limit(RLIMIT_AS, job.limits.memory_bytes);
  lower_limit(RLIMIT_FSIZE, job.limits.output_bytes);
  // Unlike 0, this also stops a core that would be piped to a crash reporter.
  lower_limit(RLIMIT_CORE, 1);
  sigset_t timer;
  sigemptyset(&timer);
  sigaddset(&timer, SIGALRM);
  signal(SIGALRM, SIG_DFL);
  sigprocmask(SIG_UNBLOCK, &timer, nullptr);
  alarm(job.limits.seconds);
  execve(job.command.front(), const_cast<char**>(job.command.data()), const_cast<char**>(job.environment.data()));
  return kNotStarted;
}

// As closefrom does since glibc 2.34. It takes no memory from the heap, which is the host's.
void close_other_files() {
  const int folder = open("/proc/self/fd", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  alignas(dirent64) std::array<char, 1024> entries{};
  for (ssize_t bytes = 0; (bytes = syscall(SYS_getdents64, folder, entries.data(), entries.size())) > 0;) {
    for (ssize_t at = 0; at < bytes;) {
      const auto* entry = reinterpret_cast<const dirent64*>(&entries[at]);
      int file = 0;
      if (llvm::to_integer(entry->d_name, file) && file >= kStreams && file != folder) close(file);
      at += entry->d_reclen;
    }
  }
}

int keep_program(void* argument) {
  Job& job = *static_cast<Job*>(argument);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  signal(SIGCHLD, SIG_DFL);
  for (int stream = 0; stream < kStreams; ++stream) dup2(job.streams[stream], stream);
  close_other_files();
  return run_clone(become_program, job.stacks.data() + kStackBytes, SIGCHLD, job);
}

// Not under the number of a standard stream that the host has closed.
int make_stream() {
  const int first = memfd_create("weft", MFD_CLOEXEC);
  if (first < 0 || first >= kStreams) return first;
  const int moved = fcntl(first, F_DUPFD_CLOEXEC, kStreams);
  close(first);
  return moved;
}

bool fill(int stream, llvm::StringRef bytes) {
  llvm::raw_fd_ostream file(stream, /*shouldClose=*/false);
  file << bytes;
  file.seek(0);
  const bool is_whole = !file.has_error();
  file.clear_error();
  return is_whole;
}

std::string contents_of(int stream) {
  const auto file = llvm::MemoryBuffer::getOpenFile(stream, "", -1, /*RequiresNullTerminator=*/false);
  return file ? (*file)->getBuffer().str() : "";
}

int run_keeper(Job& job) {
  // The host's handlers must not run in a clone.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const int outcome = run_clone(keep_program, job.stacks.data() + job.stacks.size(), 0, job);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return outcome;
}

}  // namespace

llvm::Expected<ChildResult> run_child(llvm::ArrayRef<const char*> command, llvm::StringRef input,
                                      const ChildLimits& limits) {
  Job job{.command = command, .limits = limits};
  job.command.push_back(nullptr);
  std::ranges::generate(job.streams, make_stream);
  const llvm::scope_exit close_streams([&] { std::ranges::for_each(job.streams, close); });

  const bool is_ready = std::ranges::min(job.streams) >= 0 && fill(job.streams[STDIN_FILENO], input);
  const int outcome = is_ready ? run_keeper(job) : kNotStarted;
  if (outcome == kNotStarted) return llvm::createStringError(llvm::Twine("cannot run ") + command.front());
  if (outcome == kTimedOut)
    return llvm::createStringError(llvm::Twine(command.front()) + " took more than " + llvm::Twine(limits.seconds) +
                                   " seconds");
  return ChildResult{.succeeded = outcome == kSucceeded,
                     .output = contents_of(job.streams[STDOUT_FILENO]),
                     .messages = contents_of(job.streams[STDERR_FILENO])};
}

}  // namespace weft::compiler::spirv

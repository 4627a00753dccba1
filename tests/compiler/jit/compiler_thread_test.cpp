#include "compiler/jit/compiler_thread.h"

#include <sys/wait.h>
#include <unistd.h>

#include <cfenv>
#include <future>
#include <thread>

#include "tests/compiler/compiler_test.h"

namespace weft::compiler {
namespace {

using CompilerThread = CompilerTest;

TEST_F(CompilerThread, AFatalErrorFailsOnlyItsJob) {
  llvm::Error error = run_on_compiler_thread([]() -> llvm::Error { llvm::reportFatalInternalError("cannot select"); });
  EXPECT_THAT(llvm::toString(std::move(error)), HasSubstr("cannot select"));
  error = run_on_compiler_thread([]() -> llvm::Error { llvm::report_bad_alloc_error(""); });
  EXPECT_THAT(llvm::toString(std::move(error)), HasSubstr("out of memory"));
  EXPECT_THAT(run(kernel_with("*v = 1;")), ElementsAre(1));
}

TEST_F(CompilerThread, HasTheDefaultRoundingMode) {
  int mode = FE_UPWARD;
  std::fesetround(FE_UPWARD);
  llvm::cantFail(run_on_compiler_thread([&] {
    mode = std::fegetround();
    return llvm::Error::success();
  }));
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(mode, FE_TONEAREST);
}

TEST_F(CompilerThread, ManyThreadsCompileAtOnce) {
  std::vector<std::future<Integers>> results(12);
  for (size_t i = 0; i < results.size(); ++i)
    results[i] =
        std::async(std::launch::async, [this, i] { return run(kernel_with("*v = " + std::to_string(i) + ";")); });
  for (size_t i = 0; i < results.size(); ++i) EXPECT_THAT(results[i].get(), ElementsAre(i));
}

TEST_F(CompilerThread, AChildForkedAmidCompilesCanCompile) {
  run(kernel_with(""));
  const std::jthread busy([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) run(kernel_with("*v = 1;"));
  });
  for (int i = 0; i < 3; ++i) {
    const pid_t child = fork();
    if (child == 0) _exit(run(kernel_with("*v = 42;"))[0]);
    int status = 0;
    waitpid(child, &status, 0);
    EXPECT_EQ(WEXITSTATUS(status), 42);
  }
}

}  // namespace
}  // namespace weft::compiler

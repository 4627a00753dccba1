// All work in Clang and LLVM runs on threads of our own, which have a large stack, the default floating-point state
// and the C locale, and take no signals. An error that LLVM cannot return from fails the job and not the process.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Support/Error.h>

#include <functional>

namespace weft::compiler {

// `fork` waits for a job that is to finish, so that the child finds no lock taken and can compile too. A job that may
// be abandoned works only in an LLVMContext of its own.
enum class AtFork : uint8_t { finish, abandon };

// Waits for the job. Several run at once.
llvm::Error run_on_compiler_thread(llvm::function_ref<llvm::Error()> job, AtFork at_fork = AtFork::finish);

// For a short job that nobody waits for, and that may as well not run. `fork` waits for it.
void start_on_compiler_thread(std::function<void()> job);

// Runs a short step that takes LLVM's locks on the calling thread, at a time when no thread is in `fork`.
void run_between_forks(llvm::function_ref<void()> step);

// On a compiler thread, fails its job and parks the thread for good, with all that it holds. Elsewhere it returns.
void abandon_compile(const char* reason);
inline constexpr const char* kOutOfMemory = "out of memory";

}  // namespace weft::compiler

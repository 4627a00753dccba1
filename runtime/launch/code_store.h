// The machine code of an executable's kernels, by variant. All kernel objects of one kernel share it.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <span>

#include "compiler/compiler.h"
#include "scheduler/team.h"

namespace weft::launch {

// One variant of one kernel.
struct Code {
  std::shared_ptr<const compiler::KernelCode> kernel;
  scheduler::Pace pace;  // In work-items.
};

class Executable;

class CodeStore {
 public:
  CodeStore(Executable& executable, size_t index) : executable_(executable), index_(index) {}

  const Executable& executable() const { return executable_; }
  const compiler::KernelInfo& info() const;

  // Compiles the variant at its first use; only callers that want the same one wait. The result keeps the executable
  // alive. Throws CL_OUT_OF_RESOURCES with the compiler's message.
  std::shared_ptr<Code> code_for(const compiler::Variant& variant);

 private:
  struct Entry {
    std::mutex compiling;
    Code code;
  };

  Entry& entry_for(const compiler::Variant& variant);

  Executable& executable_;
  const size_t index_;
  std::mutex mutex_;
  std::map<compiler::Variant, Entry> entries_;
};

class Executable : public std::enable_shared_from_this<Executable> {
 public:
  explicit Executable(std::shared_ptr<const compiler::Program> program);

  const compiler::Program& program() const { return *program_; }
  std::span<const compiler::KernelInfo> kernels() const { return program_->kernels(); }
  CodeStore& code_store(size_t index) { return stores_[index]; }

 private:
  const std::shared_ptr<const compiler::Program> program_;
  std::deque<CodeStore> stores_;
};

}  // namespace weft::launch

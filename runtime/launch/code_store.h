// The machine code of an executable's kernels. All kernel objects of one kernel share it.
#pragma once

#include <atomic>
#include <deque>
#include <forward_list>
#include <memory>
#include <mutex>
#include <span>

#include "compiler/compiler.h"
#include "compiler/hidden_kernels.h"
#include "process/forks.h"
#include "runtime/launch/code.h"
#include "runtime/launch/processor.h"
#include "runtime/launch/tuner.h"

namespace weft::launch {

class CodeStore {
 public:
  explicit CodeStore(KernelSource source) : source_(std::move(source)), info_(source_.info()) {}

  const compiler::Program& program() const { return *source_.program; }
  const compiler::KernelInfo& info() const { return info_; }

  // The first time, has the code that earlier processes ran loaded while the application prepares its launch.
  void preload() {
    if (!is_preloaded_.exchange(true)) source_.program->preload(source_.index);
  }

  // The result lives as long as the store. A tiny launch borrows the general tuner if there is one, since code for its
  // own shape would not repay the wait.
  Tuner& tuner_for(const compiler::Variant& shared, uint64_t work_items);

 private:
  struct Entry {
    std::shared_ptr<Tuner> tuner;
    const Entry* older;
  };

  // Takes no lock.
  Tuner* find(const compiler::Variant& shared) const;

  const KernelSource source_;
  const compiler::KernelInfo& info_;
  std::atomic<bool> is_preloaded_ = false;
  process::Renewal renewal_;
  std::mutex mutex_;
  std::forward_list<Entry> entries_;
  std::atomic<const Entry*> newest_ = nullptr;
};

class ProgramScope;

class Executable {
 public:
  explicit Executable(std::shared_ptr<const compiler::Program> program);

  const compiler::Program& program() const { return *program_; }
  std::span<const compiler::KernelInfo> kernels() const { return compiler::visible_kernels(*program_); }
  CodeStore& code_store(size_t index) { return stores_[index]; }
  // Runs the constructors of the program's variables, the first time. Their destructors run when this object ends.
  void construct_variables(std::shared_ptr<Processor> processor);

 private:
  const std::shared_ptr<const compiler::Program> program_;
  std::deque<CodeStore> stores_;
  std::mutex scope_mutex_;
  std::shared_ptr<ProgramScope> scope_;
};

}  // namespace weft::launch

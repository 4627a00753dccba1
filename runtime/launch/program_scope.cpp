#include "runtime/launch/program_scope.h"

#include <exception>
#include <utility>

#include "compiler/hidden_kernels.h"
#include "runtime/base/report.h"

namespace weft::launch {
namespace {

std::unique_ptr<KernelLaunch> prepare(Executable& executable, Processor& processor, std::string_view name) {
  const std::optional<size_t> index = compiler::find_kernel(executable.program(), name);
  if (!index) return nullptr;
  return std::make_unique<KernelLaunch>(processor, executable.code_store(*index), Arguments({}), Range());
}

}  // namespace

ProgramScope::ProgramScope(Executable& executable, std::shared_ptr<Processor> processor)
    : processor_(std::move(processor)), destructors_(prepare(executable, *processor_, compiler::kDestructorKernel)) {
  if (destructors_) destructors_->wait_for_code();
  if (const auto constructors = prepare(executable, *processor_, compiler::kConstructorKernel)) constructors->run();
}

ProgramScope::~ProgramScope() {
  try {
    if (destructors_) destructors_->run();
  } catch (const std::exception& error) {
    report(nullptr, "clReleaseProgram", error);
  }
}

}  // namespace weft::launch

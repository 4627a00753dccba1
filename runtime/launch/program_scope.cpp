#include "runtime/launch/program_scope.h"

#include <exception>
#include <utility>

#include "compiler/hidden_kernels.h"
#include "runtime/core/report.h"

namespace weft::launch {
namespace {

std::unique_ptr<KernelLaunch> prepare(Executable& executable, const core::Device& device, std::string_view name) {
  const std::optional<size_t> index = compiler::find_kernel(executable.program(), name);
  if (!index) return nullptr;
  return std::make_unique<KernelLaunch>(device, executable.code_store(*index), Arguments({}), Range());
}

}  // namespace

ProgramScope::ProgramScope(Executable& executable, std::shared_ptr<const core::Device> device)
    : device_(std::move(device)), destructors_(prepare(executable, *device_, compiler::kDestructorKernel)) {
  if (const auto constructors = prepare(executable, *device_, compiler::kConstructorKernel)) constructors->run_now();
}

ProgramScope::~ProgramScope() {
  try {
    if (destructors_) destructors_->run_now();
  } catch (const std::exception& error) {
    core::report(nullptr, "clReleaseProgram", error);
  }
}

}  // namespace weft::launch

#include "runtime/launch/code_store.h"

#include <utility>

#include "runtime/core/error.h"
#include "runtime/core/report.h"
#include "runtime/core/settings.h"

namespace weft::launch {

const compiler::KernelInfo& CodeStore::info() const { return executable_.kernels()[index_]; }

CodeStore::Entry& CodeStore::entry_for(const compiler::Variant& variant) {
  const std::scoped_lock lock(mutex_);
  return entries_[variant];
}

std::shared_ptr<Code> CodeStore::code_for(const compiler::Variant& variant) {
  Entry& entry = entry_for(variant);
  const std::scoped_lock lock(entry.compiling);
  if (!entry.code.kernel) {
    compiler::KernelResult result = executable_.program().compile_kernel(index_, variant);
    core::require(result.code != nullptr, CL_OUT_OF_RESOURCES, "cannot compile kernel ", info().name, ": ",
                  result.error);
    if (core::settings().log_vectorizer) {
      core::log_line(core::join("kernel ", info().name, ": ", abi::isa_name(variant.isa), ", width ",
                                result.code->layout.width, "\n", result.code->remarks));
    }
    entry.code.kernel = std::move(result.code);
  }
  return {executable_.shared_from_this(), &entry.code};
}

Executable::Executable(std::shared_ptr<const compiler::Program> program) : program_(std::move(program)) {
  for (size_t index = 0; index < kernels().size(); ++index) stores_.emplace_back(*this, index);
}

}  // namespace weft::launch

#include "runtime/launch/code_store.h"

#include <utility>

#include "runtime/launch/program_scope.h"

namespace weft::launch {

std::shared_ptr<Tuner> CodeStore::tuner_for(const compiler::Variant& shared, uint64_t work_items) {
  const std::scoped_lock lock(mutex_);
  if (work_items <= compiler::kMaxWidth && !info().observes_group && !tuners_.contains(shared)) {
    compiler::Variant general = shared;
    general.facts.local_size = {};
    general.choices.lane_axis = compiler::LaneAxis::x;
    if (const auto found = tuners_.find(general); found != tuners_.end()) return found->second;
  }
  std::shared_ptr<Tuner>& tuner = tuners_[shared];
  if (!tuner) {
    tuner = std::make_shared<Tuner>(source_, shared);
    save_at_exit(tuner);
  }
  return tuner;
}

Executable::Executable(std::shared_ptr<const compiler::Program> program) : program_(std::move(program)) {
  for (size_t index = 0; index < program_->kernels().size(); ++index)
    stores_.emplace_back(KernelSource{program_, index});
}

void Executable::construct_variables(std::shared_ptr<Processor> processor) {
  const std::scoped_lock lock(scope_mutex_);
  if (!scope_) scope_ = std::make_shared<ProgramScope>(*this, std::move(processor));
}

}  // namespace weft::launch

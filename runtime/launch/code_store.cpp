#include "runtime/launch/code_store.h"

#include <utility>

#include "runtime/launch/program_scope.h"

namespace weft::launch {

Tuner* CodeStore::find(const compiler::Variant& shared) const {
  const Entry* entry = newest_.load(std::memory_order_acquire);
  while (entry != nullptr && entry->tuner->shared() != shared) entry = entry->older;
  return entry == nullptr ? nullptr : entry->tuner.get();
}

Tuner& CodeStore::tuner_for(const compiler::Variant& shared, uint64_t work_items) {
  // The parent's tuners may be waiting for compiles that will never end here.
  renewal_.if_due([this] {
    std::construct_at(&mutex_);
    std::construct_at(&entries_);
    newest_ = nullptr;
  });
  if (Tuner* own = find(shared)) return *own;
  if (work_items <= compiler::kMaxWidth && !info().observes_group) {
    compiler::Variant general = shared;
    general.facts.local_size = {};
    general.choices.lane_axis = compiler::LaneAxis::x;
    if (Tuner* borrowed = find(general)) return *borrowed;
  }
  const std::scoped_lock lock(mutex_);
  if (Tuner* own = find(shared)) return *own;
  const auto tuner = std::make_shared<Tuner>(source_, shared);
  save_at_exit(tuner);
  entries_.push_front({tuner, newest_});
  newest_ = &entries_.front();
  return *tuner;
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

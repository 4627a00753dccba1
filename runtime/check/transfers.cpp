#include "runtime/check/transfers.h"

#include <utility>
#include <vector>

#include "runtime/base/error.h"
#include "runtime/base/settings.h"
#include "runtime/check/reports.h"
#include "runtime/check/unwritten_memory.h"

namespace weft::check {
namespace {

using watch::Transfer;

uint64_t address_of(const Transfer::Side& side, size_t row = 0, size_t slice = 0) {
  return reinterpret_cast<uintptr_t>(side.start) + row * side.row_pitch + slice * side.slice_pitch;
}

void look_for_freed(const Transfer& transfer, std::vector<Report>& reports) {
  for (const Transfer::Side* side : {&transfer.from, &transfer.to}) {
    const std::optional<KnownAllocation> freed = freed_allocation_at(address_of(*side));
    if (!freed || transfer.size.row_bytes == 0) continue;
    const std::string problem =
        join(transfer.from.start != nullptr ? "a copy" : "a fill", side == &transfer.to ? " writes" : " reads",
             " an SVM allocation, which has been freed");
    const std::string detail = join("from byte ", address_of(*side) - freed->start, " of its ", freed->bytes);
    reports.push_back({problem, join("error: ", problem, "\n  ", detail, "\n"), "bounds", problem});
  }
}

void note_writes(const Transfer& transfer) {
  const auto& [from, to, size] = transfer;
  if (!allocation_at(address_of(to))) return;
  UnwrittenMemory memory;
  for (size_t slice = 0; slice < size.slices; ++slice) {
    for (size_t row = 0; row < size.rows; ++row)
      memory.note_copy(address_of(from, row, slice), address_of(to, row, slice), size.row_bytes);
  }
}

class WatchedTransfers final : public scheduler::Work {
 public:
  WatchedTransfers(const watch::NewCommand& command, std::unique_ptr<scheduler::Work> work)
      : context_(command.context), transfers_(command.footprint.transfers), work_(std::move(work)) {}

  scheduler::Outcome run() noexcept override {
    try {
      std::vector<Report> reports;
      for (const Transfer& transfer : transfers_) look_for_freed(transfer, reports);
      const scheduler::Outcome outcome = work_->run();
      if (settings().checks.uninitialized) std::ranges::for_each(transfers_, note_writes);
      publish(context_, reports);
      return outcome;
    } catch (const std::exception& error) {
      return report(context_.get(), "a command failed", error);
    }
  }

  bool may_block() const override { return work_->may_block(); }
  scheduler::OwnTimes own_times() const override { return work_->own_times(); }

 private:
  const std::shared_ptr<const ErrorListener> context_;
  const std::vector<Transfer> transfers_;
  const std::unique_ptr<scheduler::Work> work_;
};

}  // namespace

std::unique_ptr<scheduler::Work> watch_transfers(const watch::NewCommand& command,
                                                 std::unique_ptr<scheduler::Work> work) {
  if (command.type == CL_COMMAND_NATIVE_KERNEL) expect_unseen_writes_anywhere();
  if (command.type == CL_COMMAND_MAP_BUFFER || command.type == CL_COMMAND_MAP_IMAGE) {
    for (const watch::Touch& touch : command.footprint.touches) {
      if (touch.use == watch::Use::write) expect_unseen_writes(touch.root.lock()->data);
    }
  }
  if (!work || command.footprint.transfers.empty()) return work;
  return std::make_unique<WatchedTransfers>(command, std::move(work));
}

}  // namespace weft::check

// Runs the groups of a launch whose code has checks, and collects what they report.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "runtime/check/findings.h"
#include "runtime/check/objects.h"
#include "runtime/launch/workspace.h"

namespace weft::check {

class LaunchCheck {
 public:
  // All must outlive it. Throws as Objects does.
  LaunchCheck(const compiler::KernelInfo& kernel, const compiler::CheckTable& table, const launch::Arguments& arguments,
              const abi::Launch& launch, unsigned threads);
  ~LaunchCheck();

  // In place of launch::run_groups, on up to `threads` threads at once.
  void run_groups(launch::KernelCall call, uint64_t first_group, uint64_t end_group);
  // Reports what was found, as fail_if_any does.
  void finish(const std::shared_ptr<const void>& program);

 private:
  class Frame;

  std::unique_ptr<Frame> take_frame();

  const compiler::KernelInfo& kernel_;
  const compiler::CheckTable& table_;
  const launch::Arguments& arguments_;
  const abi::Launch& launch_;
  const Objects objects_;
  const Findings words_;
  std::atomic<bool> stopped_ = false;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Frame>> idle_frames_;
  unsigned frame_count_ = 0;
};

}  // namespace weft::check

// Runs the groups of a launch whose code has checks, and collects what they report.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "runtime/check/findings.h"
#include "runtime/check/objects.h"
#include "runtime/watch/observer.h"

namespace weft::check {

class LaunchCheck final : public watch::GroupRunner {
 public:
  // All that `launch` refers to must outlive it. Throws as Objects does.
  explicit LaunchCheck(const watch::NewLaunch& launch);
  ~LaunchCheck() override;

  void run_groups(KernelCall call, abi::Chunks& groups) override;
  // Reports what was found, as publish does.
  void finish() override;

 private:
  class Frame;

  std::unique_ptr<Frame> take_frame();

  const std::shared_ptr<const void> program_;
  const compiler::KernelInfo& kernel_;
  const compiler::CheckTable& table_;
  const Arguments& arguments_;
  const abi::Launch& launch_;
  const Objects objects_;
  const Findings words_;
  std::atomic<bool> stopped_ = false;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Frame>> idle_frames_;
  unsigned frame_count_ = 0;
};

}  // namespace weft::check

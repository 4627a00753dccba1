#include "runtime/core/kernel_command.h"

#include <utility>
#include <vector>

#include "runtime/core/device_queue.h"
#include "runtime/launch/family.h"
#include "runtime/launch/kernel_launch.h"
#include "scheduler/clock.h"

namespace weft::core {
namespace {

// A command whose code may still have been compiling when it was enqueued.
class LaunchAction : public Action {
 protected:
  void expect_code(Queue& queue, const launch::KernelLaunch& launch) {
    if (!launch.had_code_at_once()) queue_ = queue.shared_from_this();
  }

  void wait_for_code(launch::KernelLaunch& launch) {
    if (!queue_) return;
    try {
      launch.wait_for_code();
    } catch (const std::exception&) {
      queue_->note_late_failure();
      throw;
    }
    start_ = scheduler::now_nanoseconds();
  }

  uint64_t start() const { return start_; }

 private:
  std::shared_ptr<Queue> queue_;
  uint64_t start_ = 0;
};

class KernelCommand final : public LaunchAction {
 public:
  KernelCommand(Queue& queue, launch::CodeStore& store, Arguments&& arguments, const launch::Range& range)
      : launch_(queue.device().processor(), store, std::move(arguments), range) {
    // What the kernel does to memory is known only from its code.
    if (settings().checks.races) table_ = launch_.wait_for_code().check_table.get();
    expect_code(queue, launch_);
  }

  void describe(watch::Footprint& footprint) const override {
    if (table_ != nullptr) footprint.add_kernel(launch_.kernel(), *table_, launch_.arguments());
  }

 private:
  void perform() override {
    wait_for_code(launch_);
    launch_.run();
  }
  scheduler::OwnTimes own_times() const override { return {.start = start()}; }

  launch::KernelLaunch launch_;
  const compiler::CheckTable* table_ = nullptr;
};

launch::DeviceQueues queues_of(const Device& device, const Kernel& kernel, const Arguments& arguments) {
  launch::DeviceQueues queues;
  if (const std::shared_ptr<DeviceQueue> queue = kernel.context().default_queues().of(device)) {
    queues.preferred = reinterpret_cast<uintptr_t>(queue->handle());
    queues.all.push_back(queues.preferred);
  }
  for (const compiler::ArgumentInfo& argument : kernel.info().arguments) {
    if (argument.kind == compiler::ArgumentKind::queue) queues.all.push_back(arguments.load(argument.offset));
  }
  return queues;
}

// For a kernel that uses device-side enqueue.
class FamilyCommand final : public LaunchAction {
 public:
  FamilyCommand(Queue& queue, const Kernel& kernel, launch::DeviceQueues queues, Arguments&& arguments,
                const launch::Range& range)
      : family_(queue.device().processor(), *kernel.executable(queue.device()), kernel.code_store(queue.device()),
                std::move(queues), std::move(arguments), range, kernel.context()) {
    expect_code(queue, family_.parent());
  }

 private:
  void perform() override {
    wait_for_code(family_.parent());
    family_.run();
  }
  scheduler::OwnTimes own_times() const override { return {.start = start(), .end = family_.parent_end_nanoseconds()}; }

  launch::Family family_;
};

class RecordedLaunch : public Action {
 public:
  RecordedLaunch(const Device& device, const Kernel& kernel, Arguments&& arguments, const launch::Range& range)
      : launch_(device.processor(), kernel.code_store(device), std::move(arguments), range) {}

 private:
  void get_ready() override { table_ = launch_.wait_for_code().check_table.get(); }
  void describe(watch::Footprint& footprint) const override {
    if (table_ != nullptr) footprint.add_kernel(launch_.kernel(), *table_, launch_.arguments());
  }
  void perform() override { launch_.replay(); }

  launch::KernelLaunch launch_;
  const compiler::CheckTable* table_ = nullptr;
};

// A family runs only once, so each replay has a new one. The recorded launch serves to check and to compile.
class RecordedFamily final : public RecordedLaunch {
 public:
  RecordedFamily(const Device& device, const Kernel& kernel, Arguments&& arguments, const launch::Range& range)
      : RecordedLaunch(device, kernel, Arguments(arguments), range),
        device_(device),
        kernel_(kernel.shared_from_this()),
        arguments_(std::move(arguments)),
        range_(range) {}

 private:
  void perform() override {
    launch::Family(device_.processor(), *kernel_->executable(device_), kernel_->code_store(device_),
                   queues_of(device_, *kernel_, arguments_), Arguments(arguments_), range_, kernel_->context())
        .run();
  }

  const Device& device_;
  const std::shared_ptr<const Kernel> kernel_;
  const Arguments arguments_;
  const launch::Range range_;
};

}  // namespace

std::unique_ptr<Action> make_kernel_command(Queue& queue, const Kernel& kernel, Arguments&& arguments,
                                            const launch::Range& range) {
  launch::CodeStore& store = kernel.code_store(queue.device());
  if (!store.info().uses_device_enqueue)
    return std::make_unique<KernelCommand>(queue, store, std::move(arguments), range);
  launch::DeviceQueues queues = queues_of(queue.device(), kernel, arguments);
  return std::make_unique<FamilyCommand>(queue, kernel, std::move(queues), std::move(arguments), range);
}

std::unique_ptr<Action> record_kernel_command(const Device& device, const Kernel& kernel, Arguments&& arguments,
                                              const launch::Range& range) {
  if (kernel.info(device).uses_device_enqueue)
    return std::make_unique<RecordedFamily>(device, kernel, std::move(arguments), range);
  return std::make_unique<RecordedLaunch>(device, kernel, std::move(arguments), range);
}

}  // namespace weft::core

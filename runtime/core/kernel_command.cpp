#include "runtime/core/kernel_command.h"

#include <utility>
#include <vector>

#include "runtime/core/device_queue.h"
#include "runtime/launch/family.h"
#include "runtime/launch/kernel_launch.h"

namespace weft::core {
namespace {

class KernelCommand final : public Action {
 public:
  KernelCommand(const Device& device, launch::CodeStore& store, Arguments arguments, const launch::Range& range)
      : launch_(device.processor(), store, std::move(arguments), range) {}

  void describe(watch::Footprint& footprint) const override {
    if (const compiler::CheckTable* table = launch_.check_table())
      footprint.add_kernel(launch_.kernel(), *table, launch_.arguments());
  }

 private:
  void perform() override { launch_.run(); }

  launch::KernelLaunch launch_;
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
class FamilyCommand final : public Action {
 public:
  FamilyCommand(const Device& device, const Kernel& kernel, launch::DeviceQueues queues, Arguments arguments,
                const launch::Range& range)
      : family_(device.processor(), *kernel.executable(device), kernel.code_store(device), std::move(queues),
                std::move(arguments), range, kernel.context()) {}

 private:
  void perform() override { family_.run(); }
  uint64_t own_end_nanoseconds() const override { return family_.parent_end_nanoseconds(); }

  launch::Family family_;
};

}  // namespace

std::unique_ptr<Action> make_kernel_command(const Device& device, const Kernel& kernel, Arguments arguments,
                                            const launch::Range& range) {
  launch::CodeStore& store = kernel.code_store(device);
  if (!store.info().uses_device_enqueue)
    return std::make_unique<KernelCommand>(device, store, std::move(arguments), range);
  launch::DeviceQueues queues = queues_of(device, kernel, arguments);
  return std::make_unique<FamilyCommand>(device, kernel, std::move(queues), std::move(arguments), range);
}

}  // namespace weft::core

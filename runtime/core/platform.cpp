#include "runtime/core/platform.h"

#include <algorithm>
#include <utility>

#include "runtime/base/error.h"
#include "runtime/base/host.h"
#include "runtime/base/settings.h"
#include "scheduler/allowance.h"
#include "target/float_mode.h"

namespace weft::core {

Device::Device(Device& parent, scheduler::Units units, std::vector<cl_device_partition_property> partition_type)
    : target_(parent.target_),
      parent_(parent.shared_from_this()),
      units_(std::move(units)),
      partition_type_(std::move(partition_type)) {}

scheduler::Units Device::units() const {
  return parent_ ? units_ : scheduler::compute_units(scheduler::machine(), team().cpus(), team().size());
}

cl_device_type Device::type() { return settings().pose_as_gpu ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU; }

const Device::Share& Device::share() const {
  std::call_once(measured_, [this] {
    const target::FloatMode own_flags;  // std::filesystem::path computes in floats.
    using Waiters = scheduler::Runners::Waiters;
    const auto take = [this](const scheduler::CpuList& cpus, uint64_t threads, Waiters waiters, uint64_t bytes) {
      // A second runner keeps one long command from holding up every other queue on a single CPU.
      share_ = {.processor = std::make_unique<launch::Processor>(target_, cpus, static_cast<unsigned>(threads)),
                .runners = scheduler::Runners::make(cpus, std::max<uint64_t>(threads, 2), waiters),
                .memory_bytes = bytes};
    };
    if (parent_) return take(scheduler::cpus_of(units_), units_.size(), Waiters::sleep, parent_->memory_bytes());
    const scheduler::CpuList& cpus = scheduler::allowed_cpus();
    const scheduler::GroupLimits limits = scheduler::group_limits();
    const uint64_t threads =
        std::clamp<uint64_t>(cpus.size(), 1, std::min<uint64_t>(limits.cpus, settings().max_threads));
    take(cpus, threads, Waiters::help, std::min(host::memory_bytes(), limits.memory_bytes));
  });
  return share_;
}

Platform::Platform() {
  if (const target::Target* best = target::best_for_host(settings().last_target))
    device_ = std::make_shared<Device>(*best);
}

Device& Platform::device_of_type(cl_device_type type) const {
  constexpr cl_device_type kKnownTypes = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU |
                                         CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;
  require((type & kKnownTypes) != 0, CL_INVALID_DEVICE_TYPE, type, " is not a device type");
  require(device_ != nullptr, CL_DEVICE_NOT_FOUND, kNoDeviceReason);
  require((type & (Device::type() | CL_DEVICE_TYPE_DEFAULT)) != 0, CL_DEVICE_NOT_FOUND,
          settings().pose_as_gpu ? "with WEFT_DEVICE_TYPE=gpu, the only device is a GPU"
                                 : "the only device is a CPU; with WEFT_DEVICE_TYPE=gpu it answers as a GPU");
  return *device_;
}

}  // namespace weft::core

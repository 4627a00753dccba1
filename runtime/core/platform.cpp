#include "runtime/core/platform.h"

#include <algorithm>

#include "runtime/core/error.h"
#include "runtime/core/host.h"
#include "runtime/core/settings.h"
#include "runtime/trace/trace_file.h"
#include "scheduler/allowance.h"

namespace weft::core {

cl_device_type Device::type() { return settings().pose_as_gpu ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU; }

const Device::Share& Device::share() const {
  std::call_once(measured_, [this] {
    const scheduler::CpuList cpus = scheduler::allowed_cpus();
    const scheduler::GroupLimits limits = scheduler::group_limits();
    const uint64_t threads =
        std::clamp<uint64_t>(cpus.size(), 1, std::min<uint64_t>(limits.cpus, settings().max_threads));
    // A second runner keeps one long command from holding up every other queue on a single CPU.
    share_ = {.team = new scheduler::Team(cpus, static_cast<unsigned>(threads)),
              .runners = new scheduler::Runners(cpus, std::max<uint64_t>(threads, 2)),
              .memory_bytes = std::min(host::memory_bytes(), limits.memory_bytes)};
  });
  return share_;
}

Platform::Platform() {
  trace::start();
  if (const std::optional<abi::Isa> isa = host::best_isa()) {
    device_ = std::make_shared<Device>(std::min(*isa, settings().max_isa));
  }
}

Platform& Platform::instance() {
  static auto* const kPlatform = new Platform;
  return *kPlatform;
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

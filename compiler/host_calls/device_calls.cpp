#include "compiler/host_calls/device_calls.h"

#include "abi/device_calls.h"
#include "abi/launch.h"

namespace weft::compiler {
namespace {

using abi::DeviceCalls;

template <auto kMethod>
struct Relay;

template <class Result, class... Parameters, Result (DeviceCalls::*kMethod)(Parameters...) noexcept>
struct Relay<kMethod> {
  static Result call(const abi::Launch* launch, Parameters... arguments) {
    return (launch->device_calls->*kMethod)(arguments...);
  }
};

template <auto kMethod>
HostSymbol relay(llvm::StringRef name) {
  return {name, reinterpret_cast<const void*>(&Relay<kMethod>::call)};
}

}  // namespace

std::vector<HostSymbol> device_call_symbols() {
  return {relay<&DeviceCalls::default_queue>("__weft_device_default_queue"),
          relay<&DeviceCalls::enqueue>("__weft_device_enqueue"),
          relay<&DeviceCalls::query>("__weft_device_query"),
          relay<&DeviceCalls::create_user_event>("__weft_device_create_user_event"),
          relay<&DeviceCalls::is_valid_event>("__weft_device_is_valid_event"),
          relay<&DeviceCalls::retain_event>("__weft_device_retain_event"),
          relay<&DeviceCalls::release_event>("__weft_device_release_event"),
          relay<&DeviceCalls::set_event_status>("__weft_device_set_event_status"),
          relay<&DeviceCalls::capture_times>("__weft_device_capture_times")};
}

}  // namespace weft::compiler

// A context: its devices, and the application's ear for errors.
#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "runtime/base/report.h"
#include "runtime/core/addressed_buffers.h"
#include "runtime/core/default_queues.h"
#include "runtime/core/destructor_callbacks.h"
#include "runtime/core/object.h"
#include "runtime/core/pending_commands.h"
#include "runtime/core/platform.h"

namespace weft::core {

using DeviceList = std::vector<std::shared_ptr<Device>>;

inline bool contains(const DeviceList& devices, const Device& device) {
  return std::ranges::any_of(devices, [&](const std::shared_ptr<Device>& member) { return member.get() == &device; });
}

class Context final : public Object<Context, _cl_context, Kind::context>, public ErrorListener {
 public:
  static constexpr cl_int kInvalid = CL_INVALID_CONTEXT;
  static constexpr std::string_view kNoun = "context";

  using Listener = std::function<void(const std::string& message)>;

  Context(DeviceList devices, std::vector<cl_context_properties> properties, Listener listener)
      : devices_(std::move(devices)), properties_(std::move(properties)), listener_(std::move(listener)) {
    error_context = this;
  }

  const DeviceList& devices() const { return devices_; }
  const std::vector<cl_context_properties>& properties() const { return properties_; }
  AddressedBuffers& addressed_buffers() { return addressed_buffers_; }
  const AddressedBuffers& addressed_buffers() const { return addressed_buffers_; }
  DefaultQueues& default_queues() { return default_queues_; }
  DestructorCallbacks& destructor_callbacks() { return destructor_callbacks_; }
  // The launches that may follow pointers into any of its USM allocations.
  const std::shared_ptr<PendingCommands>& indirect_users() const { return indirect_users_; }

  void notify(const std::string& message) const override {
    if (listener_) listener_(message);
  }

 private:
  const DeviceList devices_;
  const std::vector<cl_context_properties> properties_;
  const Listener listener_;
  AddressedBuffers addressed_buffers_;
  DefaultQueues default_queues_;
  const std::shared_ptr<PendingCommands> indirect_users_ = std::make_shared<PendingCommands>();
  DestructorCallbacks destructor_callbacks_;
};

}  // namespace weft::core

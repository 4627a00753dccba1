// What every OpenCL object has: the header that the ICD loader and handle checks read, and its references.
//
// The runtime refers to objects by std::shared_ptr. The application's references are counted apart, and together
// they hold one such pointer.
#pragma once

#include <CL/cl_ext.h>
#include <CL/cl_icd.h>

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <utility>

namespace weft::core {

class Context;

// Debian's headers end at OpenCL 3.0. A loader reads only the slots that it knows.
struct Dispatch {
  cl_icd_dispatch through_3_0;
  clGetKernelSuggestedLocalWorkSizeKHR_fn get_kernel_suggested_local_work_size;
};

// Filled in by api/dispatch.cpp.
extern const Dispatch kDispatch;

enum class Kind : uint8_t {
  destroyed,
  platform,
  device,
  context,
  queue,
  device_queue,
  memory,
  sampler,
  program,
  kernel,
  event,
  command_buffer,
  mutable_command
};

struct Header {
  const Dispatch* dispatch = &kDispatch;
  std::atomic<Kind> kind = Kind::destroyed;
  const Context* error_context = nullptr;  // Hears of bad calls on this object.
};

}  // namespace weft::core

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the OpenCL headers name these.
struct _cl_platform_id : weft::core::Header {};
struct _cl_device_id : weft::core::Header {};
struct _cl_context : weft::core::Header {};
struct _cl_command_queue : weft::core::Header {};
struct _cl_mem : weft::core::Header {};
struct _cl_sampler : weft::core::Header {};
struct _cl_program : weft::core::Header {};
struct _cl_kernel : weft::core::Header {};
struct _cl_event : weft::core::Header {};
struct _cl_command_buffer_khr : weft::core::Header {};
struct _cl_mutable_command_khr : weft::core::Header {};
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace weft::core {

template <class Self, class Handle, Kind kOwnKind>
class Object : public Handle, public std::enable_shared_from_this<Self> {
 public:
  static constexpr Kind kKind = kOwnKind;

  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;

  Handle* handle() { return this; }

  // Adds a reference of the application's.
  Handle* retain() {
    const std::scoped_lock lock(reference_mutex_);
    if (references_++ == 0) held_by_application_ = this->shared_from_this();
    return this;
  }

  // False if the application has no reference. May destroy the object.
  bool release() {
    std::shared_ptr<Self> last;
    const std::scoped_lock lock(reference_mutex_);
    if (references_ == 0) return false;
    if (--references_ == 0) last = std::move(held_by_application_);
    return true;
  }

  cl_uint reference_count() const {
    const std::scoped_lock lock(reference_mutex_);
    return references_;
  }

 protected:
  // NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility): `Self` may derive through ContextObject.
  Object() { this->kind.store(kKind, std::memory_order_relaxed); }
  ~Object() { this->kind.store(Kind::destroyed, std::memory_order_relaxed); }

 private:
  mutable std::mutex reference_mutex_;
  cl_uint references_ = 0;
  std::shared_ptr<Self> held_by_application_;
};

// An object that belongs to a context, and keeps it alive.
template <class Self, class Handle, Kind kOwnKind>
class ContextObject : public Object<Self, Handle, kOwnKind> {
 public:
  Context& context() const { return *context_; }

 private:
  friend Self;

  explicit ContextObject(std::shared_ptr<Context> context) : context_(std::move(context)) {
    this->error_context = context_.get();
  }

  std::shared_ptr<Context> context_;
};

}  // namespace weft::core

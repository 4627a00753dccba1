// What every entry point does: turn handles into objects, and exceptions into error codes and messages.
#pragma once

#include <CL/cl.h>

#include <exception>
#include <memory>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "runtime/base/error.h"
#include "runtime/base/report.h"
#include "runtime/core/context.h"
#include "runtime/core/no_cancellation.h"
#include "runtime/core/object.h"
#include "runtime/watch/span.h"

namespace weft::api {

// Null, a handle of another kind and another vendor's handle are all told apart from a good one.
inline core::Kind kind_of(const core::Header* handle) {
  if (handle == nullptr || handle->dispatch != &core::kDispatch) return core::Kind::destroyed;
  return handle->kind.load(std::memory_order_relaxed);
}

inline const core::Context* error_context(const core::Header* handle) {
  return kind_of(handle) == core::Kind::destroyed ? nullptr : handle->error_context;
}

template <class Object, class Handle>
Object& object(Handle* handle, cl_int code = Object::kInvalid) {
  require(kind_of(handle) == Object::kKind, code, handle == nullptr ? "null" : "the handle", " is not a valid ",
          Object::kNoun);
  return static_cast<Object&>(*handle);
}

// An object that must belong to `context`.
template <class Object, class Handle>
Object& object_in(const core::Context& context, Handle* handle, cl_int code = Object::kInvalid) {
  auto& found = object<Object>(handle, code);
  require(&found.context() == &context, CL_INVALID_CONTEXT, "the ", Object::kNoun, " belongs to another context");
  return found;
}

// Runs the body of an entry point. The context of `subject` hears of a failure.
template <class Body>
cl_int guarded(const core::Header* subject, const Body& body, const char* function = __builtin_FUNCTION()) {
  const core::NoCancellation no_cancellation;
  const watch::Span span(watch::Activity::call, function);
  try {
    body();
    return CL_SUCCESS;
  } catch (const std::exception& error) {
    span.note("error", error.what());
    return report(error_context(subject), function, error);
  }
}

// The same, for an entry point that returns a handle or a pointer.
template <class Body>
auto guarded(const core::Header* subject, cl_int* error_code, const Body& body,
             const char* function = __builtin_FUNCTION()) {
  decltype(body()) result = nullptr;
  const cl_int code = guarded(subject, [&] { result = body(); }, function);
  if (error_code != nullptr) *error_code = code;
  return result;
}

// A new object, with one reference of the application's.
template <class Object, class... Arguments>
auto* create(Arguments&&... arguments) {
  return std::make_shared<Object>(std::forward<Arguments>(arguments)...)->retain();
}

template <class Object, class Handle>
cl_int retain(Handle* handle, const char* function = __builtin_FUNCTION()) {
  return guarded(handle, [&] { object<Object>(handle).retain(); }, function);
}

template <class Object, class Handle>
cl_int release(Handle* handle, const char* function = __builtin_FUNCTION()) {
  const auto body = [&] {
    require(object<Object>(handle).release(), Object::kInvalid, "the ", Object::kNoun, " is already released");
  };
  return guarded(handle, body, function);
}

template <class T>
void store(T* optional_place, const std::type_identity_t<T>& value) {
  if (optional_place != nullptr) *optional_place = value;
}

// A list and its length, which are either both given or both not.
template <class T>
std::span<T> optional_list(T* items, size_t count, std::string_view name, cl_int code = CL_INVALID_VALUE) {
  require((items == nullptr) == (count == 0), code, name, items == nullptr ? " is null" : " is not null",
          ", but its length is ", count);
  return {items, count};
}

template <class T>
std::span<T> required_list(T* items, size_t count, std::string_view name) {
  require(items != nullptr && count != 0, CL_INVALID_VALUE, name, " is null or empty");
  return {items, count};
}

// Calls `visit(name, value)` for each pair of a list that ends in 0, and returns a copy of the list for queries.
template <class Property, class Visit>
std::vector<Property> read_properties(const Property* list, cl_int repeated_code, const Visit& visit) {
  if (list == nullptr) return {};
  const Property* pair = list;
  for (; pair[0] != 0; pair += 2) {
    for (const Property* earlier = list; earlier != pair; earlier += 2) {
      require(earlier[0] != pair[0], repeated_code, "property ", pair[0], " is given twice");
    }
    visit(pair[0], pair[1]);
  }
  return {list, pair + 1};
}

// A device that must be one of `devices`.
inline core::Device& device_among(const core::DeviceList& devices, cl_device_id handle) {
  auto& device = object<core::Device>(handle);
  require(core::contains(devices, device), CL_INVALID_DEVICE, "the device is not one of this object's");
  return device;
}

}  // namespace weft::api

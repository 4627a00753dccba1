// The three last arguments of every clGet*Info, as a typed writer.
#pragma once

#include <CL/cl.h>

#include <cstddef>
#include <cstring>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include "runtime/api/entry.h"

namespace weft::api {

class Answer {
 public:
  Answer(size_t room, void* place, size_t* size) : room_(room), place_(place), size_(size) {}

  // The type is always spelled out, because the specification fixes it.
  template <class T>
  void value(const std::type_identity_t<T>& value) const {
    bytes(&value, sizeof(T));
  }
  void flag(bool holds) const { value<cl_bool>(holds ? CL_TRUE : CL_FALSE); }

  template <class T>
  void list(const std::vector<T>& items) const {
    bytes(items.data(), items.size() * sizeof(T));
  }

  void devices(const core::DeviceList& devices) const {
    std::vector<cl_device_id> handles;
    for (const std::shared_ptr<core::Device>& device : devices) handles.push_back(device->handle());
    list(handles);
  }

  void text(std::string_view text) const {
    if (auto* place = static_cast<char*>(reserve(text.size() + 1))) place[text.copy(place, text.size())] = '\0';
  }

  // Where an answer of `size` bytes goes; null if only the size was asked for.
  void* reserve(size_t size) const {
    require(place_ == nullptr || size <= room_, CL_INVALID_VALUE, "the answer takes ", size,
            " bytes, but param_value_size is ", room_);
    store(size_, size);
    return place_;
  }

  [[noreturn]] static void unknown(cl_uint name) { fail(CL_INVALID_VALUE, "param_name ", name, " is not supported"); }

 private:
  void bytes(const void* data, size_t size) const {
    void* place = reserve(size);
    if (place != nullptr && size != 0) std::memcpy(place, data, size);
  }

  size_t room_;
  void* place_;
  size_t* size_;
};

}  // namespace weft::api

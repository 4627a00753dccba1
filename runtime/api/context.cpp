// Contexts.
#include "runtime/core/context.h"

#include <utility>

#include "runtime/api/answer.h"
#include "runtime/api/entry.h"
#include "runtime/api/start.h"

using namespace weft;
using namespace weft::api;
using core::Context;

namespace {

using Notify = void(CL_CALLBACK*)(const char* message, const void* details, size_t detail_bytes, void* user_data);

std::vector<cl_context_properties> read_context_properties(const cl_context_properties* properties) {
  return read_properties(properties, CL_INVALID_PROPERTY, [](cl_context_properties name, cl_context_properties value) {
    if (name == CL_CONTEXT_PLATFORM) {
      object<core::Platform>(reinterpret_cast<cl_platform_id>(value));
    } else {
      require(name == CL_CONTEXT_INTEROP_USER_SYNC, CL_INVALID_PROPERTY, "context property ", name,
              " is not supported");
      require(value == CL_TRUE || value == CL_FALSE, CL_INVALID_PROPERTY,
              "CL_CONTEXT_INTEROP_USER_SYNC is not a cl_bool");
    }
  });
}

Context::Listener listener_for(Notify notify, void* user_data) {
  require(notify != nullptr || user_data == nullptr, CL_INVALID_VALUE, "user_data is given without pfn_notify");
  if (notify == nullptr) return nullptr;
  return [notify, user_data](const std::string& message) { notify(message.c_str(), nullptr, 0, user_data); };
}

void answer_context(const Context& context, cl_context_info name, const Answer& answer) {
  switch (name) {
    case CL_CONTEXT_REFERENCE_COUNT:
      return answer.value<cl_uint>(context.reference_count());
    case CL_CONTEXT_NUM_DEVICES:
      return answer.value<cl_uint>(context.devices().size());
    case CL_CONTEXT_DEVICES:
      return answer.devices(context.devices());
    case CL_CONTEXT_PROPERTIES:
      return answer.list(context.properties());
    default:
      Answer::unknown(name);
  }
}

}  // namespace

cl_context clCreateContext(const cl_context_properties* properties, cl_uint count, const cl_device_id* handles,
                           Notify notify, void* user_data, cl_int* error) {
  return guarded(nullptr, error, [&] {
    std::vector<cl_context_properties> kept = read_context_properties(properties);
    Context::Listener listener = listener_for(notify, user_data);
    core::DeviceList devices;
    for (cl_device_id handle : required_list(handles, count, "devices")) {
      auto& device = object<core::Device>(handle);
      if (!core::contains(devices, device)) devices.push_back(device.shared_from_this());
    }
    return create<Context>(std::move(devices), std::move(kept), std::move(listener));
  });
}

cl_context clCreateContextFromType(const cl_context_properties* properties, cl_device_type type, Notify notify,
                                   void* user_data, cl_int* error) {
  return guarded(nullptr, error, [&] {
    std::vector<cl_context_properties> kept = read_context_properties(properties);
    Context::Listener listener = listener_for(notify, user_data);
    core::DeviceList devices{the_platform().device_of_type(type).shared_from_this()};
    return create<Context>(std::move(devices), std::move(kept), std::move(listener));
  });
}

cl_int clRetainContext(cl_context context) { return retain<Context>(context); }

cl_int clReleaseContext(cl_context context) { return release<Context>(context); }

cl_int clGetContextInfo(cl_context context, cl_context_info name, size_t room, void* place, size_t* size) {
  return guarded(context, [&] { answer_context(object<Context>(context), name, {room, place, size}); });
}

cl_int clSetContextDestructorCallback(cl_context context, void(CL_CALLBACK* notify)(cl_context, void*),
                                      void* user_data) {
  return guarded(context, [&] {
    auto& target = object<Context>(context);
    require(notify != nullptr, CL_INVALID_VALUE, "pfn_notify is null");
    target.destructor_callbacks().add([=] { notify(context, user_data); });
  });
}

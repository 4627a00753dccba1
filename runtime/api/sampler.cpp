// Samplers.
#include "runtime/core/sampler.h"

#include <utility>

#include "runtime/api/answer.h"
#include "runtime/api/entry.h"
#include "runtime/core/features.h"

using namespace weft;
using namespace weft::api;
using core::Sampler;
using core::SamplerModes;

namespace {

void set_mode(SamplerModes& modes, cl_sampler_properties name, cl_sampler_properties value) {
  switch (name) {
    case CL_SAMPLER_NORMALIZED_COORDS:
      require(value == CL_TRUE || value == CL_FALSE, CL_INVALID_VALUE, "normalized_coords is not a cl_bool");
      modes.normalized_coordinates = value == CL_TRUE;
      return;
    case CL_SAMPLER_ADDRESSING_MODE:
      require(value >= CL_ADDRESS_NONE && value <= CL_ADDRESS_MIRRORED_REPEAT, CL_INVALID_VALUE, value,
              " is not an addressing mode");
      modes.addressing = static_cast<cl_addressing_mode>(value);
      return;
    case CL_SAMPLER_FILTER_MODE:
      require(value == CL_FILTER_NEAREST || value == CL_FILTER_LINEAR, CL_INVALID_VALUE, value,
              " is not a filter mode");
      modes.filter = static_cast<cl_filter_mode>(value);
      return;
    default:
      fail(CL_INVALID_VALUE, name, " is not a sampler property");
  }
}

core::Context& context_with_images(cl_context context) {
  auto& owner = object<core::Context>(context);
  require(core::kHasImages, CL_INVALID_OPERATION, "the device has no images");
  return owner;
}

void answer_sampler(const Sampler& sampler, cl_sampler_info name, const Answer& answer) {
  switch (name) {
    case CL_SAMPLER_REFERENCE_COUNT:
      return answer.value<cl_uint>(sampler.reference_count());
    case CL_SAMPLER_CONTEXT:
      return answer.value<cl_context>(sampler.context().handle());
    case CL_SAMPLER_NORMALIZED_COORDS:
      return answer.flag(sampler.modes().normalized_coordinates);
    case CL_SAMPLER_ADDRESSING_MODE:
      return answer.value<cl_addressing_mode>(sampler.modes().addressing);
    case CL_SAMPLER_FILTER_MODE:
      return answer.value<cl_filter_mode>(sampler.modes().filter);
    case CL_SAMPLER_PROPERTIES:
      return answer.list(sampler.properties());
    default:
      Answer::unknown(name);
  }
}

}  // namespace

cl_sampler clCreateSampler(cl_context context, cl_bool normalized, cl_addressing_mode addressing, cl_filter_mode filter,
                           cl_int* error) {
  return guarded(context, error, [&] {
    core::Context& owner = context_with_images(context);
    SamplerModes modes;
    set_mode(modes, CL_SAMPLER_NORMALIZED_COORDS, normalized);
    set_mode(modes, CL_SAMPLER_ADDRESSING_MODE, addressing);
    set_mode(modes, CL_SAMPLER_FILTER_MODE, filter);
    return create<Sampler>(owner, modes, std::vector<cl_sampler_properties>());
  });
}

cl_sampler clCreateSamplerWithProperties(cl_context context, const cl_sampler_properties* list, cl_int* error) {
  return guarded(context, error, [&] {
    core::Context& owner = context_with_images(context);
    SamplerModes modes;
    auto kept = read_properties(list, CL_INVALID_VALUE, [&](cl_sampler_properties name, cl_sampler_properties value) {
      set_mode(modes, name, value);
    });
    return create<Sampler>(owner, modes, std::move(kept));
  });
}

cl_int clRetainSampler(cl_sampler sampler) { return retain<Sampler>(sampler); }

cl_int clReleaseSampler(cl_sampler sampler) { return release<Sampler>(sampler); }

cl_int clGetSamplerInfo(cl_sampler sampler, cl_sampler_info name, size_t room, void* place, size_t* size) {
  return guarded(sampler, [&] { answer_sampler(object<Sampler>(sampler), name, {room, place, size}); });
}

// A sampler, and the bits that stand for it in a kernel.
#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include "abi/image.h"
#include "runtime/core/context.h"
#include "runtime/core/object.h"

namespace weft::core {

struct SamplerModes {
  bool normalized_coordinates = true;
  cl_addressing_mode addressing = CL_ADDRESS_CLAMP;
  cl_filter_mode filter = CL_FILTER_NEAREST;
};

class Sampler : public ContextObject<Sampler, _cl_sampler, Kind::sampler> {
 public:
  static constexpr cl_int kInvalid = CL_INVALID_SAMPLER;
  static constexpr std::string_view kNoun = "sampler";

  Sampler(Context& context, const SamplerModes& modes, std::vector<cl_sampler_properties> properties)
      : ContextObject(context.shared_from_this()), modes_(modes), properties_(std::move(properties)) {}

  const SamplerModes& modes() const { return modes_; }
  const std::vector<cl_sampler_properties>& properties() const { return properties_; }

  unsigned bits() const {
    // In the order of CL_ADDRESS_*.
    constexpr std::array kAddressing = {abi::kAddressNone, abi::kAddressClampToEdge, abi::kAddressClamp,
                                        abi::kAddressRepeat, abi::kAddressMirroredRepeat};
    unsigned bits = kAddressing[modes_.addressing - CL_ADDRESS_NONE];
    bits |= modes_.filter == CL_FILTER_LINEAR ? abi::kFilterLinear : abi::kFilterNearest;
    if (modes_.normalized_coordinates) bits |= abi::kNormalizedCoordinates;
    return bits;
  }

 private:
  const SamplerModes modes_;
  const std::vector<cl_sampler_properties> properties_;
};

}  // namespace weft::core

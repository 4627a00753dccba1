// Without MPI there is one rank, which has no neighbours and already holds the whole.

#include <stdexcept>

#include "shallow_water/ranks.h"

namespace samples {

Ranks::Ranks() {
  if (started_as_rank()) {
    throw std::runtime_error(
        "this copy was built without MPI; build the samples from their sources where MPI is installed");
  }
}

Ranks::~Ranks() = default;

void Ranks::exchange(std::span<std::byte> /*above*/, std::span<std::byte> /*below*/) const {}

void Ranks::gather(std::span<std::byte> /*whole*/, std::span<const std::byte> /*part*/) const {}

}  // namespace samples

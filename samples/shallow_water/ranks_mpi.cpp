// Ranks by MPI, whose default handler ends the job on any error.

#include <mpi.h>

#include <exception>
#include <numeric>
#include <vector>

#include "shallow_water/ranks.h"

namespace samples {

// Starting MPI is slow and needs a network, so a process on its own does without.
Ranks::Ranks() {
  if (!started_as_rank()) return;
  // The OpenCL platform has threads, but they never call MPI.
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  MPI_Comm_size(MPI_COMM_WORLD, &count_);
}

// A rank that fails must not wait for the others. Its exit makes the launcher end them.
Ranks::~Ranks() {
  if (started_as_rank() && std::uncaught_exceptions() == 0) MPI_Finalize();
}

void Ranks::exchange(std::span<std::byte> above, std::span<std::byte> below) const {
  const auto swap_with = [&](int neighbour, std::span<std::byte> bytes) {
    if (neighbour < 0 || neighbour >= count_) return;
    MPI_Sendrecv_replace(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, neighbour, 0, neighbour, 0,
                         MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  };
  // Ranks pair off, first one way and then the other, so that none waits for a chain of others.
  if (rank_ % 2 == 0) swap_with(rank_ + 1, below);
  swap_with(rank_ - 1, above);
  if (rank_ % 2 == 1) swap_with(rank_ + 1, below);
}

void Ranks::gather(std::span<std::byte> whole, std::span<const std::byte> part) const {
  if (count_ == 1) return;
  const auto size = static_cast<int>(part.size());
  std::vector<int> sizes(count_);
  MPI_Gather(&size, 1, MPI_INT, sizes.data(), 1, MPI_INT, 0, MPI_COMM_WORLD);
  std::vector<int> starts(count_);
  std::exclusive_scan(sizes.begin(), sizes.end(), starts.begin(), 0);
  MPI_Gatherv(rank_ == 0 ? MPI_IN_PLACE : part.data(), size, MPI_BYTE, whole.data(), sizes.data(), starts.data(),
              MPI_BYTE, 0, MPI_COMM_WORLD);
}

}  // namespace samples

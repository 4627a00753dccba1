// The processes that share the pool. ranks_mpi.cpp or ranks_alone.cpp has the code, as MPI is installed or not.
#pragma once

#include <cstddef>
#include <cstdlib>
#include <span>

namespace samples {

// Open MPI, MPICH and Slurm each set one of these.
inline bool started_as_rank() { return std::getenv("PMIX_RANK") != nullptr || std::getenv("PMI_RANK") != nullptr; }

class Ranks {
 public:
  Ranks();
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;
  ~Ranks();  // NOLINT(performance-trivially-destructible): it is not, with MPI.

  int rank() const { return rank_; }
  int count() const { return count_; }

  // Swaps `above` for the `below` of the rank before, and `below` for the `above` of the rank after. Where there is no
  // such rank, the bytes stay.
  void exchange(std::span<std::byte> above, std::span<std::byte> below) const;

  // Each rank has filled its own `part` of `whole`, in order of rank. Copies all parts into the `whole` of rank 0.
  void gather(std::span<std::byte> whole, std::span<const std::byte> part) const;

 private:
  int rank_ = 0;
  int count_ = 1;
};

}  // namespace samples

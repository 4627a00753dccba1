// One rank's rows of the pool, on its OpenCL device.
#pragma once

#include <CL/opencl.hpp>

#include <vector>

#include "shallow_water/pool.h"
#include "shallow_water/ranks.h"

namespace samples {

class Strip {
 public:
  Strip(const cl::CommandQueue& queue, const cl::Program& program, const Ranks& ranks, const Pool& pool);

  void add_drop(const Drop& drop);
  void step();
  // Brings rank 0's `pool` up to date. All ranks must call it.
  void gather(Pool& pool);

 private:
  cl::EnqueueArgs rows(size_t first, size_t count);
  size_t row_bytes() const { return width_ * sizeof(Cell); }

  cl::CommandQueue queue_;
  const Ranks& ranks_;
  cl::KernelFunctor<cl::Buffer, cl::Buffer> sweep_x_;
  cl::KernelFunctor<cl::Buffer, cl::Buffer> sweep_y_;
  cl::KernelFunctor<cl::Buffer, cl_int2, float, float> add_drop_;
  size_t width_;
  size_t first_row_;  // In the whole pool.
  size_t height_;
  // In these, rows 1 to height_ are ours. The two around them are the halo: copies of the neighbours' nearest rows.
  cl::Buffer cells_;
  cl::Buffer swept_;
  std::vector<std::byte> above_;
  std::vector<std::byte> below_;
};

}  // namespace samples

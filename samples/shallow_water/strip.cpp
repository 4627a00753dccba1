#include "shallow_water/strip.h"

#include <span>
#include <stdexcept>
#include <string>

namespace samples {

Strip::Strip(const cl::CommandQueue& queue, const cl::Program& program, const Ranks& ranks, const Pool& pool)
    : queue_(queue),
      ranks_(ranks),
      sweep_x_(program, "sweep_x"),
      sweep_y_(program, "sweep_y"),
      add_drop_(program, "add_drop"),
      width_(pool.width),
      first_row_(pool.height * ranks.rank() / ranks.count()),
      height_(pool.height * (ranks.rank() + 1) / ranks.count() - first_row_),
      cells_(queue.getInfo<CL_QUEUE_CONTEXT>(), CL_MEM_READ_WRITE, (height_ + 2) * row_bytes()),
      swept_(queue.getInfo<CL_QUEUE_CONTEXT>(), CL_MEM_READ_WRITE, (height_ + 2) * row_bytes()),
      above_(row_bytes()),
      below_(row_bytes()) {
  if (height_ < 3) {
    throw std::runtime_error("each rank needs 3 rows, so --height must be at least " +
                             std::to_string(3 * ranks.count()));
  }
  queue_.enqueueWriteBuffer(cells_, CL_TRUE, row_bytes(), height_ * row_bytes(), &pool.at(0, first_row_));
}

cl::EnqueueArgs Strip::rows(size_t first, size_t count) {
  return {queue_, cl::NDRange(0, first), cl::NDRange(width_, count), cl::NullRange};
}

void Strip::add_drop(const Drop& drop) {
  add_drop_(rows(1, height_), cells_, cl_int2{{drop.x, drop.y - static_cast<int>(first_row_) + 1}}, drop.radius,
            drop.height);
}

void Strip::step() {
  sweep_x_(rows(1, height_), cells_, swept_);
  queue_.enqueueReadBuffer(swept_, CL_FALSE, row_bytes(), row_bytes(), above_.data());
  queue_.enqueueReadBuffer(swept_, CL_TRUE, height_ * row_bytes(), row_bytes(), below_.data());

  // The interior needs no halo, so the device sweeps it while the host exchanges the edges.
  sweep_y_(rows(2, height_ - 2), swept_, cells_);
  queue_.flush();
  ranks_.exchange(above_, below_);

  queue_.enqueueWriteBuffer(swept_, CL_FALSE, 0, row_bytes(), above_.data());
  queue_.enqueueWriteBuffer(swept_, CL_TRUE, (height_ + 1) * row_bytes(), row_bytes(), below_.data());
  sweep_y_(rows(1, 1), swept_, cells_);
  sweep_y_(rows(height_, 1), swept_, cells_);
}

void Strip::gather(Pool& pool) {
  const std::span whole = std::as_writable_bytes(std::span(pool.pixels));
  const std::span part = whole.subspan(first_row_ * row_bytes(), height_ * row_bytes());
  queue_.enqueueReadBuffer(cells_, CL_TRUE, row_bytes(), part.size(), part.data());
  ranks_.gather(whole, part);
}

}  // namespace samples

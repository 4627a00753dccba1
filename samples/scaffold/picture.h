// Pictures in memory and in files. A failure is an exception that names the file and the cause.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace samples {

// Rows from the top; each pixel is red, green and blue.
template <typename Channel>
struct Picture {
  static constexpr size_t kChannels = 3;

  Picture(size_t columns, size_t rows) : width(columns), height(rows), channels(columns * rows * kChannels) {}
  size_t bytes() const { return channels.size() * sizeof(Channel); }

  size_t width;
  size_t height;
  std::vector<Channel> channels;
};

// Reads a Radiance .hdr file as linear light.
Picture<float> read_hdr(const std::string& path);

void write_png(const std::string& path, const Picture<uint8_t>& picture);

}  // namespace samples

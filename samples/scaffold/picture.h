// Pictures in memory and in files. A failure is an exception that names the file and the cause.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "scaffold/light.h"

namespace samples {

// What a display shows.
struct Colour {
  uint8_t red, green, blue;
};

// Rows from the top. Kernels read and write these pixels with vload3 and vstore3.
template <typename Pixel>
struct Picture {
  Picture(size_t columns, size_t rows) : width(columns), height(rows), pixels(columns * rows) {}
  size_t bytes() const { return pixels.size() * sizeof(Pixel); }
  Pixel& at(size_t x, size_t y) { return pixels[y * width + x]; }
  const Pixel& at(size_t x, size_t y) const { return pixels[y * width + x]; }

  size_t width;
  size_t height;
  std::vector<Pixel> pixels;
};

// Reads a Radiance .hdr file.
Picture<Light> read_hdr(const std::string& path);

void write_png(const std::string& path, const Picture<Colour>& picture);

// Throws unless the two agree. They may round differently, by one level.
void compare(const Picture<Colour>& from_device, const Picture<Colour>& from_host);

}  // namespace samples

#include "scaffold/picture.h"

#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <memory>
#include <stdexcept>

namespace samples {
namespace {

constexpr int kChannels = 3;
constexpr int64_t kMaxPixels = int64_t{1} << 26;

// A file as stb reads it. Left alone, stb takes the end of a file for endless zeros.
struct Source {
  std::FILE* file;
  bool ran_out = false;

  static int read(void* self, char* data, int size) {
    auto* source = static_cast<Source*>(self);
    const auto count = static_cast<int>(std::fread(data, 1, size, source->file));
    // stb asks either for the rest of one pixel, or for more than it may need.
    constexpr int kPixelBytes = 4;
    if (count == size || (count > 0 && size > kPixelBytes)) return count;
    source->ran_out = true;
    // A zero run length would keep stb in its loop for ever; this one ends the row or is refused.
    std::memset(data, 1, size);
    return size;
  }
  static void skip(void* self, int count) { std::fseek(static_cast<Source*>(self)->file, count, SEEK_CUR); }
  static int at_end(void* self) { return static_cast<Source*>(self)->ran_out ? 1 : 0; }
};

}  // namespace

Picture<Light> read_hdr(const std::string& path) {
  const auto failure = [&](const std::string& cause) {
    return std::runtime_error("cannot read '" + path + "': " + cause);
  };
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
  if (!file) throw failure(std::strerror(errno));
  if (stbi_is_hdr_from_file(file.get()) == 0) {
    throw failure(std::ferror(file.get()) != 0 ? std::strerror(errno) : "it is not a Radiance .hdr picture");
  }
  int width = 0;
  int height = 0;
  if (stbi_info_from_file(file.get(), &width, &height, nullptr) == 0 || width <= 0 || height <= 0) {
    throw failure("its header does not give the format 32-bit_rle_rgbe and a size in the form '-Y rows +X columns'");
  }
  if (int64_t{width} * height > kMaxPixels) throw failure("it has more than " + std::to_string(kMaxPixels) + " pixels");
  // Run lengths pack fewer than 16 pixels into a byte, so a shorter file is not worth decoding.
  const char* const cut_short = "it ends before its last pixel";
  if (std::filesystem::file_size(path) < uintmax_t{1} * width * height / 16) throw failure(cut_short);

  Source source = {file.get()};
  const stbi_io_callbacks callbacks = {Source::read, Source::skip, Source::at_end};
  const std::unique_ptr<float, void (*)(void*)> channels(
      stbi_loadf_from_callbacks(&callbacks, &source, &width, &height, nullptr, kChannels), stbi_image_free);
  if (source.ran_out) throw failure(cut_short);
  if (!channels) throw failure(stbi_failure_reason());
  Picture<Light> picture(width, height);
  std::memcpy(picture.pixels.data(), channels.get(), picture.bytes());
  return picture;
}

void write_png(const std::string& path, const Picture<Colour>& picture) {
  std::ofstream file(path, std::ios::binary);
  const auto write = [](void* stream, void* data, int size) {
    static_cast<std::ofstream*>(stream)->write(static_cast<const char*>(data), size);
  };
  const bool encoded =
      file && stbi_write_png_to_func(write, &file, static_cast<int>(picture.width), static_cast<int>(picture.height),
                                     kChannels, picture.pixels.data(), 0) != 0;
  if (encoded) file.close();
  if (!encoded || !file) throw std::runtime_error("cannot write '" + path + "': " + std::strerror(errno));
}

void compare(const Picture<Colour>& from_device, const Picture<Colour>& from_host) {
  const auto text = [](Colour colour) {
    return std::to_string(colour.red) + " " + std::to_string(colour.green) + " " + std::to_string(colour.blue);
  };
  for (size_t i = 0; i < from_device.pixels.size(); ++i) {
    const Colour found = from_device.pixels[i];
    const Colour expected = from_host.pixels[i];
    if (std::abs(found.red - expected.red) > 1 || std::abs(found.green - expected.green) > 1 ||
        std::abs(found.blue - expected.blue) > 1) {
      throw std::runtime_error("at pixel (" + std::to_string(i % from_device.width) + ", " +
                               std::to_string(i / from_device.width) + ") the device gives " + text(found) +
                               " and the host " + text(expected));
    }
  }
}

}  // namespace samples

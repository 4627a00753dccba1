// GodRays: adds shafts of light to a high-dynamic-range picture, on an OpenCL device and again on the host.

#include <algorithm>
#include <cmath>
#include <iostream>
#include <string>
#include <utility>

#include "god_rays/forest.h"
#include "god_rays/host.h"
#include "kernel_source.h"
#include "scaffold/device.h"
#include "scaffold/options.h"
#include "scaffold/picture.h"

namespace samples {
namespace {

constexpr float kNotGiven = -1;

struct Settings {
  std::string input;
  std::string output = "god_rays.png";
  std::string device;
  float sun_x = kNotGiven;
  float sun_y = kNotGiven;
  float threshold = 1.5F;
  float strength = 10;
  float exposure = 0;
};

// The middle of the pixels that are nearly as bright as the brightest.
Point find_sun(const Picture<Light>& picture) {
  const float least = 0.9F * brightness(std::ranges::max(picture.pixels, {}, brightness));
  size_t count = 0;
  size_t columns = 0;
  size_t rows = 0;
  for (size_t i = 0; i < picture.pixels.size(); ++i) {
    if (brightness(picture.pixels[i]) < least) continue;
    ++count;
    columns += i % picture.width;
    rows += i / picture.width;
  }
  return {static_cast<float>(columns) / count, static_cast<float>(rows) / count};
}

Effect choose_effect(const Settings& settings, const Picture<Light>& picture) {
  // Of all passes together, the last point has this share of the first's distance from the sun, and of its weight.
  constexpr Pass kWhole = {.shrink = 0.08F, .decay = 0.4F};
  Effect effect = {.sun = find_sun(picture),
                   .passes = {},
                   .threshold = settings.threshold,
                   .strength = settings.strength * settings.threshold,
                   .gain = std::exp2(settings.exposure)};
  if (settings.sun_x != kNotGiven) effect.sun.x = settings.sun_x * (picture.width - 1);
  if (settings.sun_y != kNotGiven) effect.sun.y = settings.sun_y * (picture.height - 1);
  float step = 1;
  for (Pass& pass : effect.passes) {
    step /= kTaps;
    pass = {.shrink = std::pow(kWhole.shrink, step), .decay = std::pow(kWhole.decay, step)};
  }
  return effect;
}

// Fills `display`, and returns the time taken in milliseconds.
double add_rays_on_device(const cl::Device& device, Picture<Light>& picture, const Effect& effect,
                          Picture<Colour>& display) {
  const cl::Context context(device);
  cl::CommandQueue queue(context, device);
  const cl::Program program(context, kKernelSource);
  program.build(("-D TAPS=" + std::to_string(kTaps)).c_str());
  cl::KernelFunctor<cl::Buffer, cl::Buffer, float> find_sources(program, "find_sources");
  cl::KernelFunctor<cl::Buffer, cl::Buffer, cl_float2, float, float> smear(program, "smear");
  cl::KernelFunctor<cl::Buffer, cl::Buffer, cl::Buffer, float, float> compose(program, "compose");

  const cl::Buffer input(context, CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR, picture.bytes(), picture.pixels.data());
  cl::Buffer shafts(context, CL_MEM_READ_WRITE, picture.bytes());
  cl::Buffer spare(context, CL_MEM_READ_WRITE, picture.bytes());
  const cl::Buffer output(context, CL_MEM_WRITE_ONLY, display.bytes());
  const cl::EnqueueArgs pixels(queue, cl::NDRange(picture.width, picture.height));
  const double time = best_milliseconds([&] {
    find_sources(pixels, input, shafts, effect.threshold);
    for (const Pass& pass : effect.passes) {
      smear(pixels, shafts, spare, cl_float2{{effect.sun.x, effect.sun.y}}, pass.shrink, pass.decay);
      std::swap(shafts, spare);
    }
    compose(pixels, input, shafts, output, effect.strength, effect.gain).wait();
  });
  queue.enqueueReadBuffer(output, CL_TRUE, 0, display.bytes(), display.pixels.data());
  return time;
}

void run(const Settings& settings) {
  const cl::Device device = choose_device(settings.device);
  Picture<Light> picture = settings.input.empty() ? make_forest(1280, 720) : read_hdr(settings.input);
  const Effect effect = choose_effect(settings, picture);
  std::cout << "Device:   " << describe(device)
            << "\nPicture:  " << (settings.input.empty() ? "a generated forest" : settings.input) << ", "
            << picture.width << " x " << picture.height << ", with the sun at (" << std::lround(effect.sun.x) << ", "
            << std::lround(effect.sun.y) << ")\n";

  Picture<Colour> from_device(picture.width, picture.height);
  Picture<Colour> from_host(0, 0);
  const double device_time = add_rays_on_device(device, picture, effect, from_device);
  print_times(device_time, milliseconds([&] { from_host = add_rays_on_host(picture, effect); }));
  compare(from_device, from_host);
  write_png(settings.output, from_device);
  std::cout << "The results agree. Wrote " << settings.output << '\n';
}

}  // namespace
}  // namespace samples

int main(int argc, char** argv) {
  samples::Settings settings;
  samples::Options options("Adds shafts of light to a picture with OpenCL, checks the result, and writes a PNG.");
  options.add_operand("PICTURE", "a Radiance .hdr file (default: a generated forest)", settings.input);
  options.add("output", "the PNG file to write", settings.output);
  options.add_device(settings.device);
  options.add("sun-x", "the sun's place from the left, if not the brightest spot's", settings.sun_x, 0, 1);
  options.add("sun-y", "the same from the top", settings.sun_y, 0, 1);
  options.add("threshold", "the level above which light makes shafts", settings.threshold, 0.001F, 1000);
  options.add("strength", "how bright the shafts are", settings.strength, 0, 1000);
  options.add("exposure", "stops brighter or darker", settings.exposure, -30, 30);
  return options.run(argc, argv, [&] { samples::run(settings); });
}

// ToneMapping: fits a high-dynamic-range picture to a display, on an OpenCL device and again on the host.

#include <algorithm>
#include <cmath>
#include <iostream>

#include "kernel_source.h"
#include "scaffold/device.h"
#include "scaffold/options.h"
#include "scaffold/picture.h"
#include "tone_mapping/sunset.h"

namespace samples {
namespace {

struct Settings {
  std::string input;
  std::string output = "tone_mapping.png";
  std::string device;
  float exposure = 0;
  float knee = 0.4F;
  float gamma = 2.2F;
};

// Each of these two fills `display`, and returns the time taken in milliseconds.

double map_on_device(const cl::Device& device, const Settings& settings, Picture<Light>& linear,
                     Picture<Colour>& display) {
  const cl::Context context(device);
  cl::CommandQueue queue(context, device);
  const cl::Program program(context, kKernelSource);
  program.build();
  cl::KernelFunctor<cl::Buffer, cl::Buffer, float, float, float> tone_map(program, "tone_map");

  const cl::Buffer input(context, CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR, linear.bytes(), linear.pixels.data());
  const cl::Buffer output(context, CL_MEM_WRITE_ONLY, display.bytes());
  const cl::EnqueueArgs pixels(queue, cl::NDRange(linear.width, linear.height));
  const double milliseconds = best_milliseconds(
      [&] { tone_map(pixels, input, output, std::exp2(settings.exposure), settings.knee, 1 / settings.gamma).wait(); });
  queue.enqueueReadBuffer(output, CL_TRUE, 0, display.bytes(), display.pixels.data());
  return milliseconds;
}

double map_on_host(const Settings& settings, const Picture<Light>& linear, Picture<Colour>& display) {
  const float gain = std::exp2(settings.exposure);
  const float room = 1 - settings.knee;
  const auto map = [&](float light) {
    light *= gain;
    if (light > settings.knee) light = 1 - room * room / (light - settings.knee + room);
    return static_cast<uint8_t>(std::lround(255 * std::pow(std::max(light, 0.0F), 1 / settings.gamma)));
  };
  return best_milliseconds([&] {
    std::ranges::transform(linear.pixels, display.pixels.begin(),
                           [&](Light light) { return Colour{map(light.red), map(light.green), map(light.blue)}; });
  });
}

void run(const Settings& settings) {
  const cl::Device device = choose_device(settings.device);
  Picture<Light> linear = settings.input.empty() ? make_sunset(1600, 900) : read_hdr(settings.input);
  std::cout << "Device:   " << describe(device)
            << "\nPicture:  " << (settings.input.empty() ? "a generated sunset" : settings.input) << ", "
            << linear.width << " x " << linear.height << '\n';

  Picture<Colour> from_device(linear.width, linear.height);
  Picture<Colour> from_host(linear.width, linear.height);
  const double device_time = map_on_device(device, settings, linear, from_device);
  const double host_time = map_on_host(settings, linear, from_host);
  print_times(device_time, host_time);
  compare(from_device, from_host);
  write_png(settings.output, from_device);
  std::cout << "The results agree. Wrote " << settings.output << '\n';
}

}  // namespace
}  // namespace samples

int main(int argc, char** argv) {
  samples::Settings settings;
  samples::Options options(
      "Applies exposure, a knee and gamma to a picture with OpenCL, checks the result, and writes a PNG.");
  options.add_operand("PICTURE", "a Radiance .hdr file (default: a generated sunset)", settings.input);
  options.add("output", "the PNG file to write", settings.output);
  options.add_device(settings.device);
  options.add("exposure", "stops brighter or darker", settings.exposure, -30, 30);
  options.add("knee", "the level above which light is compressed", settings.knee, 0, 1);
  options.add("gamma", "the display's gamma", settings.gamma, 0.1F, 10);
  return options.run(argc, argv, [&] { samples::run(settings); });
}

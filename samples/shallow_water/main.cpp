// ShallowWater: drops fall into a pool with walls. Under mpirun, each rank computes a strip of it on its own device.

#include <cmath>
#include <functional>
#include <iomanip>
#include <iostream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>

#include "kernel_source.h"
#include "scaffold/device.h"
#include "scaffold/options.h"
#include "scaffold/picture.h"
#include "shallow_water/pool.h"
#include "shallow_water/ranks.h"
#include "shallow_water/strip.h"

namespace samples {
namespace {

struct Settings {
  std::string output = "shallow_water";
  std::string device;
  int width = 800;
  int height = 450;
  int steps = 320;
  int frames = 4;
};

cl::Program build_kernels(const cl::Context& context) {
  std::ostringstream options;
  options << std::hexfloat << "-D STEP=" << kStep << "f -D DRAG=" << kDrag << "f";
  cl::Program program(context, kKernelSource);
  program.build(options.str().c_str());
  return program;
}

Picture<Colour> shade(cl::CommandQueue& queue, const cl::Program& program, Pool& pool) {
  Picture<Colour> picture(pool.width, pool.height);
  const auto context = queue.getInfo<CL_QUEUE_CONTEXT>();
  const cl::Buffer cells(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, pool.bytes(), pool.pixels.data());
  const cl::Buffer display(context, CL_MEM_WRITE_ONLY, picture.bytes());
  cl::KernelFunctor<cl::Buffer, cl::Buffer> kernel(program, "shade");
  kernel(cl::EnqueueArgs(queue, cl::NDRange(pool.width, pool.height)), cells, display);
  queue.enqueueReadBuffer(display, CL_TRUE, 0, picture.bytes(), picture.pixels.data());
  return picture;
}

std::string frame_name(const Settings& settings, int frame) {
  std::ostringstream name;
  name << settings.output << '_' << std::setw(3) << std::setfill('0') << frame << ".png";
  return name.str();
}

// Leaves the result in rank 0's `pool`. Returns the time in milliseconds, without that for drawing.
double simulate_on_device(const cl::Device& device, const Ranks& ranks, const Settings& settings, Pool& pool) {
  const cl::Context context(device);
  cl::CommandQueue queue(context, device);
  const cl::Program program = build_kernels(context);
  Strip strip(queue, program, ranks, pool);
  double time = 0;
  int step = 0;
  for (int frame = 1; frame <= settings.frames; ++frame) {
    time += milliseconds([&] {
      for (; step < settings.steps * frame / settings.frames; ++step) {
        if (const auto drop = drop_before(step, pool)) strip.add_drop(*drop);
        strip.step();
      }
      strip.gather(pool);
    });
    if (ranks.rank() == 0) write_png(frame_name(settings, frame), shade(queue, program, pool));
  }
  return time;
}

// Returns the mass that the drops added.
double simulate_on_host(const Settings& settings, Pool& pool) {
  double added = 0;
  for (int step = 0; step < settings.steps; ++step) {
    if (const auto drop = drop_before(step, pool)) added += add_drop(pool, *drop);
    step_on_host(pool);
  }
  return added;
}

// These two allow for rounding. They are written so that a NaN fails.

void check_mass(double found, double start, double added) {
  std::cout << std::setprecision(3) << "Mass:     " << start << " at first + " << added << " in drops = " << found
            << '\n';
  if (!(std::abs(found - start - added) <= 1e-7 * start)) throw std::runtime_error("the mass is not conserved");
}

void compare(const Pool& from_device, const Pool& from_host) {
  for (size_t i = 0; i < from_device.pixels.size(); ++i) {
    const float found = from_device.pixels[i].height;
    const float expected = from_host.pixels[i].height;
    if (!(std::abs(found - expected) <= 1e-4F)) {
      throw std::runtime_error("in cell (" + std::to_string(i % from_device.width) + ", " +
                               std::to_string(i / from_device.width) + ") the device gives a height of " +
                               std::to_string(found) + " and the host " + std::to_string(expected));
    }
  }
}

void run(const Settings& settings) {
  const Ranks ranks;
  const cl::Device device = choose_device(settings.device);
  Pool from_device = make_pool(settings.width, settings.height);
  if (ranks.rank() == 0) {
    std::cout << "Device:   " << describe(device) << "\nPool:     " << settings.width << " x " << settings.height
              << " cells, " << settings.steps << " steps, " << ranks.count()
              << (ranks.count() == 1 ? " rank" : " ranks") << '\n';
  }
  const double device_time = simulate_on_device(device, ranks, settings, from_device);
  if (ranks.rank() != 0) return;

  Pool from_host = make_pool(settings.width, settings.height);
  const double start = mass_of(from_host);
  double added = 0;
  print_times(device_time, milliseconds([&] { added = simulate_on_host(settings, from_host); }));
  check_mass(mass_of(from_device), start, added);
  compare(from_device, from_host);
  const std::string_view bytes(reinterpret_cast<const char*>(from_device.pixels.data()), from_device.bytes());
  std::cout << "Checksum: " << std::hex << std::hash<std::string_view>{}(bytes) << "\nThe results agree. Wrote "
            << frame_name(settings, 1) << (settings.frames > 1 ? " to " + frame_name(settings, settings.frames) : "")
            << '\n';
}

}  // namespace
}  // namespace samples

int main(int argc, char** argv) {
  samples::Settings settings;
  samples::Options options(
      "Simulates drops in a pool with OpenCL, checks the result and its mass, and writes frames as PNG files.\n"
      "If it was built with MPI, `mpirun -n 2 ShallowWater` gives each rank a strip of the pool.");
  options.add("output", "how the frames' names begin", settings.output);
  options.add_device(settings.device);
  options.add("width", "cells across", settings.width, 128, 8192);
  options.add("height", "cells down", settings.height, 128, 8192);
  options.add("steps", "time steps", settings.steps, 1, 100000);
  options.add("frames", "pictures, evenly spread over the steps", settings.frames, 1, 999);
  return options.run(argc, argv, [&] { samples::run(settings); });
}

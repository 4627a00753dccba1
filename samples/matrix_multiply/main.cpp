// MatrixMultiply: three kernels for the same product, side by side with the host.

#include <algorithm>
#include <array>
#include <iomanip>
#include <iostream>
#include <limits>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

#include "kernel_source.h"
#include "scaffold/device.h"
#include "scaffold/options.h"

namespace samples {
namespace {

constexpr size_t kTile = 16;
constexpr size_t kBlock = 8;

struct Method {
  const char* kernel;
  const char* title;
  size_t results_per_item;
};

constexpr std::array kMethods = {Method{"naive", "Naive", 1}, Method{"tiled", "Tiled", 1},
                                 Method{"blocked", "Tiled, several results each", kBlock}};

struct Settings {
  std::string device;
  int size = 1024;
};

struct Timing {
  std::string title;
  double milliseconds;
};

using Matrix = std::vector<float>;

// Small whole numbers, so that every order of summing gives exactly the same product.
Matrix random_matrix(size_t n, std::minstd_rand& random) {
  Matrix matrix(n * n);
  for (float& element : matrix) element = static_cast<float>(random() % 17) - 8;
  return matrix;
}

Matrix multiply_on_host(const Matrix& a, const Matrix& b, size_t n) {
  Matrix c(n * n);
  for (size_t y = 0; y < n; ++y) {
    for (size_t k = 0; k < n; ++k) {
      const float factor = a[y * n + k];
      for (size_t x = 0; x < n; ++x) c[y * n + x] += factor * b[k * n + x];
    }
  }
  return c;
}

void compare(const Method& method, const Matrix& found, const Matrix& expected, size_t n) {
  const size_t i = std::ranges::mismatch(found, expected).in1 - found.begin();
  if (i == found.size()) return;
  throw std::runtime_error("in row " + std::to_string(i / n) + ", column " + std::to_string(i % n) + " the kernel '" +
                           method.kernel + "' gives " + std::to_string(found[i]) + " and the host " +
                           std::to_string(expected[i]));
}

void print_chart(const std::vector<Timing>& timings, size_t n) {
  constexpr double kLongestBar = 36;
  const double operations = 2.0 * static_cast<double>(n * n * n);
  const double fastest = std::ranges::min(timings, {}, &Timing::milliseconds).milliseconds;
  for (const auto& [title, time] : timings) {
    std::cout << std::left << std::setw(28) << title << std::right << std::fixed << std::setprecision(2) << std::setw(9)
              << time << " ms" << std::setprecision(1) << std::setw(8) << operations / time / 1e6 << " GFLOP/s  "
              << std::string(static_cast<size_t>(kLongestBar * fastest / time) + 1, '#') << '\n';
  }
}

void run(const Settings& settings) {
  const cl::Device device = choose_device(settings.device);
  const size_t n = settings.size;
  std::cout << "Device:   " << describe(device) << "\nMatrices: " << n << " x " << n << ", single precision\n\n";

  std::minstd_rand random;
  Matrix a = random_matrix(n, random);
  Matrix b = random_matrix(n, random);
  Matrix expected;
  std::vector<Timing> timings = {
      {"Host C++, on one thread", milliseconds([&] { expected = multiply_on_host(a, b, n); })}};

  const cl::Context context(device);
  cl::CommandQueue queue(context, device);
  const cl::Program program(context, kKernelSource);
  program.build(("-D TILE=" + std::to_string(kTile) + " -D BLOCK=" + std::to_string(kBlock)).c_str());
  const size_t bytes = n * n * sizeof(float);
  const cl::Buffer a_buffer(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, bytes, a.data());
  const cl::Buffer b_buffer(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, bytes, b.data());
  const cl::Buffer c_buffer(context, CL_MEM_WRITE_ONLY, bytes);

  for (const Method& method : kMethods) {
    const auto items = [n](size_t results) { return (n + results * kTile - 1) / (results * kTile) * kTile; };
    const cl::EnqueueArgs range(queue, cl::NDRange(items(1), items(method.results_per_item)),
                                cl::NDRange(kTile, kTile));
    cl::KernelFunctor<cl::Buffer, cl::Buffer, cl::Buffer, int> multiply(program, method.kernel);
    // No kernel may pass on the results of the one before.
    queue.enqueueFillBuffer(c_buffer, std::numeric_limits<float>::quiet_NaN(), 0, bytes);
    timings.push_back({method.title, best_milliseconds([&] {
                         multiply(range, a_buffer, b_buffer, c_buffer, settings.size).wait();
                       })});
    Matrix found(n * n);
    queue.enqueueReadBuffer(c_buffer, CL_TRUE, 0, bytes, found.data());
    compare(method, found, expected, n);
  }
  print_chart(timings, n);
  std::cout << "\nThe results agree.\n";
}

}  // namespace
}  // namespace samples

int main(int argc, char** argv) {
  samples::Settings settings;
  samples::Options options("Multiplies two matrices with three OpenCL kernels, checks each, and compares their speed.");
  options.add_device(settings.device);
  options.add("size", "rows and columns", settings.size, 1, 8192);
  return options.run(argc, argv, [&] { samples::run(settings); });
}

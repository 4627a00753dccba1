#include "tests/random/runner/device.h"

#include <cmath>
#include <cstring>
#include <span>
#include <utility>

#include "tests/random/tree/printer.h"

namespace weft::random {
namespace {

std::vector<std::byte> pack(std::span<const Bits> cells, Scalar scalar) {
  const size_t size = bytes_of(scalar);
  std::vector<std::byte> bytes(cells.size() * size);
  for (size_t i = 0; i < cells.size(); ++i) std::memcpy(&bytes[i * size], &cells[i], size);
  return bytes;
}

cl::NDRange range(const Sizes& sizes, int dimensions) {
  if (dimensions == 1) return {sizes[0]};
  return dimensions == 2 ? cl::NDRange(sizes[0], sizes[1]) : cl::NDRange(sizes[0], sizes[1], sizes[2]);
}

void set_arguments(cl::Kernel& kernel, const Function& function, const std::vector<cl::Buffer>& buffers) {
  cl_uint number = 0;
  for (const Variable& variable : function.variables) {
    if (!variable.is_parameter) continue;
    const size_t size = variable.type.cells() * bytes_of(variable.type.scalar);
    if (variable.type.space == Space::local_memory) {
      kernel.setArg(number++, cl::Local(variable.argument[0] * size));
    } else if (variable.type.is_pointer()) {
      kernel.setArg(number++, buffers[variable.argument[0]]);
    } else {
      kernel.setArg(number++, size, pack(variable.argument, variable.type.scalar).data());
    }
  }
}

// Describes the first few differences; empty when there are none.
std::string compare(const std::byte* bytes, const std::vector<Bits>& expected, Scalar scalar) {
  constexpr int kShown = 6;
  const size_t size = bytes_of(scalar);
  std::string text;
  int wrong = 0;
  for (size_t i = 0; i < expected.size(); ++i) {
    Bits found = 0;
    std::memcpy(&found, bytes + i * size, size);
    found = wrap(scalar, found);
    if (found == expected[i]) continue;
    if (is_float(scalar) && std::isnan(to_real(scalar, found)) && std::isnan(to_real(scalar, expected[i]))) continue;
    if (++wrong > kShown) continue;
    text += "\n  [" + std::to_string(i) + "] is " + print_number(scalar, found) + ", not " +
            print_number(scalar, expected[i]);
  }
  return wrong == 0 ? text
                    : std::to_string(wrong) + " of " + std::to_string(expected.size()) + " scalars differ" + text;
}

}  // namespace

Verdict unless_refused(const std::function<Verdict()>& work) {
  try {
    return work();
  } catch (const cl::BuildError& error) {
    return {Verdict::Kind::refused, "the build failed:\n" + error.getBuildLog().at(0).second};
  } catch (const cl::Error& error) {
    return {Verdict::Kind::refused, std::string(error.what()) + " returned " + std::to_string(error.err())};
  }
}

Device::Device() : context_(cl::Device::getDefault()), queue_(context_) {}

cl::Kernel Device::build(const Program& program) const {
  const cl::Program built(context_, print_source(program));
  built.build(("-w " + print_options(program)).c_str());
  return {built, kKernelName};
}

Verdict Device::check(const Case& test) const {
  return unless_refused([&] { return Trial(*this, build(test.program), test).run(); });
}

Trial::Trial(const Device& device, cl::Kernel kernel, const Case& test)
    : queue_(device.queue()), kernel_(std::move(kernel)), test_(test) {
  for (size_t i = 0; i < test.program.buffers.size(); ++i) {
    const Buffer& buffer = test.program.buffers[i];
    const std::vector<std::byte>& bytes = before_.emplace_back(pack(test.expectation[i].before, buffer.type.scalar));
    after_.push_back(pack(test.expectation[i].after, buffer.type.scalar));
    is_written_.push_back(test.expectation[i].before != test.expectation[i].after);
    std::byte* data = memory_.emplace_back(bytes.size(), buffer.guard_start).data();
    std::memcpy(data, bytes.data(), bytes.size());
    buffers_.emplace_back(device.context(), CL_MEM_USE_HOST_PTR, bytes.size(), data);
  }
  set_arguments(kernel_, test.program.kernel(), buffers_);
}

Verdict Trial::run() {
  const bool is_first = std::exchange(is_fresh_, false);
  for (size_t i = 0; i < buffers_.size() && !is_first; ++i) {
    if (is_written_[i]) queue_.enqueueWriteBuffer(buffers_[i], CL_TRUE, 0, before_[i].size(), before_[i].data());
  }
  const Launch& launch = test_.program.launch;
  cl::Event done;
  queue_.enqueueNDRangeKernel(
      kernel_, range(launch.offset, launch.dimensions), range(launch.global(), launch.dimensions),
      launch.gives_local_size ? range(launch.local, launch.dimensions) : cl::NullRange, nullptr, &done);
  done.wait();

  for (size_t i = 0; i < buffers_.size(); ++i) {
    void* bytes = queue_.enqueueMapBuffer(buffers_[i], CL_TRUE, CL_MAP_READ, 0, after_[i].size());
    const bool is_same = std::memcmp(bytes, after_[i].data(), after_[i].size()) == 0;
    const std::string differences = is_same ? ""
                                            : compare(static_cast<std::byte*>(bytes), test_.expectation[i].after,
                                                      test_.program.buffers[i].type.scalar);
    queue_.enqueueUnmapMemObject(buffers_[i], bytes);
    queue_.finish();
    if (!differences.empty()) return {Verdict::Kind::wrong, "in buffer " + std::to_string(i) + ", " + differences};
  }
  return {};
}

}  // namespace weft::random

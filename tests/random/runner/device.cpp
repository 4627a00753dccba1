#include "tests/random/runner/device.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cmath>
#include <cstring>
#include <deque>
#include <system_error>

#include "tests/random/tree/printer.h"

namespace weft::random {
namespace {

// A buffer's host memory, with one end against a page that faults.
class GuardedMemory {
 public:
  GuardedMemory(size_t size, bool guard_start) {
    const auto page = static_cast<size_t>(sysconf(_SC_PAGESIZE));
    const size_t usable = (size + page - 1) / page * page;
    mapped_ = usable + 2 * page;
    void* mapping = mmap(nullptr, mapped_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mapping_ = static_cast<std::byte*>(mapping);
    if (mapping == MAP_FAILED || mprotect(mapping_ + page, usable, PROT_READ | PROT_WRITE) != 0) {
      throw std::system_error(errno, std::generic_category(), "mapping a buffer");
    }
    data_ = mapping_ + page + (guard_start ? 0 : usable - size);
  }
  GuardedMemory(const GuardedMemory&) = delete;
  GuardedMemory& operator=(const GuardedMemory&) = delete;
  ~GuardedMemory() { munmap(mapping_, mapped_); }

  std::byte* data() const { return data_; }

 private:
  std::byte* mapping_;
  size_t mapped_;
  std::byte* data_;
};

void pack(const Bits* cells, size_t count, Scalar scalar, std::byte* bytes) {
  const size_t size = bytes_of(scalar);
  for (size_t i = 0; i < count; ++i) std::memcpy(bytes + i * size, &cells[i], size);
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
      std::array<std::byte, sizeof(Value)> bytes = {};
      pack(variable.argument.data(), variable.argument.size(), variable.type.scalar, bytes.data());
      kernel.setArg(number++, size, bytes.data());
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

Device::Device() : context_(cl::Device::getDefault()), queue_(context_) {}

Verdict Device::check(const Case& test) {
  try {
    return run(test);
  } catch (const cl::BuildError& error) {
    return {Verdict::Kind::refused, "the build failed:\n" + error.getBuildLog().at(0).second};
  } catch (const cl::Error& error) {
    return {Verdict::Kind::refused, std::string(error.what()) + " returned " + std::to_string(error.err())};
  }
}

Verdict Device::run(const Case& test) {
  const Program& tree = test.program;
  const cl::Program program(context_, print_source(tree));
  program.build(("-w " + tree.build_options).c_str());

  std::deque<GuardedMemory> memory;
  std::vector<cl::Buffer> buffers;
  for (size_t i = 0; i < tree.buffers.size(); ++i) {
    const Scalar scalar = tree.buffers[i].type.scalar;
    const std::vector<Bits>& cells = test.expectation[i].before;
    const size_t size = cells.size() * bytes_of(scalar);
    std::byte* data = memory.emplace_back(size, tree.buffers[i].guard_start).data();
    pack(cells.data(), cells.size(), scalar, data);
    buffers.emplace_back(context_, CL_MEM_USE_HOST_PTR, size, data);
  }

  cl::Kernel kernel(program, kKernelName);
  set_arguments(kernel, tree.kernel(), buffers);
  const Launch& launch = tree.launch;
  cl::Event done;
  queue_.enqueueNDRangeKernel(
      kernel, range(launch.offset, launch.dimensions), range(launch.global(), launch.dimensions),
      launch.gives_local_size ? range(launch.local, launch.dimensions) : cl::NullRange, nullptr, &done);
  done.wait();

  for (size_t i = 0; i < buffers.size(); ++i) {
    std::vector<std::byte> bytes(buffers[i].getInfo<CL_MEM_SIZE>());
    queue_.enqueueReadBuffer(buffers[i], CL_TRUE, 0, bytes.size(), bytes.data());
    const std::string differences = compare(bytes.data(), test.expectation[i].after, tree.buffers[i].type.scalar);
    if (!differences.empty()) return {Verdict::Kind::wrong, "in buffer " + std::to_string(i) + ", " + differences};
  }
  return {};
}

}  // namespace weft::random

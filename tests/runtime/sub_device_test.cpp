// Sub-devices of the real machine, which may have a single CPU.
#include <gmock/gmock.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "tests/harness/session.h"
#include "tests/runtime/error_code.h"
#include "tests/runtime/partition.h"
#include "tests/runtime/shared_memory.h"

namespace weft::test {
namespace {

const Partition kOne{CL_DEVICE_PARTITION_BY_COUNTS, 1, 0, 0};

cl_int refusal(const Partition& way) { return clCreateSubDevices(device(), way.data(), 0, nullptr, nullptr); }

// Two even on one CPU, where they share it.
std::vector<SubDevice> two_sub_devices() {
  std::vector<SubDevice> devices = singles_of(device());
  devices.resize(2);
  if (devices[1].get() == nullptr) devices[1] = std::move(singles_of(device())[0]);
  return devices;
}

std::set<std::string> computing_threads() {
  std::set<std::string> threads;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    std::string name;
    std::ifstream(task.path() / "comm") >> name;
    if (name == "weft-helper" || name == "weft-runner" || name == "weft-placement") threads.insert(task.path());
  }
  return threads;
}

TEST(SubDevices, OneKnowsItsParentAndHowItWasMade) {
  const Partition way{CL_DEVICE_PARTITION_BY_COUNTS, 1, CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0};
  std::vector<SubDevice> children = partition(device(), way);
  const std::vector<SubDevice> grandchildren = singles_of(children[0]);
  cl_device_id child = children[0];
  EXPECT_EQ(units_of(child), 1);
  EXPECT_EQ(info<Partition>(clGetDeviceInfo, child, CL_DEVICE_PARTITION_TYPE), way);
  EXPECT_EQ(info<Partition>(clGetDeviceInfo, device(), CL_DEVICE_PARTITION_TYPE), Partition());
  EXPECT_EQ(info<cl_uint>(clGetDeviceInfo, device(), CL_DEVICE_PARTITION_MAX_SUB_DEVICES), units_of(device()));
  check(clRetainDevice(child));
  EXPECT_EQ(info<cl_uint>(clGetDeviceInfo, child, CL_DEVICE_REFERENCE_COUNT), 2);
  check(clReleaseDevice(child));

  children.clear();
  EXPECT_EQ(info<cl_device_id>(clGetDeviceInfo, grandchildren[0], CL_DEVICE_PARENT_DEVICE), child);
  EXPECT_EQ(info<cl_device_id>(clGetDeviceInfo, child, CL_DEVICE_PARENT_DEVICE), device());
  EXPECT_EQ(clReleaseDevice(child), CL_INVALID_DEVICE);
}

TEST(SubDevices, BadPartitionsAreRefused) {
  const cl_device_partition_property units = units_of(device());
  for (const Partition& bad : {Partition{0},
                               {0x7777, 1, 0},
                               {CL_DEVICE_PARTITION_EQUALLY, 0, 0},
                               {CL_DEVICE_PARTITION_BY_COUNTS, 1, 0, CL_DEVICE_PARTITION_EQUALLY, 1, 0},
                               {CL_DEVICE_PARTITION_BY_COUNTS, 0, 0},
                               {CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, 3, 0},
                               {CL_DEVICE_PARTITION_BY_NAMES_INTEL, -1, 0},
                               {CL_DEVICE_PARTITION_BY_NAMES_INTEL, 0, 0, -1, 0},
                               {CL_DEVICE_PARTITION_BY_NAMES_INTEL, units, -1, 0}}) {
    EXPECT_EQ(refusal(bad), CL_INVALID_VALUE) << ::testing::PrintToString(bad);
  }
  EXPECT_EQ(refusal({CL_DEVICE_PARTITION_BY_COUNTS, units, 1, 0, 0}), CL_INVALID_DEVICE_PARTITION_COUNT);
  EXPECT_EQ(refusal({CL_DEVICE_PARTITION_BY_COUNTS, -1, 0, 0}), CL_INVALID_DEVICE_PARTITION_COUNT);
  EXPECT_EQ(refusal({CL_DEVICE_PARTITION_EQUALLY, units + 1, 0}), CL_INVALID_DEVICE_PARTITION_COUNT);
  EXPECT_EQ(refusal({CL_DEVICE_PARTITION_EQUALLY, units, 0}), CL_DEVICE_PARTITION_FAILED);
  cl_device_id place = nullptr;
  EXPECT_EQ(clCreateSubDevices(device(), kOne.data(), 0, &place, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clCreateSubDevices(device(), nullptr, 1, &place, nullptr), CL_INVALID_VALUE);

  SubDevice deepest(device());
  for (int depth = 0; depth < 64; ++depth) deepest = std::move(singles_of(deepest)[0]);
  EXPECT_EQ(clCreateSubDevices(deepest, kOne.data(), 1, &place, nullptr), CL_DEVICE_PARTITION_FAILED);
}

TEST(SubDevices, EachRunsItsCommandsOnCpusOfItsOwn) {
  std::multiset<int> used;
  for (const SubDevice& single : singles_of(device())) {
    const Devices one({single});
    cpu_set_t mask{};
    cpu_set_t* place = &mask;
    const auto note = [](void* argument) { sched_getaffinity(0, sizeof mask, *static_cast<cpu_set_t**>(argument)); };
    check(clEnqueueNativeKernel(one.queues[0], note, static_cast<void*>(&place), sizeof(void*), 0, nullptr, nullptr, 0,
                                nullptr, nullptr));
    check(clFinish(one.queues[0]));
    ASSERT_GT(CPU_COUNT(&mask), 0);
    for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
      if (CPU_ISSET(cpu, &mask)) used.insert(cpu);
    }
  }
  EXPECT_EQ(used.size(), std::set(used.begin(), used.end()).size());
}

// The application's thread may be on any CPU.
TEST(SubDevices, AThreadThatWaitsDoesNotRunTheCommand) {
  const std::vector<SubDevice> singles = singles_of(device());
  const Devices one({singles[0]});
  const auto page_faults = [] {
    rusage usage{};
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_minflt;
  };
  constexpr size_t kPages = 2048;
  void* fresh = mmap(nullptr, kPages * 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  const auto before = page_faults();
  check(clEnqueueSVMMemFill(one.queues[0], fresh, "x", 1, kPages * 4096, 0, nullptr, nullptr));
  check(clFinish(one.queues[0]));
  EXPECT_LT(page_faults() - before, kPages / 4);
  EXPECT_EQ(static_cast<char*>(fresh)[kPages * 4096 - 1], 'x');
  munmap(fresh, kPages * 4096);
}

TEST(SubDevices, TheirThreadsEndWithThem) {
  const std::set<std::string> before = computing_threads();
  for (int round = 0; round < 20; ++round) {
    const std::vector<SubDevice> whole = partition(device(), {CL_DEVICE_PARTITION_BY_COUNTS, units_of(device()), 0, 0});
    Devices({whole[0]}).fill_a_buffer();
  }
  for (int tries = 0; tries < 10'000 && !std::ranges::includes(before, computing_threads()); ++tries) usleep(1000);
  EXPECT_THAT(computing_threads(), ::testing::IsSubsetOf(before));
}

TEST(SubDevices, CommandsOutliveTheApplicationsHoldOnTheirDevice) {
  std::vector<SubDevice> singles = singles_of(device());
  int value = 0;
  Event gate;
  Event done;
  {
    const Devices one({singles[0]});
    singles.clear();
    gate = create<Event>(clCreateUserEvent, one.context);
    check(clEnqueueSVMMemFill(one.queues[0], &value, "\1", 1, 1, 1, gate.address(), done.out()));
  }
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  check(clWaitForEvents(1, done.address()));
  EXPECT_EQ(value, 1);
}

TEST(SubDevices, QueuesOnSeveralShareBuffersKernelsAndEvents) {
  const std::vector<SubDevice> two = two_sub_devices();
  const std::vector<cl_device_id> all{two[0], two[1], device()};
  const Devices devices(all);
  const Program program = devices.program("kernel void k(global int* v, int digit) { *v = *v * 10 + digit; }");
  check(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
  const Kernel append = Session::kernel(program, "k");
  int value = 0;
  const auto buffer = create<Memory>(clCreateBuffer, devices.context, CL_MEM_USE_HOST_PTR, sizeof value, &value);
  std::vector<cl_event> waits;
  std::array<Event, 3> events;
  for (int index = 0; index < 3; ++index) {
    set_arguments(append, buffer, index + 1);
    check(enqueue(devices.queues[index], append, {.global = {1}}, waits, events[index].out()));
    waits = {events[index]};
    EXPECT_EQ(info<cl_device_id>(clGetCommandQueueInfo, devices.queues[index], CL_QUEUE_DEVICE), all[index]);
  }
  check(clWaitForEvents(1, waits.data()));
  EXPECT_EQ(value, 123);
  EXPECT_EQ(info<std::vector<cl_device_id>>(clGetContextInfo, devices.context, CL_CONTEXT_DEVICES), all);
  EXPECT_EQ(info<std::vector<cl_device_id>>(clGetProgramInfo, program, CL_PROGRAM_DEVICES), all);
  size_t size = 0;
  EXPECT_EQ(clGetKernelWorkGroupInfo(append, nullptr, CL_KERNEL_WORK_GROUP_SIZE, sizeof size, &size, nullptr),
            CL_INVALID_DEVICE);
  EXPECT_EQ(error_code(clCreateCommandQueueWithProperties, Devices({two[0]}).context, two[1], nullptr),
            CL_INVALID_DEVICE);
}

// Two siblings and their parent.
class SeveralDevices : public ::testing::Test {
 protected:
  static void build_for(cl_program program, cl_device_id target, const char* options) {
    check(clBuildProgram(program, 1, &target, options, nullptr, nullptr));
  }

  // What the kernel `k` stores, on one of the devices.
  int result(cl_program program, size_t index) const {
    int value = 0;
    const Kernel kernel = Session::kernel(program, "k");
    set_pointers(kernel, &value);
    const cl_int code = enqueue(devices_.queues[index], kernel, {.global = {1}});
    check(clFinish(devices_.queues[index]));
    return code == CL_SUCCESS ? value : code;
  }

  const std::vector<SubDevice> two_ = two_sub_devices();
  const std::vector<cl_device_id> all_{two_[0], two_[1], device()};
  const Devices devices_{all_};
  const Program program_ = devices_.program("kernel void k(global TYPE* v) { *v = VALUE; }");
};

TEST_F(SeveralDevices, EachHasABuildOfItsOwnOrElseItsParents) {
  build_for(program_, two_[0], "-DTYPE=int -DVALUE=1");
  EXPECT_EQ(info<cl_build_status>(clGetProgramBuildInfo, program_, all_[1], CL_PROGRAM_BUILD_STATUS), CL_BUILD_NONE);
  EXPECT_EQ(result(program_, 1), CL_INVALID_PROGRAM_EXECUTABLE);
  EXPECT_EQ(result(program_, 2), CL_INVALID_PROGRAM_EXECUTABLE);

  build_for(program_, device(), "-DTYPE=int -DVALUE=2");
  EXPECT_EQ(info<cl_build_status>(clGetProgramBuildInfo, program_, all_[1], CL_PROGRAM_BUILD_STATUS), CL_BUILD_SUCCESS);
  EXPECT_EQ((std::array{result(program_, 0), result(program_, 1), result(program_, 2)}), (std::array{1, 2, 2}));
  EXPECT_EQ(info<std::string>(clGetProgramBuildInfo, program_, all_[0], CL_PROGRAM_BUILD_OPTIONS),
            "-DTYPE=int -DVALUE=1");

  build_for(program_, two_[1], "-DTYPE=float -DVALUE=3");
  EXPECT_EQ(error_code(clCreateKernel, program_, "k"), CL_INVALID_KERNEL_DEFINITION);
  cl_uint count = 1;
  check(clCreateKernelsInProgram(program_, 0, nullptr, &count));
  EXPECT_EQ(count, 0);
}

TEST_F(SeveralDevices, BinariesStayWithTheirDevices) {
  build_for(program_, two_[0], "-DTYPE=int -DVALUE=1");
  build_for(program_, two_[1], "-DTYPE=int -DVALUE=2");
  const auto sizes = info<std::vector<size_t>>(clGetProgramInfo, program_, CL_PROGRAM_BINARY_SIZES);
  EXPECT_EQ(sizes.at(2), 0);
  std::vector<unsigned char> first(sizes[0]);
  std::vector<unsigned char> second(sizes[1]);
  std::array<const unsigned char*, 3> places{first.data(), second.data(), nullptr};
  check(clGetProgramInfo(program_, CL_PROGRAM_BINARIES, sizeof places, static_cast<void*>(places.data()), nullptr));

  const auto loaded = create<Program>(clCreateProgramWithBinary, devices_.context, 2, all_.data(), sizes.data(),
                                      places.data(), nullptr);
  check(clBuildProgram(loaded, 0, nullptr, "", nullptr, nullptr));
  EXPECT_EQ((std::array{result(loaded, 0), result(loaded, 1)}), (std::array{1, 2}));
}

TEST_F(SeveralDevices, ALinkServesTheDevicesThatAllItsInputsWereCompiledFor) {
  const Program other = devices_.program("int unused(void) { return 0; }");
  const std::array inputs{program_.get(), other.get()};
  const auto compile = [&](cl_program program, cl_uint count) {
    check(clCompileProgram(program, count, all_.data(), "-DTYPE=int -DVALUE=4", 0, nullptr, nullptr, nullptr, nullptr));
  };
  compile(program_, 1);
  compile(other, 1);
  const auto linked =
      create<Program>(clLinkProgram, devices_.context, 0, nullptr, "", 2, inputs.data(), nullptr, nullptr);
  EXPECT_EQ((std::array{result(linked, 0), result(linked, 1)}), (std::array{4, CL_INVALID_PROGRAM_EXECUTABLE}));
  compile(other, 2);
  EXPECT_EQ(error_code(clLinkProgram, devices_.context, 0, nullptr, "", 2, inputs.data(), nullptr, nullptr),
            CL_INVALID_OPERATION);
}

TEST_F(SeveralDevices, EachHasItsOwnProgramScopeVariables) {
  const Program counter = devices_.program("global int count = 10; kernel void k(global int* v) { *v = ++count; }");
  check(clBuildProgram(counter, 0, nullptr, "-cl-std=CL2.0", nullptr, nullptr));
  EXPECT_EQ((std::array{result(counter, 0), result(counter, 0), result(counter, 1)}), (std::array{11, 12, 11}));
}

}  // namespace
}  // namespace weft::test

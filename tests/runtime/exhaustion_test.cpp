// When memory, threads, descriptors or disk run out, calls fail with an error or work on, and the context stays usable.
#include <dlfcn.h>
#include <gtest/gtest.h>
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <functional>
#include <limits>
#include <numeric>

#include "tests/harness/session.h"

namespace {

std::atomic<int> threads_left = std::numeric_limits<int>::max();

}  // namespace

// Stands in for the C library's function, because RLIMIT_NPROC does not bind root.
extern "C" [[gnu::visibility("default")]] int rationed_create(pthread_t* thread, const pthread_attr_t* attributes,
                                                              void* (*body)(void*),
                                                              void* argument) asm("pthread_create");
int rationed_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*body)(void*), void* argument) {
  static auto* const kReal = reinterpret_cast<decltype(&rationed_create)>(dlsym(RTLD_NEXT, "pthread_create"));
  return threads_left.fetch_sub(1) > 0 ? kReal(thread, attributes, body, argument) : EAGAIN;
}

namespace weft::test {
namespace {

constexpr size_t kItems = size_t{1} << 20;
constexpr const char* kSource = R"(
  kernel void k(global int* v) {
    local int mirror[64];
    mirror[63 - get_local_id(0)] = get_global_id(0) ^ 63;
    barrier(CLK_LOCAL_MEM_FENCE);
    v[get_global_id(0)] = mirror[get_local_id(0)];
  })";

// An application's steps, each of which may be tried again after it fails.
class Application {
 public:
  static constexpr int kSteps = 5;

  cl_int take_steps(int end) {
    for (; next_ < end; ++next_) {
      if (const cl_int code = take_step(); code != CL_SUCCESS) return code;
    }
    return CL_SUCCESS;
  }

  bool is_right() const {
    std::vector<int> expected(kItems);
    std::iota(expected.begin(), expected.end(), 0);
    return result_ == expected;
  }

 private:
  cl_int take_step() {
    cl_int code = CL_SUCCESS;
    switch (next_) {
      case 0:
        return clBuildProgram(program_, 0, nullptr, "", nullptr, nullptr);
      case 1:
        return clCreateKernelsInProgram(program_, 1, kernel_.out(), nullptr);
      case 2:
        *values_.out() = clCreateBuffer(session_.context(), 0, kItems * sizeof(int), nullptr, &code);
        return code;
      case 3:
        return launch();
      default:
        return clEnqueueReadBuffer(session_.queue(), values_, CL_TRUE, 0, kItems * sizeof(int), result_.data(), 0,
                                   nullptr, nullptr);
    }
  }

  cl_int launch() const {
    Event done;
    cl_int code = clSetKernelArg(kernel_, 0, sizeof(cl_mem), values_.address());
    if (code == CL_SUCCESS) code = enqueue(session_.queue(), kernel_, range_, {}, done.out());
    return code == CL_SUCCESS ? clWaitForEvents(1, done.address()) : code;
  }

  Session session_;
  Program program_ = session_.program(kSource);
  Kernel kernel_;
  Memory values_;
  Range range_ = {.global = {kItems}, .local = {64}};
  std::vector<int> result_ = std::vector<int>(kItems);
  int next_ = 0;
};

void set_limit(int resource, rlim_t value) {
  rlimit limit{};
  getrlimit(resource, &limit);
  limit.rlim_cur = std::min(value, limit.rlim_max);
  setrlimit(resource, &limit);
}

// In a new process, calls `starve` before the step `first`, and `relieve` after the first failure or the last step.
void expect_recovery(int first, const std::function<void()>& starve, const std::function<void()>& relieve) {
  constexpr std::array kAllowed = {CL_SUCCESS,
                                   CL_OUT_OF_HOST_MEMORY,
                                   CL_OUT_OF_RESOURCES,
                                   CL_MEM_OBJECT_ALLOCATION_FAILURE,
                                   CL_BUILD_PROGRAM_FAILURE,
                                   CL_COMPILER_NOT_AVAILABLE,
                                   CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST};
  const auto body = [&] {
    alarm(120);
    Application application;
    check(application.take_steps(first));
    starve();
    const cl_int code = application.take_steps(Application::kSteps);
    relieve();
    if (std::ranges::count(kAllowed, code) == 0) check(code);
    check(application.take_steps(Application::kSteps));
    std::exit(application.is_right() ? 0 : 1);
  };
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(body(), ::testing::ExitedWithCode(0), "^$") << "from step " << first;
}

void expect_recovery_from_limit(int first, int resource, const std::function<rlim_t()>& value) {
  expect_recovery(first, [&] { set_limit(resource, value()); }, [&] { set_limit(resource, RLIM_INFINITY); });
}

rlim_t mapped_bytes() {
  rlim_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  return pages * sysconf(_SC_PAGESIZE);
}

class OutOfMemory : public ::testing::TestWithParam<int> {};

TEST_P(OutOfMemory, WithSoManyMebibytesLeft) {
  setenv("WEFT_CACHE", "0", 1);
  for (const int first : {0, 1})
    expect_recovery_from_limit(first, RLIMIT_AS, [] { return mapped_bytes() + (rlim_t{1} << 20) * GetParam(); });
}

INSTANTIATE_TEST_SUITE_P(Exhaustion, OutOfMemory, ::testing::Range(0, 200, 22));

TEST(Exhaustion, AfterAnyNumberOfThreads) {
  setenv("WEFT_CACHE", "0", 1);
  for (int allowed = 0; allowed < 7; ++allowed) {
    SCOPED_TRACE(allowed);
    expect_recovery(0, [&] { threads_left = allowed; }, [] { threads_left = std::numeric_limits<int>::max(); });
  }
}

TEST(Exhaustion, WithNoFileDescriptorLeft) {
  unsetenv("WEFT_CACHE");
  for (const int first : {0, 1}) expect_recovery_from_limit(first, RLIMIT_NOFILE, [] { return 0; });
}

TEST(Exhaustion, WithNoRoomOnDiskTheCacheIsLeftOut) {
  unsetenv("WEFT_CACHE");
  const std::filesystem::path cache = std::filesystem::path(::testing::TempDir()) / "weft-full-disk";
  setenv("WEFT_CACHE_DIR", cache.c_str(), 1);
  expect_recovery(0, [] { set_limit(RLIMIT_FSIZE, 100); }, [] {});
  // A compile that is under way at exit leaves its empty lock file.
  for (const auto& file : std::filesystem::directory_iterator(cache)) EXPECT_EQ(file.file_size(), 0) << file;
  std::filesystem::remove_all(cache);
}

}  // namespace
}  // namespace weft::test

// Weft in someone else's process: settings, threads, forks and floating-point state.
#include <CL/cl_ext.h>
#include <dlfcn.h>
#include <gtest/gtest.h>
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __x86_64__
#include <xmmintrin.h>
#endif

#include <algorithm>
#include <cfenv>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <functional>
#include <map>

#include "tests/harness/session.h"

namespace weft::test {
namespace {

namespace fs = std::filesystem;

// Expects `holds` to return true in a new process with these variables, and its stderr to match `printed`.
void expect_in_new_process(const std::map<std::string, std::string>& variables, const std::function<bool()>& holds,
                           const char* printed = "^$") {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto body = [&] {
    unsetenv("WEFT_LOG");
    for (const auto& [name, value] : variables) setenv(name.c_str(), value.c_str(), 1);
    std::exit(holds() ? 0 : 1);
  };
  EXPECT_EXIT(body(), ::testing::ExitedWithCode(0), printed);
}

bool runs_a_kernel() {
  const Session session;
  const Memory values = session.zeros<int>(1000);
  session.run(session.kernel("kernel void k(global int* v) { v[get_global_id(0)] = 3; }"), {.global = {1000}}, values);
  return session.read<int>(values) == std::vector(1000, 3);
}

cl_uint compute_units() { return info<cl_uint>(clGetDeviceInfo, device(), CL_DEVICE_MAX_COMPUTE_UNITS); }

bool holds_in_fork(const std::function<bool()>& holds) {
  const pid_t child = fork();
  if (child == 0) _exit(holds() ? 0 : 1);
  int status = -1;
  waitpid(child, &status, 0);
  return status == 0;
}

// A sanitizer may have one of its own.
bool weft_has_a_thread() {
  return std::ranges::any_of(fs::directory_iterator("/proc/self/task"), [](const fs::directory_entry& thread) {
    std::string name;
    std::ifstream(thread.path() / "comm") >> name;
    return name.starts_with("weft-");
  });
}

TEST(Guest, BeforeTheFirstBuildOrCommandThereIsNoThreadAndNoCompiler) {
  expect_in_new_process({}, [] {
    const Session session;
    session.program("kernel void k(void) {}");
    session.zeros<int>(compute_units());
    std::vector<float> pixels(1024 * 1024);
    const cl_image_format format{CL_R, CL_FLOAT};
    create<Memory>(clCreateImage2D, session.context(), CL_MEM_COPY_HOST_PTR, &format, 1024, 1024, 0, pixels.data());
    // The threads that shared that copy have been joined, but stay listed for a moment.
    for (int tries = 0; tries < 1000 && weft_has_a_thread(); ++tries) usleep(1000);
    return !weft_has_a_thread() && dlopen("libweft-compiler.so", RTLD_LAZY | RTLD_NOLOAD) == nullptr &&
           holds_in_fork(runs_a_kernel);
  });
}

TEST(Guest, TheAffinityMaskLimitsTheThreads) {
  expect_in_new_process({}, [] {
    cpu_set_t one{};
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
    return compute_units() == 1 && runs_a_kernel();
  });
}

// GCC's OpenMP binds the thread that loads it.
TEST(Guest, OpenMpsBindingOfTheMainThreadHidesNoCpuAndAddsNone) {
  cpu_set_t all{};
  sched_getaffinity(0, sizeof all, &all);
  const auto load_openmp = [] {
    cpu_set_t left{};
    return dlopen("libgomp.so.1", RTLD_NOW) != nullptr && sched_getaffinity(0, sizeof left, &left) == 0 &&
           CPU_COUNT(&left) == 1;
  };
  const auto bind_to_last_cpu = [&] {
    int last = CPU_SETSIZE - 1;
    while (!CPU_ISSET(last, &all)) --last;
    cpu_set_t one{};
    CPU_SET(last, &one);
    return sched_setaffinity(0, sizeof one, &one) == 0;
  };
  const std::map<std::string, std::string> bound{{"OMP_PROC_BIND", "true"}, {"WEFT_THREADS", "2"}};
  const cl_uint expected = std::min(CPU_COUNT(&all), 2);
  expect_in_new_process(bound, [&] { return load_openmp() && compute_units() == expected && runs_a_kernel(); });
  expect_in_new_process(bound, [&] { return bind_to_last_cpu() && load_openmp() && compute_units() == 1; });
  expect_in_new_process({}, [&] {
    const bool is_bound = bind_to_last_cpu();
    setenv("GOMP_CPU_AFFINITY", (std::to_string(sched_getcpu()) + " 0-1").c_str(), 1);
    return is_bound && load_openmp() && compute_units() == 1;
  });
  expect_in_new_process(bound, [&] { return load_openmp() && bind_to_last_cpu() && compute_units() == 1; });
}

#ifdef __x86_64__
constexpr const char* kOldestIsa = "sse4.1";
constexpr unsigned kHostileState = (_MM_MASK_MASK & ~_MM_MASK_DIV_ZERO) | _MM_ROUND_UP | _MM_FLUSH_ZERO_ON;
unsigned float_state() { return _mm_getcsr(); }
void set_float_state(unsigned state) { _mm_setcsr(state); }
#else
constexpr const char* kOldestIsa = "armv8.0";
// It rounds up, flushes denormals and has only one NaN.
constexpr unsigned kHostileState = FE_UPWARD | 3U << 24;
unsigned float_state() {
  std::fenv_t state;
  std::fegetenv(&state);
  return state.__fpcr;
}
void set_float_state(unsigned control) {
  const std::fenv_t state{.__fpcr = control, .__fpsr = 0};
  std::fesetenv(&state);
}
#endif

TEST(Guest, KernelsIgnoreAndKeepTheHostsFloatingPointState) {
  const Session session;
  const Kernel add = session.kernel("kernel void k(global float* v) { v[0] += v[1]; v[2] += v[2]; v[3] /= v[4]; }");
  const Memory bits = session.buffer<cl_uint>({0x3f800000, 0x30800000, 0x100, 0x3f800000, 0});
  const unsigned before = float_state();
  session.run(add, {.global = {1}}, session.zeros<float>(5));
  set_float_state(kHostileState);
  session.run(add, {.global = {1}}, bits);
  const unsigned after = float_state();
  set_float_state(before);
  EXPECT_EQ(after, kHostileState);
  EXPECT_EQ(session.read<cl_uint>(bits), (std::vector<cl_uint>{0x3f800000, 0x30800000, 0x200, 0x7f800000, 0}));
}

TEST(Guest, StartingTimingAndSharingLeaveTheFloatingPointFlagsAlone) {
  for (const int flags : {0, FE_INVALID | FE_DIVBYZERO}) {
    expect_in_new_process({}, [&] {
      const std::vector<float> host(3 << 20);
      std::feclearexcept(FE_ALL_EXCEPT);
      std::feraiseexcept(flags);
      const Session session;
      const Kernel add = session.kernel("kernel void k(global float* v) { v[get_global_id(0)] += 0.1f; }");
      const Memory values = session.buffer(host);
      for (int launch = 0; launch < 100; ++launch) {
        std::fesetround(launch % 2 == 0 ? FE_UPWARD : FE_TONEAREST);
        session.run(add, {.global = {host.size()}}, values);
        session.read<float>(values);
      }
      return std::fetestexcept(FE_ALL_EXCEPT) == flags;
    });
  }
}

// Conversions that the CPU lacks are routines, which raise their exceptions in the x87 unit.
TEST(Guest, KernelsNeitherSetNorSpringTheHostsX87Traps) {
  const Session session;
  const Kernel narrow = session.kernel(R"(
    #pragma OPENCL EXTENSION cl_khr_fp16 : enable
    kernel void k(global double* v) { v[0] = (half)v[0]; v[1] = (half)v[1]; })");
  const Memory values = session.buffer<double>({1e300, 1e-300});
  set_arguments(narrow, values);
  // Only this queue is sure to run its commands on this thread.
  const Queue here = session.make_queue(CL_QUEUE_THREAD_LOCAL_EXEC_ENABLE_INTEL);
  std::feclearexcept(FE_ALL_EXCEPT);
  const int traps = feenableexcept(FE_OVERFLOW) < 0 ? 0 : FE_OVERFLOW;  // Few Arm CPUs have any.
  const cl_int code = enqueue(here, narrow, {.global = {1}});
  const int raised = std::fetestexcept(FE_OVERFLOW | FE_UNDERFLOW);
  EXPECT_EQ(fedisableexcept(FE_OVERFLOW), traps);
  EXPECT_EQ(code, CL_SUCCESS);
  EXPECT_EQ(raised, 0);
  EXPECT_EQ(session.read<double>(values), (std::vector<double>{INFINITY, 0}));
}

TEST(Settings, TheDeviceAnswersAsAGpuOnRequest) {
  expect_in_new_process({{"WEFT_DEVICE_TYPE", "gpu"}}, [] {
    cl_device_id found = nullptr;
    check(clGetDeviceIDs(platform(), CL_DEVICE_TYPE_GPU, 1, &found, nullptr));
    return info<cl_device_type>(clGetDeviceInfo, found, CL_DEVICE_TYPE) == CL_DEVICE_TYPE_GPU;
  });
}

TEST(Settings, ThreadsAndInstructionSetAreCapped) {
  expect_in_new_process({{"WEFT_THREADS", "1"}, {"WEFT_ISA", kOldestIsa}}, [] {
    return compute_units() == 1 && info<cl_uint>(clGetDeviceInfo, device(), CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT) == 4;
  });
}

TEST(Settings, TheWidthIsForcedAndLogged) {
  expect_in_new_process({{"WEFT_LOG", "errors,vectorizer"}, {"WEFT_WIDTH", "2"}}, runs_a_kernel,
                        "weft: kernel k .*, width 2[,)]");
  expect_in_new_process({{"WEFT_LOG", "vectorizer"}, {"WEFT_VECTORIZE", "0"}}, runs_a_kernel,
                        "weft: kernel k .*, width 1[,)]");
}

TEST(Settings, ErrorsArePrintedOnlyOnRequest) {
  const auto bad_call = [] { return clEnqueueMarker(Session().queue(), nullptr) == CL_INVALID_VALUE; };
  expect_in_new_process({}, bad_call);
  expect_in_new_process({{"WEFT_LOG", "errors"}}, bad_call, "weft: clEnqueueMarker: event is null");
}

TEST(Settings, AValueThatMakesNoSenseIsNamedAndIgnored) {
  expect_in_new_process(
      {{"WEFT_THREADS", "2x"}}, [] { return compute_units() >= 1; }, "WEFT_THREADS should be a positive number");
}

// Whether a run with `variables`, whose values begin with a new folder if they begin with a slash, fills only
// `expected`.
void expect_cache_in(const std::string& expected, const std::map<std::string, std::string>& variables) {
  expect_in_new_process({}, [&] {
    const std::string root = ::testing::TempDir() + "weft-cache-test-" + std::to_string(getpid());
    for (const char* name : {"WEFT_CACHE", "WEFT_CACHE_DIR", "XDG_CACHE_HOME"}) unsetenv(name);
    for (const auto& [name, value] : variables)
      setenv(name.c_str(), (value.starts_with('/') ? root + value : value).c_str(), 1);
    const bool ran = runs_a_kernel();
    const bool right = expected.empty() ? !fs::exists(root) : !fs::is_empty(root + expected);
    fs::remove_all(root);
    return ran && right;
  });
}

TEST(Settings, TheCacheFollowsXdgAndCanBeMovedOrTurnedOff) {
  expect_cache_in("/home/.cache/weft", {{"HOME", "/home"}, {"XDG_CACHE_HOME", "relative"}});
  expect_cache_in("/xdg/weft", {{"HOME", "/home"}, {"XDG_CACHE_HOME", "/xdg"}});
  expect_cache_in("/moved", {{"XDG_CACHE_HOME", "/xdg"}, {"WEFT_CACHE_DIR", "/moved"}});
  expect_cache_in("", {{"WEFT_CACHE_DIR", "/moved"}, {"WEFT_CACHE", "0"}});
}

}  // namespace
}  // namespace weft::test

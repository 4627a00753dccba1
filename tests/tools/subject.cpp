// An ordinary application. Its kernel, `k` or $SUBJECT_KERNEL, comes from a file, and takes global int*, int and
// perhaps local int*.
//
//   subject run FILE [OPTIONS]   launches 8 work-items in groups of 4, and prints their results
//   subject binary FILE          the same, from a program binary
//   subject hot FILE             20 long launches
//   subject graph FILE           commands in two queues that depend on each other, and a failed call
//   subject replay FILE          a command buffer with a fill and the launch
//   subject exit FILE            exits while the kernel runs
//   subject crash FILE           ends without running exit handlers
//   subject fork FILE            a parent and its child both run the kernel

#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <iostream>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

#include "tests/harness/command_buffer.h"
#include "tests/harness/session.h"

namespace weft::test {
namespace {

std::string read_file(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

Program load_binary(const Session& session, const std::string& bytes) {
  cl_device_id target = device();
  const size_t size = bytes.size();
  const auto* data = reinterpret_cast<const unsigned char*>(bytes.data());
  Program program(clCreateProgramWithBinary(session.context(), 1, &target, &size, &data, nullptr, nullptr));
  check(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
  return program;
}

void run_graph(const Session& session, cl_kernel kernel, cl_mem results) {
  const Queue unordered = session.make_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  cl_event gate = clCreateUserEvent(session.context(), nullptr);
  cl_event filled = nullptr;
  const cl_int zero = 0;
  check(clEnqueueFillBuffer(unordered, results, &zero, sizeof zero, 0, sizeof zero, 1, &gate, &filled));
  check(clEnqueueBarrierWithWaitList(unordered, 0, nullptr, nullptr));
  check(enqueue(session.queue(), kernel, {.global = {8}, .local = {4}}, {filled}));
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  session.read<int>(results);
  check(clFinish(unordered));

  cl_event failure = clCreateUserEvent(session.context(), nullptr);
  check(clEnqueueMarkerWithWaitList(unordered, 1, &failure, nullptr));
  check(clSetUserEventStatus(failure, -1));
  check(clFinish(unordered));
  clBuildProgram(session.program("#error \"quoted\"\n"), 0, nullptr, "-DA=\x01\xff\xc3\xa9\xed\xa0\x80\\", nullptr,
                 nullptr);
}

void replay(const Session& session, cl_kernel kernel, cl_mem results) {
  const CommandBuffer commands(session.queue());
  commands.record(WEFT_KHR(clCommandFillBufferKHR), {}, results, "", 1, 0, 4);
  commands.launch(kernel, {.global = {8}, .local = {4}});
  commands.finalize();
  commands.replay();
  check(clFinish(session.queue()));
}

void run(const std::string& scenario, const std::string& file, const std::string& options) {
  const Session session;
  const Program program = scenario == "binary" ? load_binary(session, file) : session.build(file, options);
  const char* name = std::getenv("SUBJECT_KERNEL");
  const Kernel kernel = Session::kernel(program, name != nullptr ? name : "k");
  const pid_t child = scenario == "fork" ? fork() : 0;
  const Memory results = session.zeros<int>(1 << 16);
  set_arguments(kernel, results, scenario == "hot" ? 1000 : 10);
  if (info<cl_uint>(clGetKernelInfo, kernel.get(), CL_KERNEL_NUM_ARGS) == 3)
    set_argument(kernel, 2, Local{256 * sizeof(int)});

  if (scenario == "graph") return run_graph(session, kernel, results);
  if (scenario == "replay") return replay(session, kernel, results);
  if (scenario == "hot") {
    for (int launch = 0; launch < 20; ++launch) session.run(kernel, {.global = {1 << 16}, .local = {256}});
    return;
  }
  if (scenario == "exit") {
    check(enqueue(session.queue(), kernel, {.global = {1}}));
    check(clFlush(session.queue()));
    // The kernel says that it has started.
    auto* values = static_cast<volatile int*>(clEnqueueMapBuffer(session.make_queue(), results, CL_TRUE, CL_MAP_READ, 0,
                                                                 sizeof(int), 0, nullptr, nullptr, nullptr));
    while (values[0] == 0) std::this_thread::yield();
    std::exit(0);
  }
  session.run(kernel, {.global = {8}, .local = {4}});
  const std::vector<int> values = session.read<int>(results);
  for (int index = 0; index < 8; ++index) std::cout << values[index] << (index == 7 ? '\n' : ' ');
  if (scenario == "crash") _exit(0);
  if (child != 0) waitpid(child, nullptr, 0);
}

}  // namespace
}  // namespace weft::test

int main(int argc, char** argv) {
  try {
    weft::test::run(argv[1], weft::test::read_file(argv[2]), argc > 3 ? argv[3] : "");
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}

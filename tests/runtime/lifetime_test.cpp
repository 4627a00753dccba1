// What a command keeps alive after the application has released it, and when destructor callbacks come.
#include <gmock/gmock.h>

#include <array>
#include <functional>
#include <future>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include "tests/harness/device_test.h"

namespace weft::test {
namespace {

constexpr std::array<size_t, 3> kOrigin = {0, 0, 0};
constexpr std::array<size_t, 3> kRegion = {1, 1, 1};

// Notes the status that a command has when an object is destroyed.
struct Witness {
  template <class Raw>
  static void CL_CALLBACK notify(Raw /*object*/, void* state) {
    auto& witness = *static_cast<Witness*>(state);
    witness.status.set_value(info<cl_int>(clGetEventInfo, witness.command, CL_EVENT_COMMAND_EXECUTION_STATUS));
  }

  Event command;
  std::promise<cl_int> status;
};

class LifetimeTest : public DeviceTest {
 protected:
  // Enqueues one command that uses the memory object, with a wait list of one.
  using Use = std::function<cl_int(cl_mem, const cl_event* gate, cl_event* done)>;

  // The application lets go of `memory` and of `parent`, whose bytes it shares, before the command can start.
  void expect_held(const Use& use, Memory memory, Memory parent = {}) const {
    Witness witness;
    check(clSetMemObjectDestructorCallback(parent.get() != nullptr ? parent : memory, Witness::notify, &witness));
    const auto gate = create<Event>(clCreateUserEvent, context());
    check(use(memory, gate.address(), witness.command.out()));
    parent.reset();
    memory.reset();
    check(clSetUserEventStatus(gate, CL_COMPLETE));
    EXPECT_EQ(witness.status.get_future().get(), CL_COMPLETE);
  }

  Memory image(cl_mem buffer = nullptr) const {
    const cl_image_format format = {CL_R, CL_SIGNED_INT32};
    cl_image_desc description{};
    description.image_type = buffer != nullptr ? CL_MEM_OBJECT_IMAGE1D_BUFFER : CL_MEM_OBJECT_IMAGE1D;
    description.image_width = 1;
    description.buffer = buffer;
    return create<Memory>(clCreateImage, context(), 0, &format, &description, nullptr);
  }

  // The kernel and its program are released too.
  Use launch(const std::string& parameter, size_t items = 1) const {
    return [=, this](cl_mem memory, const cl_event* gate, cl_event* done) {
      const Kernel launched = kernel("kernel void k(" + parameter + " argument) {}", "-cl-std=CL2.0");
      set_arguments(launched, memory);
      return enqueue(queue(), launched, {.global = {items}}, {*gate}, done);
    };
  }

  Use migrate() const {
    return [this](cl_mem memory, const cl_event* gate, cl_event* done) {
      const std::array<cl_mem, 3> all = {other_buffer_, other_image_, memory};
      return clEnqueueMigrateMemObjects(queue(), all.size(), all.data(), 0, 1, gate, done);
    };
  }

  const Memory other_buffer_ = zeros<int>(1);
  const Memory other_image_ = image();
  std::array<int, 4> host_{};
};

TEST_F(LifetimeTest, EveryCommandHoldsItsBuffersAndTheirParents) {
  cl_command_queue q = queue();
  const size_t* origin = kOrigin.data();
  const size_t* region = kRegion.data();
  int* host = host_.data();
  const std::map<std::string, Use> uses = {
      {"read", [&](cl_mem m, auto... e) { return clEnqueueReadBuffer(q, m, CL_FALSE, 0, 4, host, 1, e...); }},
      {"write", [&](cl_mem m, auto... e) { return clEnqueueWriteBuffer(q, m, CL_FALSE, 0, 4, host, 1, e...); }},
      {"copy from", [&](cl_mem m, auto... e) { return clEnqueueCopyBuffer(q, m, other_buffer_, 0, 0, 4, 1, e...); }},
      {"copy to", [&](cl_mem m, auto... e) { return clEnqueueCopyBuffer(q, other_buffer_, m, 0, 0, 4, 1, e...); }},
      {"rectangle",
       [&](cl_mem m, auto... e) {
         return clEnqueueReadBufferRect(q, m, CL_FALSE, origin, origin, region, 0, 0, 0, 0, host, 1, e...);
       }},
      {"to image",
       [&](cl_mem m, auto... e) { return clEnqueueCopyBufferToImage(q, m, other_image_, 0, origin, region, 1, e...); }},
      {"fill", [&](cl_mem m, auto... e) { return clEnqueueFillBuffer(q, m, host, 4, 0, 4, 1, e...); }},
      {"map",
       [&](cl_mem m, auto... e) {
         cl_int code = CL_SUCCESS;
         clEnqueueMapBuffer(q, m, CL_FALSE, CL_MAP_READ, 0, 4, 1, e..., &code);
         return code;
       }},
      {"unmap",
       [&](cl_mem m, auto... e) {
         void* mapped = clEnqueueMapBuffer(q, m, CL_TRUE, CL_MAP_READ, 0, 4, 0, nullptr, nullptr, nullptr);
         return clEnqueueUnmapMemObject(q, m, mapped, 1, e...);
       }},
      {"migrate", migrate()},
      {"native kernel",
       [&](cl_mem m, auto... e) {
         void* arguments = static_cast<void*>(&m);
         const void* place = arguments;
         return clEnqueueNativeKernel(q, [](void*) {}, arguments, sizeof(cl_mem), 1, &m, &place, 1, e...);
       }},
      {"kernel", launch("global int*")},
      {"empty kernel", launch("global int*", 0)},
  };
  for (const auto& [name, use] : uses) {
    SCOPED_TRACE(name);
    expect_held(use, zeros<int>(1));
    Memory parent = zeros<int>(2);
    const cl_buffer_region part = {0, 4};
    auto child = create<Memory>(clCreateSubBuffer, parent, 0, CL_BUFFER_CREATE_TYPE_REGION, &part);
    expect_held(use, std::move(child), std::move(parent));
  }
}

TEST_F(LifetimeTest, EveryCommandHoldsItsImagesAndTheirParents) {
  cl_command_queue q = queue();
  const size_t* origin = kOrigin.data();
  const size_t* region = kRegion.data();
  int* host = host_.data();
  const std::map<std::string, Use> uses = {
      {"write",
       [&](cl_mem m, auto... e) { return clEnqueueWriteImage(q, m, CL_FALSE, origin, region, 0, 0, host, 1, e...); }},
      {"copy",
       [&](cl_mem m, auto... e) { return clEnqueueCopyImage(q, m, other_image_, origin, origin, region, 1, e...); }},
      {"fill", [&](cl_mem m, auto... e) { return clEnqueueFillImage(q, m, host, origin, region, 1, e...); }},
      {"map",
       [&](cl_mem m, auto... e) {
         cl_int code = CL_SUCCESS;
         size_t pitch = 0;
         clEnqueueMapImage(q, m, CL_FALSE, CL_MAP_READ, origin, region, &pitch, nullptr, 1, e..., &code);
         return code;
       }},
      {"migrate", migrate()},
  };
  for (const auto& [name, use] : uses) {
    SCOPED_TRACE(name);
    expect_held(use, image());
    Memory parent = zeros<int>(1);
    Memory child = image(parent);
    expect_held(use, std::move(child), std::move(parent));
  }
  expect_held(launch("image1d_t"), image());
}

TEST_F(LifetimeTest, AKernelHoldsItsPipes) {
  expect_held(launch("pipe int"), create<Memory>(clCreatePipe, context(), 0, 4, 4, nullptr));
}

TEST_F(LifetimeTest, AKernelOutlastsItsSamplerQueuesAndContext) {
  cl_device_id id = device();
  auto own = create<Context>(clCreateContext, nullptr, 1, &id, nullptr, nullptr);
  std::promise<void> destroyed;
  check(clSetContextDestructorCallback(
      own, [](cl_context, void* state) { static_cast<std::promise<void>*>(state)->set_value(); }, &destroyed));
  auto gate = create<Event>(clCreateUserEvent, own);
  {
    const char* source = R"(
      kernel void k(global int* out, sampler_t sampler, queue_t queue) {
        enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1), ^{ *out = 7; });
      })";
    const auto built = create<Program>(clCreateProgramWithSource, own, 1, &source, nullptr);
    check(clBuildProgram(built, 0, nullptr, "-cl-std=CL2.0", nullptr, nullptr));
    const std::array<cl_queue_properties, 3> on_device = {
        CL_QUEUE_PROPERTIES, CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0};
    const Kernel launched = kernel(built, "k");
    const auto out = create<Memory>(clCreateBuffer, own, CL_MEM_USE_HOST_PTR, sizeof(int), host_.data());
    set_arguments(launched, out, create<Sampler>(clCreateSamplerWithProperties, own, nullptr),
                  create<Queue>(clCreateCommandQueueWithProperties, own, id, on_device.data()));
    check(enqueue(create<Queue>(clCreateCommandQueueWithProperties, own, id, nullptr), launched, {.global = {1}},
                  {gate}));
  }
  own.reset();
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  gate.reset();
  destroyed.get_future().wait();
  EXPECT_EQ(host_[0], 7);
}

TEST_F(LifetimeTest, AProgramsVariablesAreDestroyedOnlyAfterItsLaunches) {
  const Memory out = zeros<int>(1);
  const auto gate = create<Event>(clCreateUserEvent, context());
  Kernel launched = kernel(R"(
    struct Lamp { int on = 1; ~Lamp() { on = -1; } } lamp;
    kernel void k(global int* out) { *out = lamp.on; })",
                           "-cl-std=CLC++");
  set_arguments(launched, out);
  check(enqueue(queue(), launched, {.global = {1}}, {gate}));
  launched.reset();
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_EQ(read<int>(out)[0], 1);
}

TEST_F(LifetimeTest, ADestructorCallbackFollowsTheCommandsOwnCallbacks) {
  struct Calls {
    bool heard_of_the_end = false;
    std::promise<bool> in_order;
  } calls;
  Memory memory = zeros<int>(1);
  const auto gate = create<Event>(clCreateUserEvent, context());
  Event done;
  check(clEnqueueFillBuffer(queue(), memory, host_.data(), 4, 0, 4, 1, gate.address(), done.out()));
  const auto ended = [](cl_event, cl_int, void* state) { static_cast<Calls*>(state)->heard_of_the_end = true; };
  const auto destroyed = [](cl_mem, void* state) {
    auto& seen = *static_cast<Calls*>(state);
    seen.in_order.set_value(seen.heard_of_the_end);
  };
  check(clSetEventCallback(done, CL_COMPLETE, ended, &calls));
  check(clSetMemObjectDestructorCallback(memory, destroyed, &calls));
  memory.reset();
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_TRUE(calls.in_order.get_future().get());
}

TEST_F(LifetimeTest, ADestructorCallbackFindsTheCommandCompleteWhoeverLetsGoLast) {
  for (int round = 0; round < 2000; ++round) {
    Witness witness;
    Memory memory = zeros<int>(1);
    check(clSetMemObjectDestructorCallback(memory, Witness::notify, &witness));
    check(clEnqueueFillBuffer(queue(), memory, host_.data(), 4, 0, 4, 0, nullptr, witness.command.out()));
    while (info<cl_int>(clGetEventInfo, witness.command, CL_EVENT_COMMAND_EXECUTION_STATUS) > CL_RUNNING)
      std::this_thread::yield();
    memory.reset();
    ASSERT_EQ(witness.status.get_future().get(), CL_COMPLETE);
  }
}

}  // namespace
}  // namespace weft::test

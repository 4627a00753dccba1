// Pointers into SVM and into the host's own memory.
#include "tests/runtime/shared_memory.h"

#include <array>
#include <vector>

#include "tests/check/check_test.h"

namespace weft::test {
namespace {

class SharedMemory : public CheckTest {
 protected:
  SharedMemory() { options_ = "-cl-std=CL3.0"; }
  ~SharedMemory() override {
    for (void* allocation : allocations_) clSVMFree(context(), allocation);
  }

  template <class T>
  T* allocate(size_t count) {
    allocations_.push_back(clSVMAlloc(context(), CL_MEM_SVM_FINE_GRAIN_BUFFER, count * sizeof(T), 0));
    return static_cast<T*>(allocations_.back());
  }

  void pass(const void* pointer) {
    set_arguments_ = [pointer](cl_kernel k) { check(clSetKernelArgSVMPointer(k, 0, pointer)); };
  }

  static constexpr const char* kFollow = R"(typedef struct { global int* to; } Link;
    kernel void k(global Link* link) {
      link->to[get_global_id(0) «+ 1|»] = 5;  // error
    })";

 private:
  std::vector<void*> allocations_;
};

TEST_F(SharedMemory, APointerIntoAnAllocationMayReachAllOfIt) {
  pass(allocate<int>(kItems) + 10);
  expect_bug("kernel void k(global int* p) {\np[(int)get_global_id(0) - «11|10»] = 1;  // error\n}",
             {"before the start of 'p'", "seen 1 time"});
}

TEST_F(SharedMemory, ALoadedPointerIsCheckedAgainstItsAllocation) {
  int** link = allocate<int*>(1);
  *link = allocate<int>(kItems);
  pass(link);
  expect_bug(kFollow, {"write past the end of an SVM allocation", "index 64 "});
  EXPECT_EQ((*link)[0], 5);
}

TEST_F(SharedMemory, TheHostsOwnMemoryMayBeUsed) {
  std::array<int, kItems> values{};
  int* link = values.data();
  pass(&link);
  expect_clean(form_of(kFollow, true));
  EXPECT_EQ(values.back(), 5);
}

TEST_F(SharedMemory, ALoadedNullPointerIsReported) {
  int** link = allocate<int*>(1);
  *link = nullptr;
  pass(link);
  EXPECT_THAT(report_of(form_of(kFollow, true)), HasSubstr("write through a null pointer"));
}

constexpr const char* kWrite = "kernel void k(global int* p) {\np[get_global_id(0)] = 1;\n}";

TEST_F(SharedMemory, AnArgumentThatHasBeenFreedIsReportedThoughOthersWereAllocatedSince) {
  Shared<int> values = svm<int>(context(), kItems + 2);
  pass(values.get() + 2);
  expect_clean(kWrite);
  values.reset();
  for (int turn = 0; turn < 10; ++turn) allocate<int>(kItems + 2);
  EXPECT_THAT(report_of(kWrite), ::testing::AllOf(HasSubstr(":2:21: error: write of 'p', which has been freed"),
                                                  HasSubstr("index 2 of 'p', which has 66 elements")));
  expect_clean("kernel void k(global int* p) {\nif (get_global_id(0) == 1000) *p = 1;\n}");
}

TEST_F(SharedMemory, ALoadedPointerIntoFreedUsmIsReported) {
  int** link = allocate<int*>(1);
  *link = static_cast<int*>(WEFT_EXTENSION(clHostMemAllocINTEL)(context(), nullptr, kItems * sizeof(int), 0, nullptr));
  pass(link);
  expect_clean(form_of(kFollow, true));
  check(WEFT_EXTENSION(clMemBlockingFreeINTEL)(context(), *link));
  EXPECT_THAT(report_of(form_of(kFollow, true)), HasSubstr("write of an SVM allocation, which has been freed"));
}

TEST_F(SharedMemory, AFreeMustWaitForTheKernel) {
  for (const bool waits : {false, true}) {
    void* values = clSVMAlloc(context(), kCoarse, kItems * sizeof(int), 0);
    const Kernel compiled = kernel(kWrite);
    set_pointers(compiled, values);
    const std::string report = printed_by([&] {
      const auto gate = create<Event>(clCreateUserEvent, context());
      Event launched;
      check(enqueue(queue(), compiled, range_, {gate}, launched.out()));
      if (waits) check(clEnqueueSVMFree(queue(), 1, &values, nullptr, nullptr, 0, nullptr, nullptr));
      if (!waits) clSVMFree(context(), values);
      check(clSetUserEventStatus(gate, CL_COMPLETE));
      return launched;
    });
    EXPECT_EQ(report.find("which has been freed") == std::string::npos, waits) << report;
    EXPECT_EQ(status_, waits ? CL_COMPLETE : CL_OUT_OF_RESOURCES);
  }
}

TEST_F(SharedMemory, ACopyOrFillOfFreedMemoryIsReported) {
  Shared<int> values = svm<int>(context(), kItems);
  int* pointer = values.get() + 1;
  int own = 0;
  const auto copy = [&] {
    Event event;
    check(clEnqueueSVMMemcpy(queue(), CL_FALSE, &own, pointer, sizeof own, 0, nullptr, event.out()));
    return event;
  };
  const auto fill = [&] {
    Event event;
    check(clEnqueueSVMMemFill(queue(), pointer, &own, sizeof own, sizeof own, 0, nullptr, event.out()));
    return event;
  };
  EXPECT_EQ(printed_by(copy), "");
  EXPECT_EQ(printed_by(fill), "");
  values.reset();
  EXPECT_EQ(printed_by(copy),
            "weft: error: a copy reads an SVM allocation, which has been freed\n  from byte 4 of its 256\n");
  EXPECT_THAT(printed_by(fill), HasSubstr("a fill writes an SVM allocation, which has been freed"));
  EXPECT_EQ(status_, CL_OUT_OF_RESOURCES);
}

}  // namespace
}  // namespace weft::test

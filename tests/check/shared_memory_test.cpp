// Pointers into SVM and into the host's own memory.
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

}  // namespace
}  // namespace weft::test

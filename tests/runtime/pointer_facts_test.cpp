// What a launch assumes about pointers: all that is known, and no more. Needs WEFT_SPECIALIZE=always and
// WEFT_LOG=vectorizer.
#include <gmock/gmock.h>
#include <sys/mman.h>

#include <algorithm>
#include <string>
#include <vector>

#include "tests/harness/device_test.h"
#include "tests/runtime/shared_memory.h"

namespace weft::test {
namespace {

using ::testing::Each;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr const char* kOwnCopy = "a copy of its own";
constexpr size_t kItems = 64;

class PointerFacts : public DeviceTest {
 protected:
  // Returns what was logged.
  std::string launch(cl_kernel target) const {
    ::testing::internal::CaptureStderr();
    const cl_int code = enqueue(queue(), target, {.global = {kItems}});
    clFinish(queue());
    std::string log = ::testing::internal::GetCapturedStderr();
    check(code);
    return log;
  }

  // Adds 1 through `a`, and then stores what `b` has.
  Kernel write_then_read() const {
    return kernel(R"(
      kernel void k(global int* a, global int* b) {
        size_t i = get_global_id(0);
        int before = b[i];
        a[i] += 1;
        a[i] = 10 * b[i] + before;
      })");
  }

  Kernel counter(int bin) const {
    return kernel("kernel void k(global int* bins) { atomic_inc(&bins[" + std::to_string(bin) +
                  " + (int)get_global_id(0) % 2]); }");
  }
};

TEST_F(PointerFacts, PointersIntoTwoAllocationsAreKnownToBeApart) {
  const Shared<int> first = svm<int>(context(), kItems + 1);
  const Shared<int> second = svm<int>(context(), kItems);
  std::fill_n(second.get(), kItems, 2);
  const Kernel target = write_then_read();
  set_pointers(target, &first[1], second.get());
  EXPECT_THAT(launch(target), HasSubstr("disjoint buffers"));
  EXPECT_EQ(first[kItems], 22);

  set_pointers(target, second.get(), second.get());
  launch(target);
  EXPECT_THAT(std::vector(&second[0], &second[kItems]), Each(32));
}

TEST_F(PointerFacts, SystemPointersMayMeet) {
  std::vector<int> values(kItems);
  const Kernel target = write_then_read();
  set_pointers(target, values.data(), values.data());
  launch(target);
  EXPECT_THAT(values, Each(10));
}

TEST_F(PointerFacts, APointerMayMeetABufferOnTheSameMemory) {
  const Shared<int> values = svm<int>(context(), kItems);
  const auto view = create<Memory>(clCreateBuffer, context(), CL_MEM_USE_HOST_PTR, 4 * kItems, values.get());
  const Kernel target = write_then_read();
  set_pointers(target, values.get());
  set_argument(target, 1, view);
  launch(target);
  EXPECT_THAT(read<int>(view), Each(10));
}

TEST_F(PointerFacts, APointerMayReachBackIntoAnothersPartOfAnAllocation) {
  const Shared<int> values = svm<int>(context(), 2 * kItems);
  const Kernel target = kernel(R"(
    kernel void k(global int* a, global int* b) {
      long i = get_global_id(0);
      a[i] = 1;
      b[i - 64] = 2;
      a[i] += 10;
    })");
  set_pointers(target, &values[0], &values[kItems]);
  launch(target);
  EXPECT_THAT(std::vector(&values[0], &values[kItems]), Each(12));
}

TEST_F(PointerFacts, OnlyAWholeAllocationThatNobodyWatchesIsCountedInCopies) {
  const Shared<int> coarse = svm<int>(context(), 4, kCoarse);
  const Shared<int> fine = svm<int>(context(), 4);
  std::vector<int> system(4);
  const auto count = [&](int* pointer, int bin) {
    const Kernel target = counter(bin);
    set_pointers(target, pointer);
    const std::string log = launch(target);
    EXPECT_EQ(pointer[bin], kItems / 2);
    pointer[bin] = 0;
    return log;
  };
  EXPECT_THAT(count(coarse.get(), 0), HasSubstr(kOwnCopy));
  EXPECT_THAT(count(&coarse[2], -2), Not(HasSubstr(kOwnCopy)));
  EXPECT_THAT(count(fine.get(), 0), Not(HasSubstr(kOwnCopy)));
  EXPECT_THAT(count(system.data(), 0), Not(HasSubstr(kOwnCopy)));

  const Kernel target = counter(0);
  const auto view = create<Memory>(clCreateBuffer, context(), CL_MEM_USE_HOST_PTR, 16, fine.get());
  set_argument(target, 0, view);
  EXPECT_THAT(launch(target), Not(HasSubstr(kOwnCopy)));
}

TEST_F(PointerFacts, ALoadedPointerSeesWhatWasCountedThroughAnArgument) {
  const Shared<int> bins = svm<int>(context(), kItems, kCoarse);
  const Shared<int*> table = svm<int*>(context(), 1, kCoarse);
  const Shared<int> seen = svm<int>(context(), kItems, kCoarse);
  table[0] = bins.get();
  const Kernel target = kernel(R"(
    kernel void k(global int* bins, global int* global* table, global int* seen) {
      size_t i = get_global_id(0);
      atomic_inc(&bins[i]);
      seen[i] = table[0][i];
    })",
                               "-cl-std=CL2.0");
  set_pointers(target, bins.get(), table.get(), seen.get());
  launch(target);
  EXPECT_THAT(std::vector(&seen[0], &seen[kItems]), Each(1));
}

// An index of 32 bits wraps within one vector, in an array of which only the first and the last page exist.
TEST_F(PointerFacts, AnArrayOfUnknownSizeMayBeLongerThanAnIndexCanCount) {
  constexpr size_t kPage = 4096;
  constexpr size_t kBytes = size_t{1} << 32;
  auto* huge = static_cast<char*>(mmap(nullptr, kBytes + kPage, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  ASSERT_NE(huge, MAP_FAILED);
  for (char* page : {huge, huge + kBytes - kPage}) ASSERT_EQ(mprotect(page, kPage, PROT_READ | PROT_WRITE), 0);
  const Shared<char*> table = svm<char*>(context(), 1);
  table[0] = huge;

  struct Way {
    std::string parameter;
    std::string pointer;
    const void* argument;  // Null to pass the address by value.
  };
  char mark = 0;
  for (const Way& way : std::vector<Way>{{"global char* p", "p", huge},
                                         {"global char* global* table", "table[0]", table.get()},
                                         {"struct Holder holder", "holder.p", nullptr},
                                         {"ulong address", "((global char*)address)", nullptr}}) {
    SCOPED_TRACE(way.parameter);
    const Kernel target = kernel("struct Holder { global char* p; }; kernel void k(" + way.parameter +
                                     ", char mark) { " + way.pointer + "[(uint)get_global_id(0) - 3] = mark; }",
                                 "-cl-std=CL2.0");
    check(way.argument == nullptr ? clSetKernelArg(target, 0, sizeof huge, static_cast<void*>(&huge))
                                  : clSetKernelArgSVMPointer(target, 0, way.argument));
    set_argument(target, 1, ++mark);
    launch(target);
    EXPECT_THAT(std::vector(huge + kBytes - 3, huge + kBytes), Each(mark));
    EXPECT_THAT(std::vector(huge, huge + kItems - 3), Each(mark));
  }
  munmap(huge, kBytes + kPage);
}

TEST_F(PointerFacts, ImagesAndChoicesBetweenArgumentsAreNotPointersOfTheKernelsOwn) {
  const cl_image_format format{CL_R, CL_FLOAT};
  cl_image_desc description{};
  description.image_type = CL_MEM_OBJECT_IMAGE1D;
  description.image_width = kItems;
  const auto image = create<Memory>(clCreateImage, context(), 0, &format, &description, nullptr);
  const Shared<float> values = svm<float>(context(), kItems);
  const Kernel target = kernel(R"(
    kernel void k(global float* a, global float* b, read_only image1d_t image) {
      int i = get_global_id(0);
      float* chosen = i & 1 ? a : b;
      chosen[i] = read_imagef(image, i).x;
    })",
                               "-cl-std=CL2.0");
  set_pointers(target, values.get(), values.get());
  set_argument(target, 2, image);
  EXPECT_THAT(launch(target), Not(HasSubstr("does not come from an argument")));
}

}  // namespace
}  // namespace weft::test

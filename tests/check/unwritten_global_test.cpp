// Buffers and shared allocations that are read before they are written, and every way to write them.
#include <array>
#include <cstring>

#include "abi/checks.h"
#include "tests/check/check_test.h"
#include "tests/runtime/shared_memory.h"

namespace weft::test {
namespace {

using ::testing::AllOf;

class UnwrittenGlobal : public CheckTest {
 protected:
  static constexpr size_t kBytes = kItems * sizeof(int);

  UnwrittenGlobal() {
    options_ = "-cl-std=CL3.0";
    set_arguments_ = [this](cl_kernel k) { set_arguments(k, out_, in_, kItems); };
  }

  Memory fresh(size_t bytes = kBytes) const {
    return create<Memory>(clCreateBuffer, context(), CL_MEM_READ_WRITE, bytes, nullptr);
  }

  void pass(const void* pointer) {
    set_arguments_ = [this, pointer](cl_kernel k) {
      set_arguments(k, out_, cl_mem{}, kItems);
      check(clSetKernelArgSVMPointer(k, 1, pointer));
    };
  }

  // The statement writes through `to`, which is `in`.
  void write_in_kernel(const std::string& statement, const std::string& type = "int", const std::string& types = "") {
    expect_clean(in_kernel("global " + type + "* to = (global " + type + "*)in;\n" + statement, types));
  }

  void write_words(cl_mem buffer, size_t first, size_t count) const {
    check(clEnqueueWriteBuffer(queue(), buffer, CL_TRUE, first * sizeof(int), count * sizeof(int), patterns_.data(), 0,
                               nullptr, nullptr));
  }

  void expect_unwritten(int first, int count) {
    EXPECT_THAT(report_of(in_kernel("out[i] = in[i];")),
                AllOf(HasSubstr("error: read of global memory that nobody wrote, in 'in'"),
                      HasSubstr("index " + std::to_string(first) + " of 'in'"),
                      HasSubstr("seen " + std::to_string(count) + " time")));
  }

  void expect_written() { expect_clean(in_kernel("out[i] = in[i];")); }

  Memory in_ = fresh();
  // The data that is hardest to tell from none.
  const std::vector<uint32_t> patterns_ = std::vector(kItems, abi::kUnwrittenPattern);
  const std::string pattern_ = std::to_string(abi::kUnwrittenPattern) + "u";
};

TEST_F(UnwrittenGlobal, ANewBufferIsReportedAndReadsAsZero) {
  EXPECT_EQ(report_of(in_kernel("out[i] = in[i] + 1;")),
            "weft: <source>:4:10: error: read of global memory that nobody wrote, in 'in'\n"
            "    4 | out[i] = in[i] + 1;\n"
            "      |          ^\n"
            "  in kernel 'k': work-item 0 [local id 0 in group 0] reads index 0 of 'in', which has 64 elements of 4 "
            "bytes; the value goes into local or global memory\n"
            "  seen 64 times in this launch\n");
  EXPECT_EQ(read<int>(out_), std::vector(kItems, 1));
}

TEST_F(UnwrittenGlobal, WritesAndFillsCountForTheirRanges) {
  write_words(in_, 0, 30);
  expect_unwritten(30, 34);
  check(
      clEnqueueFillBuffer(queue(), in_, patterns_.data(), 4, 31 * sizeof(int), 33 * sizeof(int), 0, nullptr, nullptr));
  expect_unwritten(30, 1);
  write_words(in_, 30, 1);
  expect_written();
  EXPECT_EQ(read<uint32_t>(out_), patterns_);
}

TEST_F(UnwrittenGlobal, ARectangleCountsForItsRows) {
  const std::array<size_t, 3> origin{};
  const auto write_columns = [&](size_t count) {
    const std::array<size_t, 3> region = {count * sizeof(int), 4, 2};
    check(clEnqueueWriteBufferRect(queue(), in_, CL_TRUE, origin.data(), origin.data(), region.data(), 8 * sizeof(int),
                                   0, 0, 0, patterns_.data(), 0, nullptr, nullptr));
  };
  write_columns(7);
  expect_unwritten(7, 8);
  write_columns(8);
  expect_written();
}

TEST_F(UnwrittenGlobal, ACopyTakesAlongWhatItsSourceLacks) {
  const Memory source = fresh();
  write_words(source, 0, 60);
  check(clEnqueueCopyBuffer(queue(), source, in_, 0, 0, kBytes, 0, nullptr, nullptr));
  expect_unwritten(60, 4);
  check(clEnqueueCopyBuffer(queue(), source, in_, 0, 60 * sizeof(int), 4 * sizeof(int), 0, nullptr, nullptr));
  expect_written();
}

TEST_F(UnwrittenGlobal, AHostPointerGivesABufferItsContents) {
  std::vector<uint32_t> own = patterns_;
  for (const cl_mem_flags flags : {CL_MEM_COPY_HOST_PTR, CL_MEM_USE_HOST_PTR}) {
    in_ = create<Memory>(clCreateBuffer, context(), flags, kBytes, own.data());
    expect_written();
  }
}

TEST_F(UnwrittenGlobal, AMapCountsForWhatTheHostWrites) {
  const auto write_mapped = [&](size_t count) {
    void* mapped = clEnqueueMapBuffer(queue(), in_, CL_TRUE, CL_MAP_WRITE, 0, kBytes, 0, nullptr, nullptr, nullptr);
    std::memset(mapped, 0, count * sizeof(int));
    check(clEnqueueUnmapMemObject(queue(), in_, mapped, 0, nullptr, nullptr));
  };
  write_mapped(63);
  expect_unwritten(63, 1);
  write_mapped(64);
  expect_written();
}

TEST_F(UnwrittenGlobal, ASubBufferSharesItsParentsState) {
  const cl_buffer_region region = {kBytes / 2, kBytes / 2};
  const auto part = create<Memory>(clCreateSubBuffer, in_.get(), 0, CL_BUFFER_CREATE_TYPE_REGION, &region);
  write_words(part, 1, 31);
  expect_unwritten(0, 33);
  set_arguments_ = [&](cl_kernel k) { set_arguments(k, out_, part, kItems); };
  expect_bug(in_kernel("out[i] = in[i % 31 + «0|1»];  // error"), {"index 0 of 'in', which has 32 elements"});
}

TEST_F(UnwrittenGlobal, AnImageWritesTheBufferThatItWasMadeFrom) {
  const cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
  cl_image_desc description{};
  description.image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER;
  description.image_width = kItems;
  description.buffer = in_;
  const auto image = create<Memory>(clCreateImage, context(), 0, &format, &description, nullptr);
  run(kernel("kernel void k(write_only image1d_buffer_t to) { write_imageui(to, get_global_id(0), 1); }"),
      {.global = {50}}, image);
  expect_unwritten(50, 14);
  const std::array<size_t, 3> origin = {50, 0, 0};
  const std::array<size_t, 3> region = {14, 1, 1};
  check(clEnqueueWriteImage(queue(), image, CL_TRUE, origin.data(), region.data(), 0, 0, patterns_.data(), 0, nullptr,
                            nullptr));
  expect_written();
}

TEST_F(UnwrittenGlobal, AKernelsWritesCountWhateverTheirBits) {
  write_in_kernel("if (i != 9) to[i] = " + pattern_ + ";");
  expect_unwritten(9, 1);
  write_in_kernel("if (i == 9) atomic_xchg(to + i, " + pattern_ + ");");
  expect_written();
}

TEST_F(UnwrittenGlobal, EachSizeOfNumberIsReported) {
  for (const std::string type : {"uchar", "short", "long", "float4", "uchar4"}) {
    in_ = fresh(16 * kItems);
    write_in_kernel("if (i < 60) to[i] = 1;", type);
    expect_bug(in_kernel("if (i < «64|60») { " + type + " x = ((global " + type + "*)in)[i]; " +
                         (type.ends_with('4') ? "out[i] = x.y; }" : "out[i] = x; }") + "  // error"),
               {"index 60 of 'in'", "seen 4 times"});
  }
}

TEST_F(UnwrittenGlobal, SingleBytesMayHaveAnyValue) {
  write_in_kernel("to[4 * i + i % 4] = " + pattern_ + " >> 8 * (i % 4);", "uchar");
  expect_clean(in_kernel("out[i] = ((global uchar*)in)[4 * i + i % 4];"));
  EXPECT_EQ(read<uint32_t>(out_)[3], abi::kUnwrittenPattern >> 24);
}

TEST_F(UnwrittenGlobal, AValueIsFollowedThroughAPrivateArray) {
  write_words(in_, 0, 63);
  expect_bug(in_kernel(R"(int a[4];
    for (int j = 0; j < 4; ++j) a[j] = in[i / 4 * 4 + j];  // error
    out[i] = a[l % «4|3»];  // note)"),
             {"index 63 of 'in'", "seen 1 time"});
}

TEST_F(UnwrittenGlobal, AValueThatIsDroppedIsNoBug) {
  write_words(in_, 0, 50);
  expect_clean(in_kernel("const float x = exp((float)in[i]);\nout[i] = select(0.f, x, i < 50);"));
}

TEST_F(UnwrittenGlobal, ACounterThatWasNeverClearedIsReportedAndStartsAtZero) {
  const std::string count = in_kernel("atomic_inc((global int*)in);");
  EXPECT_THAT(report_of(count), AllOf(HasSubstr("nobody wrote, in 'in'"), HasSubstr("atomically updates index 0")));
  EXPECT_EQ(read<int>(in_)[0], kItems);
  expect_clean(count);
}

TEST_F(UnwrittenGlobal, AnAtomicResultMayHaveAnyValue) {
  write_in_kernel("to[i] = " + pattern_ + " - 1;");
  write_in_kernel("atomic_inc(to + i);");
  expect_written();
}

TEST_F(UnwrittenGlobal, TheFourthComponentOfVectorsNeedNotBeWritten) {
  in_ = fresh(4 * kBytes);
  write_in_kernel("to[i].x = i; to[i].yz = 1;", "float4");
  expect_clean(in_kernel("out[i] = length(((global float3*)in)[i]);"));
  expect_bug(in_kernel("out[i] = (((global float4*)in)[i] * 2).«w|z»;  // error"), {"at byte 12, in index 0 of 'in'"});
  write_in_kernel("to[i] *= 2;", "float4");
}

TEST_F(UnwrittenGlobal, AStructMayBeCopiedWithItsPaddingAndUnwrittenMembers) {
  const std::string type = "typedef struct { char tag; double value; int spare, key; } Item;";
  in_ = fresh(2 * kItems * 24);
  write_in_kernel("to[i].tag = 1; to[i].value = 2; to[i].key = " + pattern_ + ";", "Item", type);
  write_in_kernel("to[n + i] = to[i];", "Item", type);
  expect_bug(in_kernel("const Item item = ((global Item*)in)[n + i];  // error\n"
                       "out[i] = item.tag + item.value + item.«spare|key»;  // note",
                       type),
             {"in index 64 of 'in'"});
  write_in_kernel("to[n + i].spare = to[i].spare;", "Item", type);
  write_in_kernel("Item item = to[i]; item.spare = item.key; to[i] = item;", "Item", type);
  expect_clean(in_kernel("out[i] = ((global Item*)in)[i].spare;", type));
}

TEST_F(UnwrittenGlobal, TheHostMayWriteSharedMemoryDirectly) {
  auto* values = static_cast<int*>(clSVMAlloc(context(), kFine, kBytes, 0));
  pass(values);
  std::fill_n(values, kItems - 1, 0);
  expect_unwritten(63, 1);
  values[63] = 0;
  expect_written();
  clSVMFree(context(), values);
}

TEST_F(UnwrittenGlobal, TheHostMayWriteThePatternByChance) {
  constexpr size_t kCount = 1 << 20;
  auto* values = static_cast<uint32_t*>(clSVMAlloc(context(), kFine, kCount * sizeof(int), 0));
  std::fill_n(values, kCount, 0);
  values[5] = abi::kUnwrittenPattern;
  pass(values);
  expect_written();
  in_ = fresh(kCount * sizeof(int));
  check(clEnqueueWriteBuffer(queue(), in_, CL_TRUE, 0, kCount * sizeof(int), values, 0, nullptr, nullptr));
  set_arguments_ = [this](cl_kernel k) { set_arguments(k, out_, in_, kItems); };
  expect_written();
  clSVMFree(context(), values);
}

TEST_F(UnwrittenGlobal, UsmIsFollowedThroughALoadedPointer) {
  void* values = WEFT_EXTENSION(clDeviceMemAllocINTEL)(context(), device(), nullptr, kBytes, 0, nullptr);
  const Shared<void*> link = svm<void*>(context(), 1);
  link[0] = values;
  pass(link.get());
  const std::string follow = "global int* far = *(global int* global*)in;\n";
  check(WEFT_EXTENSION(clEnqueueMemcpyINTEL)(queue(), CL_TRUE, values, patterns_.data(), 8, 0, nullptr, nullptr));
  expect_clean(in_kernel(follow + "if (i > 2) far[i] = " + pattern_ + ";"));
  expect_bug(in_kernel(follow + "if (i != «1|2») out[i] = far[i];  // error"), {"index 2 of an SVM allocation"});
  expect_bug(in_kernel(follow + "atomic_inc(far + «2|3»);  // error"), {"index 2 of an SVM allocation"});
  check(WEFT_EXTENSION(clMemBlockingFreeINTEL)(context(), values));
}

TEST_F(UnwrittenGlobal, AChildKernelsWritesCount) {
  const std::array<cl_queue_properties, 3> properties = {
      CL_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT, 0};
  const auto on_device = create<Queue>(clCreateCommandQueueWithProperties, context(), device(), properties.data());
  write_in_kernel("if (i == 0) enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(60), " +
                  ("^{ to[get_global_id(0)] = " + pattern_ + "; });"));
  expect_unwritten(60, 4);
}

// The last, since any buffer may have an unseen writer after it.
TEST_F(UnwrittenGlobal, ANativeKernelsWritesCount) {
  void* argument = nullptr;
  const void* place = static_cast<void*>(&argument);
  const auto clear = [](void* block) { std::fill_n(*static_cast<int**>(block), 40, 0); };
  check(clEnqueueNativeKernel(queue(), clear, static_cast<void*>(&argument), sizeof argument, 1, in_.address(), &place,
                              0, nullptr, nullptr));
  expect_unwritten(40, 24);
}

}  // namespace
}  // namespace weft::test

// Accesses outside buffers, arrays and images, and pointers that are null, misaligned or read-only.
#include "tests/check/check_test.h"

namespace weft::test {
namespace {

using Bounds = CheckTest;

TEST_F(Bounds, AWritePastTheEndIsReported) {
  expect_bug(in_kernel("out[i«+ 1|»] = i;  // error"), {"write past the end of 'out'", "work-item 63 ",
                                                        "index 64 of 'out', which has 64 elements", "seen 1 time"});
}

TEST_F(Bounds, AReadBeforeTheStartIsReported) {
  expect_bug(in_kernel("int x = in[i];\n«|if (i > 1)» x += in[i - 2];  // error\nout[i] = x;"),
             {"read before the start of 'in'", "index -2 ", "seen 2 times"});
}

TEST_F(Bounds, AnUnsignedIndexThatWrapsIsReported) {
  expect_bug(in_kernel("uint u = i;\nout[i] = in[«u - 1|u ? u - 1 : 0»];  // error"), {"index 4294967295 "});
}

TEST_F(Bounds, AnIndexThatIsRightOnlyIn32BitsIsReported) {
  expect_bug(in_kernel("out[i + ((ulong)«1|0» << 32)] = 1;  // error"), {"index 4294967296 ", "seen 64 times"});
}

TEST_F(Bounds, AnIndexFromMemoryIsChecked) {
  expect_bug(in_kernel("out[i] = in[in[i] * 5 «|% n»];  // error"), {"work-item 13 ", "index 65 "});
}

TEST_F(Bounds, ALoopThatRunsOnceTooOftenIsReported) {
  expect_bug(in_kernel("int sum = 0;\nfor (int j = 0; j «<=|<» n; ++j)\n  sum += in[j];  // error\nout[i] = sum;"),
             {"index 64 ", "seen 64 times"});
}

TEST_F(Bounds, APointerThatWalksOffIsReported) {
  expect_bug(in_kernel(R"(global const int* p = in + i;
    for (int left = «4|min(4, n - i)»; left > 0; --left)
      out[i] += *p++;  // error)"),
             {"past the end of 'in'", "seen 6 times"});
}

TEST_F(Bounds, AReadWhoseValueIsNotUsedIsReported) {
  expect_bug(in_kernel("int unused = in[«n|0»];  // error"), {"past the end of 'in'"});
}

TEST_F(Bounds, ABadAccessIsNotPerformed) {
  std::vector<int> host(3 * kItems, 7);
  const auto middle =
      create<Memory>(clCreateBuffer, context(), CL_MEM_USE_HOST_PTR, kItems * sizeof(int), &host[kItems]);
  set_arguments_ = [&](cl_kernel k) { set_arguments(k, middle, out_, 3); };
  EXPECT_NE(report_of(in_kernel("out[i - n] = -1;\nbarrier(CLK_GLOBAL_MEM_FENCE);\nif (i == 0) out[63] = out[64];")),
            "");
  std::vector<int> expected(host.size(), 7);
  std::fill_n(&expected[kItems], kItems - 3, -1);
  expected[2 * kItems - 1] = 0;
  EXPECT_EQ(host, expected);
}

TEST_F(Bounds, ASubBufferEndsWhereItSays) {
  const Memory whole = zeros<int>(4 * kItems);
  const cl_buffer_region region{kItems * sizeof(int), kItems * sizeof(int)};
  const auto part = create<Memory>(clCreateSubBuffer, whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region);
  set_arguments_ = [&](cl_kernel k) { set_arguments(k, out_, part, kItems); };
  expect_bug(in_kernel("out[i] = in[«2 * |»i];  // error"), {"past the end of 'in'", "seen 32 times"});
}

TEST_F(Bounds, AVectorThatHangsOverTheEndIsReported) {
  expect_bug(in_kernel("if (i < «22|21») out[i] = vload3(i, in).z;  // error"), {"work-item 21 ", "index 64 "});
  expect_bug(in_kernel("if (i == 0) vstore4((int4)(1), 0, out + «61|60»);  // error"), {"16 bytes at byte 244"});
}

TEST_F(Bounds, ACopyOfAStructIsChecked) {
  expect_bug(in_kernel("if (i < «13|12») {\nFive f = ((global const Five*)in)[i];  // error\nout[i] = f.v[i % 5];\n}",
                       "typedef struct { int v[5]; } Five;"),
             {"index 12 of 'in', which has 256 bytes"});
}

TEST_F(Bounds, AnAtomicIsChecked) {
  expect_bug(in_kernel("atomic_inc(&out[in[i] / 8 * «10|9»]);  // error"),
             {"atomic update past the end", "seen 8 times"});
}

TEST_F(Bounds, ALoopOfExchangesOutsideItsBufferEnds) {
  expect_bug(in_kernel("while (atomic_cmpxchg(&out[i «+ n|»], 5, 6) == 7) {}  // error"), {"index 64 "});
}

TEST_F(Bounds, ASearchThatWouldNeverEndIsStopped) {
  expect_bug(in_kernel("long j = 0;\nwhile (in[j] != «-1|9») ++j;  // error\nout[i] = j;"), {"launch was stopped"});
}

TEST_F(Bounds, ALocalArrayIsChecked) {
  expect_bug(in_kernel("local int first[«15|16»], second[16];\nsecond[l] = 0;\nfirst[l] = 1;  // error"),
             {"past the end of 'first'", "15 elements", "seen 4 times"});
}

TEST_F(Bounds, ALocalArgumentHasTheSizeThatTheHostGave) {
  set_arguments_ = [&](cl_kernel k) { set_arguments(k, Local{kGroupSize}, Local{4}); };
  expect_bug("kernel void k(local «int|char»* part, local int* other) {\npart[get_local_id(0)] = 1;  // error\n}",
             {"past the end of 'part'", "4 elements"});
}

TEST_F(Bounds, APrivateArrayIsChecked) {
  expect_bug(in_kernel("int a[4] = {1, 2, 3, 4};\nout[i] = a[i % «5|4»];  // error"), {"past the end of 'a'"});
}

TEST_F(Bounds, APrivateArrayHasItsOwnNameWhereAnotherHadItFirst) {
  expect_bug(in_kernel("{ int row1[2] = {i, l}; out[i] = row1[i % 2]; }\nint row1[4] = {0};\n"
                       "out[i] += row1[i % «5|4»];  // error"),
             {"past the end of 'row1'"});
}

TEST_F(Bounds, AConstantIndexOutsideAPrivateArrayIsNotOptimisedAway) {
  options_ = "-g -w";
  expect_bug(in_kernel("int small[4];\nsmall[«4|3»] = i;  // error"), {"write past the end of 'small'"});
  expect_bug(in_kernel("int a[4];\nfor (int j = 0; j «<=|<» 4; ++j)\na[j] = j;  // error\nout[i] = a[2];"),
             {"index 4 "});
}

TEST_F(Bounds, AConstantTableIsChecked) {
  expect_bug(in_kernel("out[i] = primes[i & «7|3»];  // error", "constant int primes[] = {2, 3, 5, 7};"),
             {"of 'primes'"});
}

TEST_F(Bounds, AStructArgumentIsChecked) {
  set_arguments_ = [&](cl_kernel k) { set_arguments(k, out_, cl_int4{}); };
  expect_bug(R"(typedef struct { int v[4]; } Four;
    kernel void k(global int* out, Four four) {
      out[get_global_id(0)] = four.v[get_local_id(0) «|% 4»];  // error
    })",
             {"past the end of 'four'"});
}

TEST_F(Bounds, AFunctionIsCheckedAgainstItsCallersBuffer) {
  expect_bug(in_kernel("out[i] = next(in + i «|- (i > 0)»);",
                       "__attribute__((noinline)) int next(global const int* p) {\nreturn p[1];  // error\n}"),
             {"past the end of 'in'", "called from <source>:6:"});
}

TEST_F(Bounds, UnoptimisedCodeIsChecked) {
  options_ = "-cl-opt-disable -g";
  expect_bug(in_kernel("set(out, i «+ 1|»);", "void set(global int* p, int at) {\np[at] = 1;  // error\n}"),
             {"index 64 "});
}

TEST_F(Bounds, AChosenPointerIsCheckedAgainstTheObjectThatWasChosen) {
  expect_bug(in_kernel(R"(local int large[16], small[«8|16»];
    local int* p = l % 2 ? small : large;
    p[l] = 1;  // error)"),
             {"past the end of 'small'", "local id 9 ", "seen 16 times"});
}

TEST_F(Bounds, APointerKeptInAStructIsTraced) {
  expect_bug(in_kernel("View view = {in + 1, n};\nout[i] = at(&view, i «|- 1»);",
                       R"(typedef struct { global const int* data; int size; } View;
                       int at(const View* view, int j) {
                         return view->data[j];  // error
                       })"),
             {"past the end of 'in'"});
}

TEST_F(Bounds, APointerKeptInAnArrayIsFoundByItsAddress) {
  expect_bug(in_kernel("global const int* rows[] = {in, in + 32, in + 8};\nout[i] = rows[i % 3][i / «1|2»];  // error"),
             {"past the end of 'in'"});
}

TEST_F(Bounds, APointerThatWentThroughAnIntegerIsFoundByItsAddress) {
  expect_bug(in_kernel("*(global int*)((ulong)out + «40|4» * i) = 1;  // error"),
             {"past the end of 'out'", "index 70 "});
}

TEST_F(Bounds, AGenericPointerIsChecked) {
  options_ = "-cl-std=CL3.0";
  expect_bug(in_kernel(R"(local int shared[16];
    int own[«1|2»];
    int* p = i % 3 == 0 ? (int*)(out + i - 1) : i % 3 == 1 ? (int*)(shared + l - 1) : (int*)own;
    p[1] = i;  // error)"),
             {"past the end of 'own'"});
}

TEST_F(Bounds, ANullArgumentIsReported) {
  set_arguments_ = [&](cl_kernel k) { set_arguments(k, out_, cl_mem{}, kItems); };
  expect_bug(in_kernel("«|if (in)» out[i] = in[i];  // error"), {"read through a null pointer", "'in', which is null"});
}

TEST_F(Bounds, ANullPointerIsReported) {
  expect_bug(in_kernel("global int* p = 0;\nif (i «< 60|>= 0») p = out;\np[i] = 1;  // error"),
             {"write through a null pointer", "seen 4 times"});
}

TEST_F(Bounds, AWildPointerIsReported) {
  expect_bug(in_kernel("out[i] = *(global int*)(«(ulong)n << 50|(ulong)in»);  // error"), {"outside every buffer"});
}

TEST_F(Bounds, AMisalignedPointerIsReported) {
  expect_bug(in_kernel("if (i < 15) out[i] = ((global const int4*)(in + «1|4»))[i].x;  // error"),
             {"misaligned read of 'in'", "multiple of 16"});
}

TEST_F(Bounds, AHostArrayNeedNotBeAlignedForTheKernelsVectors) {
  alignas(16) std::array<int, kItems + 1> host{};
  const auto odd = create<Memory>(clCreateBuffer, context(), CL_MEM_USE_HOST_PTR, kItems * sizeof(int), &host[1]);
  set_arguments_ = [&](cl_kernel k) { set_arguments(k, out_, odd, kItems); };
  expect_clean(in_kernel("out[i] = ((global const int4*)in)[l].y + ((global const int4*)(in + (in[i] & 4)))->x;"));
}

TEST_F(Bounds, AWriteToAReadOnlyBufferIsReported) {
  const auto fixed = create<Memory>(clCreateBuffer, context(), CL_MEM_READ_ONLY, kItems * sizeof(int), nullptr);
  set_arguments_ = [&](cl_kernel k) { set_arguments(k, out_, fixed, kItems); };
  expect_bug(in_kernel("«((global int*)in)|out»[i] = 1;  // error"), {"write of 'in', which is read-only"});
}

TEST_F(Bounds, AnAsyncCopyIsChecked) {
  expect_bug(in_kernel(R"(local int tile[20];
    event_t done = async_work_group_copy(tile, in + i - l, «20|16», 0);  // error
    wait_group_events(1, &done);
    out[i] = tile[15 - l];)"),
             {"past the end of 'in'", "seen 4 times"});
}

class ImageBounds : public CheckTest {
 protected:
  ImageBounds() {
    range_ = {.global = {8, 4}};
    set_arguments_ = [&](cl_kernel k) { set_arguments(k, source_, target_); };
  }

  static std::string with_images(const std::string& body) {
    return "kernel void k(read_only image2d_t source, write_only image2d_t target) {\n"
           "const int2 at = (int2)(get_global_id(0), get_global_id(1));\n" +
           body + "\n}";
  }

 private:
  Memory image() const {
    const cl_image_format format{CL_RGBA, CL_FLOAT};
    cl_image_desc shape{};
    shape.image_type = CL_MEM_OBJECT_IMAGE2D;
    shape.image_width = 8;
    shape.image_height = 4;
    return create<Memory>(clCreateImage, context(), 0, &format, &shape, nullptr);
  }

  Memory source_ = image();
  Memory target_ = image();
};

TEST_F(ImageBounds, AWriteOutsideIsReported) {
  expect_bug(with_images("write_imagef(target, at«.yx|», (float4)(1));  // error"),
             {"write outside the image 'target'", "pixel (0, 4)", "size is (8, 4)", "seen 16 times"});
}

TEST_F(ImageBounds, AReadWithoutASamplerIsChecked) {
  expect_bug(with_images("write_imagef(target, at, read_imagef(source, at «- 1|»));  // error"), {"pixel (-1, -1)"});
}

TEST_F(ImageBounds, ASamplerThatClampsMayLookOutside) {
  expect_bug(
      with_images(R"(const sampler_t s = CLK_NORMALIZED_COORDS_TRUE + CLK_FILTER_LINEAR + CLK_ADDRESS_«NONE|CLAMP»;
    write_imagef(target, at, read_imagef(source, s, convert_float2(at) / 4));  // error)"),
      {"read outside the image 'source'", "pixel (8, 0)"});
}

}  // namespace
}  // namespace weft::test

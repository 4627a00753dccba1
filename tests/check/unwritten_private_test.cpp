// Private variables that are read before they are written.
#include "tests/check/check_test.h"

namespace weft::test {
namespace {

class UnwrittenPrivate : public CheckTest {
 protected:
  UnwrittenPrivate() { options_ = "-cl-std=CL3.0 -w"; }
};

constexpr const char* kPair = "typedef struct { char tag; int first; double second; float3 at; } Pair;";

TEST_F(UnwrittenPrivate, AVariableThatOnlySomePathsWriteIsReported) {
  for (const char* options : {"-w", "-w -g -cl-opt-disable"}) {
    options_ = options;
    expect_bug(in_kernel("int x«| = 0»;\nif (l != 5) x = in[i];\nout[i] = x;  // error"),
               {"read of private memory that nobody wrote, in 'x'", "work-item 5 ", "seen 4 times"});
  }
}

TEST_F(UnwrittenPrivate, TheReportHasTheReadAndTheUse) {
  EXPECT_EQ(report_of(in_kernel("float sum;\nfor (int j = 0; j < n; ++j) sum += in[j];\nout[i] = sqrt(sum);")),
            "weft: <source>:5:33: error: read of private memory that nobody wrote, in 'sum'\n"
            "    5 | for (int j = 0; j < n; ++j) sum += in[j];\n"
            "      |                                 ^\n"
            "  in kernel 'k': work-item 0 [local id 0 in group 0] takes a value that it has not put into 'sum'\n"
            "  seen 64 times in this launch\n"
            "<source>:6:8: note: the value goes into local or global memory here\n"
            "    6 | out[i] = sqrt(sum);\n"
            "      |        ^\n");
}

TEST_F(UnwrittenPrivate, EachKindOfUseIsReported) {
  const std::vector<std::pair<std::string, std::string>> uses = {
      {"if (x > 3) out[i] = 1;", "decides a branch"},
      {"switch (x) { case 1: out[i] = 1; }", "decides a branch"},
      {"out[i] = in[x];", "goes into an address"},
      {"x |= 4; out[i] = x;", "goes into local or global"},
      {"atomic_add(out, x);", "goes into local or global"},
      {"out[i] = work_group_reduce_add(x);", "passed to a built-in"},
      {"out[i] = sub_group_reduce_add(x);", "passed to a built-in"},
      {"if (i == 0) printf(\"%.0d\", x);", "passed to a built-in"}};
  for (const auto& [use, words] : uses) expect_bug(in_kernel("int x«| = 0»;\n" + use + "  // error"), {"'x'", words});
}

TEST_F(UnwrittenPrivate, AnElementOfAnArrayIsReported) {
  for (const std::string type : {"uchar", "short", "float", "double"}) {
    expect_bug(in_kernel(type + " a[9];\nfor (int j = 0; j < «8|9»; ++j) a[j] = in[j];\nout[i] = a[i % 9];  // error"),
               {"in 'a'", "work-item 8 ", "seen 7 times"});
  }
}

TEST_F(UnwrittenPrivate, AnArrayKeepsItsStateAcrossBarriers) {
  expect_bug(in_kernel("int a[2];\na[l % 2] = l;\nint y = a[«0|l % 2»];\nbarrier(CLK_LOCAL_MEM_FENCE);\n"
                       "out[i] = a[l % 2] + y;  // error"),
             {"in 'a'", "seen 32 times"});
}

TEST_F(UnwrittenPrivate, AVariableIsNewInEachTurnOfItsLoop) {
  expect_bug(in_kernel("for (int j = 0; j < 2; ++j) {\nint a[2];\nif (j «==|>=» 0) a[l % 2] = 1;\n"
                       "out[i] += a[l % 2];  // error\n}"),
             {"in 'a'"});
}

TEST_F(UnwrittenPrivate, AMemberIsFollowedThroughCopiesAndCalls) {
  const std::string functions = std::string(kPair) + "\nPair make(int x) { Pair made; made.first = x; return made; }" +
                                "\nint get(Pair p) { return p.«second|first»; }  // error";
  expect_bug(in_kernel("Pair p = make(i), q = p;\nout[i] = get(q);", functions), {"private memory"});
  expect_bug(in_kernel("Pair all[2] = {make(i), make(l)};\nout[i] = get(all[l % 2]);", functions), {"private memory"});
}

TEST_F(UnwrittenPrivate, AComponentOfAVectorIsReported) {
  expect_bug(in_kernel("int4 v;\nv.x = i; v.yz = l;\nv *= 2;  // error\nout[i] = v.x + v.«w|z»;"), {"in 'v'"});
  expect_bug(in_kernel("int3 v«| = i»;\n((global int3*)out)[i / 4] = v - v;  // error"), {"in 'v'"});
}

TEST_F(UnwrittenPrivate, AnArrayIsFollowedThroughAGenericOrALoadedPointer) {
  expect_bug(in_kernel("int a[2], b[2];\nint* rows[3] = {a, b, (int*)(out + i)};\nrows[l % 3][0] = 1;\n"
                       "out[i] = rows[«(l + 1)|l» % 3 == 0 ? 0 : 2][0];  // error"),
             {"in 'a'"});
}

TEST_F(UnwrittenPrivate, AValueThatIsComputedWithAndDroppedIsNoBug) {
  expect_clean(in_kernel(R"(float x, a[4];
    int flag;
    const bool is_inside = l < 9;
    if (is_inside) { x = in[i]; flag = 1; for (int j = 0; j < 4; ++j) a[j] = j; }
    float y = sin(x) * a[l % 4];
    if (is_inside & (flag > 0)) out[i] = y;
    out[i] += select(0, flag, (int)is_inside) + (flag & -is_inside) + flag * is_inside + first(l, flag);
    out[i] += bitselect(0, flag, -is_inside) + select((int2)0, (int2)flag, (int2)(-is_inside)).y;)",
                         "int first(int a, int b) { return a; }"));
}

TEST_F(UnwrittenPrivate, OnlyOneWorkItemNeedsAValueToBroadcast) {
  expect_clean(in_kernel(R"(int x, y;
    if (l == 0) x = i;
    if (get_sub_group_local_id() == 0) y = 1;
    out[i] = work_group_broadcast(x, 0) + sub_group_broadcast(y, 0) + sub_group_shuffle(y, 0);)"));
  EXPECT_EQ(read<int>(out_)[17], 18);
}

TEST_F(UnwrittenPrivate, AStructOrVectorThatIsPartlyWrittenMayBeStored) {
  range_ = {.global = {2}};
  expect_clean(in_kernel(R"(Pair p;
    p.tag = 1;
    ((global Pair*)out)[i] = p;
    float4 v;
    v.xyz = (float3)(i);
    ((global float4*)out)[8 + i] = v * 2;)",
                         kPair));
}

TEST_F(UnwrittenPrivate, AWordMayBeFilledPieceByPiece) {
  expect_clean(in_kernel(R"(union { uint whole; uchar bytes[4]; } u, v;
    u.bytes[0] = 1; u.bytes[1] = 0; u.bytes[2] = 0; u.bytes[3] = 0;
    for (int j = 0; j < n / 16; ++j) v.bytes[j] = j == 0;
    uint w;
    for (int j = 0; j < 4; ++j) w = w << 8 | (j == 3);
    out[i] = u.whole + v.whole + w;)"));
  EXPECT_EQ(read<int>(out_)[9], 3);
}

TEST_F(UnwrittenPrivate, BuiltInFunctionsWriteThroughTheirPointers) {
  expect_clean(in_kernel(R"(float c, whole, a[4];
    int e;
    float4 parts;
    ushort storage[2];
    half* h = (half*)storage;
    const float s = sincos((float)i, &c) + fract(1.5f, &whole) + frexp(8.f, &e) + modf((float4)2.5f, &parts).x;
    vstore4(parts, 0, a);
    vstore_half(1.f, l % 2, h);
    out[i] = (s + c > 100) + whole + e + a[l % 4] + vload_half(l % 2, h);)"));
  EXPECT_EQ(read<int>(out_)[3], 8);
}

TEST_F(UnwrittenPrivate, APipeWritesWhatIsReadFromIt) {
  const auto pipe = create<Memory>(clCreatePipe, context(), 0, sizeof(int), kItems, nullptr);
  set_arguments_ = [&](cl_kernel k) { set_arguments(k, out_, pipe); };
  expect_clean("kernel void k(global int* out, write_only pipe int p) { int x = 3; write_pipe(p, &x); }");
  expect_clean(
      "kernel void k(global int* out, read_only pipe int p) { int x; read_pipe(p, &x); out[get_global_id(0)] = x; }");
  EXPECT_EQ(read<int>(out_)[7], 3);
}

}  // namespace
}  // namespace weft::test

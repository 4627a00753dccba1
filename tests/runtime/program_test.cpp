// Building, compiling, linking and reloading programs.
#include <gmock/gmock.h>

#include <array>

#include "tests/harness/device_test.h"
#include "tests/runtime/error_code.h"

namespace weft::test {
namespace {

using ::testing::HasSubstr;
using Binary = std::vector<unsigned char>;

constexpr const char* kStore = "kernel void k(global int* v) { *v = VALUE; }";

Binary binary_of(cl_program program) {
  Binary binary(info<size_t>(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES));
  unsigned char* place = binary.data();
  check(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof place, static_cast<void*>(&place), nullptr));
  return binary;
}

cl_int rebuild(cl_program program, const char* options) {
  return clBuildProgram(program, 0, nullptr, options, nullptr, nullptr);
}

template <class Result>
Result build_info(cl_program program, cl_program_build_info name) {
  return info<Result>(clGetProgramBuildInfo, program, device(), name);
}

class ProgramTest : public DeviceTest {
 protected:
  int result_of(cl_program program) {
    const Memory word = zeros<int>(1);
    run(kernel(program, "k"), {.global = {1}}, word);
    return read<int>(word)[0];
  }

  Program compiled(const std::string& source) {
    Program object = program(source);
    check(clCompileProgram(object, 0, nullptr, nullptr, 0, nullptr, nullptr, nullptr, nullptr));
    return object;
  }

  Program link(const std::vector<cl_program>& inputs, const char* options = nullptr) {
    return create<Program>(clLinkProgram, context(), 0, nullptr, options, inputs.size(), inputs.data(), nullptr,
                           nullptr);
  }

  Program load(const Binary& binary, cl_int* status = nullptr) {
    cl_device_id only = device();
    const size_t size = binary.size();
    const unsigned char* bytes = binary.data();
    return Program(clCreateProgramWithBinary(context(), 1, &only, &size, &bytes, status, nullptr));
  }
};

TEST_F(ProgramTest, SourceIsJoinedFromItsPieces) {
  std::array pieces{"kernel void k(global int* v) { ignored", "*v = 3;", "}\0junk"};
  const std::array<size_t, 3> lengths{30, 0, 7};
  const auto joined = create<Program>(clCreateProgramWithSource, context(), 3, pieces.data(), lengths.data());
  EXPECT_EQ(info<std::string>(clGetProgramInfo, joined, CL_PROGRAM_SOURCE), "kernel void k(global int* v) {*v = 3;}");
  check(rebuild(joined, nullptr));
  EXPECT_EQ(build_log(joined), "");
  EXPECT_EQ(result_of(joined), 3);
}

TEST_F(ProgramTest, AFailedBuildSaysWhyAndCanBeRetried) {
  const Program store = program(kStore);
  EXPECT_EQ(build_info<cl_build_status>(store, CL_PROGRAM_BUILD_STATUS), CL_BUILD_NONE);
  EXPECT_EQ(rebuild(store, "-no-such-option"), CL_INVALID_BUILD_OPTIONS);
  EXPECT_EQ(rebuild(store, ""), CL_BUILD_PROGRAM_FAILURE);
  EXPECT_EQ(build_info<cl_build_status>(store, CL_PROGRAM_BUILD_STATUS), CL_BUILD_ERROR);
  EXPECT_THAT(build_log(store), HasSubstr("VALUE"));
  EXPECT_THAT(last_message(), HasSubstr("VALUE"));
  EXPECT_EQ(error_code(clCreateKernel, store, "k"), CL_INVALID_PROGRAM_EXECUTABLE);
  check(rebuild(store, "-DVALUE=4"));
  EXPECT_EQ(build_info<std::string>(store, CL_PROGRAM_BUILD_OPTIONS), "-DVALUE=4");
  EXPECT_EQ(result_of(store), 4);
}

TEST_F(ProgramTest, KernelObjectsHinderABuildButCommandsInFlightDoNot) {
  const Program store = build(kStore, "-DVALUE=1");
  const Memory word = zeros<int>(1);
  const auto gate = create<Event>(clCreateUserEvent, context());
  Kernel old = kernel(store, "k");
  set_arguments(old, word);
  check(enqueue(queue(), old, {.global = {1}}, {gate}));
  EXPECT_EQ(rebuild(store, "-DVALUE=2"), CL_INVALID_OPERATION);
  old.reset();
  EXPECT_EQ(rebuild(store, "-DVALUE=2"), CL_SUCCESS);
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_EQ(read<int>(word)[0], 1);
  EXPECT_EQ(result_of(store), 2);
}

TEST_F(ProgramTest, TheBuildCallbackSeesTheOutcome) {
  const auto note = [](cl_program built, void* seen) {
    *static_cast<cl_build_status*>(seen) = build_info<cl_build_status>(built, CL_PROGRAM_BUILD_STATUS);
  };
  cl_build_status seen = CL_BUILD_NONE;
  clBuildProgram(program(kStore), 0, nullptr, "", note, &seen);
  EXPECT_EQ(seen, CL_BUILD_ERROR);
  clBuildProgram(program(kStore), 0, nullptr, "-DVALUE=1", note, &seen);
  EXPECT_EQ(seen, CL_BUILD_SUCCESS);
  EXPECT_EQ(clBuildProgram(program(kStore), 0, nullptr, "", nullptr, &seen), CL_INVALID_VALUE);
}

TEST_F(ProgramTest, AProgramListsItsKernels) {
  const Program two = build("kernel void first(void) {} void helper(void) {} kernel void second(void) {}");
  EXPECT_EQ(info<std::string>(clGetProgramInfo, two, CL_PROGRAM_KERNEL_NAMES), "first;second");
  EXPECT_EQ(error_code(clCreateKernel, two, "helper"), CL_INVALID_KERNEL_NAME);
  cl_kernel one = nullptr;
  EXPECT_EQ(clCreateKernelsInProgram(two, 1, &one, nullptr), CL_INVALID_VALUE);
}

TEST_F(ProgramTest, ObjectsLibrariesAndEmbeddedHeadersLink) {
  const Program header = program("int twice(int);");
  const char* name = "math/twice.h";
  const Program user = program("#include \"math/twice.h\"\nkernel void k(global int* v) { *v = twice(21); }");
  check(clCompileProgram(user, 0, nullptr, nullptr, 1, header.address(), &name, nullptr, nullptr));
  const Program library = load(binary_of(link({compiled("int twice(int x) { return 2 * x; }")}, "-create-library")));
  EXPECT_EQ(build_info<cl_program_binary_type>(user, CL_PROGRAM_BINARY_TYPE), CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT);
  EXPECT_EQ(build_info<cl_program_binary_type>(library, CL_PROGRAM_BINARY_TYPE), CL_PROGRAM_BINARY_TYPE_LIBRARY);
  EXPECT_EQ(result_of(link({user, library})), 42);
}

TEST_F(ProgramTest, AFailedLinkGivesAProgramWithTheLog) {
  const Program user = compiled("int missing(void); kernel void k(global int* v) { *v = missing(); }");
  cl_int code = CL_SUCCESS;
  const Program failed(clLinkProgram(context(), 0, nullptr, nullptr, 1, user.address(), nullptr, nullptr, &code));
  EXPECT_EQ(code, CL_LINK_PROGRAM_FAILURE);
  EXPECT_THAT(build_log(failed), HasSubstr("missing"));
  EXPECT_EQ(error_code(clLinkProgram, context(), 0, nullptr, "-bad", 1, user.address(), nullptr, nullptr),
            CL_INVALID_LINKER_OPTIONS);
  EXPECT_EQ(error_code(clLinkProgram, context(), 0, nullptr, "", 1, program("").address(), nullptr, nullptr),
            CL_INVALID_OPERATION);
}

TEST_F(ProgramTest, ABinaryReloadsAndADamagedOneIsRefused) {
  Binary binary = binary_of(build(kStore, "-DVALUE=6"));
  const Program loaded = load(binary);
  EXPECT_EQ(binary_of(loaded), binary);
  check(rebuild(loaded, nullptr));
  EXPECT_EQ(result_of(loaded), 6);
  binary[binary.size() / 2] ^= 1;
  cl_int status = CL_SUCCESS;
  EXPECT_EQ(load(binary, &status).get(), nullptr);
  EXPECT_EQ(status, CL_INVALID_BINARY);
}

}  // namespace
}  // namespace weft::test

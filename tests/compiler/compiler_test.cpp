#include "tests/compiler/compiler_test.h"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace weft::compiler {
namespace {

constexpr size_t kPageBytes = 4096;

struct RecordingSink : abi::PrintfSink {
  explicit RecordingSink(std::vector<std::string>& calls) : PrintfSink{record}, calls(calls) {}

  static bool record(PrintfSink* sink, const char* text, size_t size) {
    static_cast<RecordingSink*>(sink)->calls.emplace_back(text, size);
    return true;
  }

  std::vector<std::string>& calls;
};

}  // namespace

std::string read_file(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

void write_file(const std::filesystem::path& path, const std::string& text) {
  std::filesystem::create_directories(path.parent_path());
  std::ofstream(path, std::ios::binary) << text;
}

std::string repeat(const std::string& text, size_t times) {
  std::string result;
  while (times-- > 0) result += text;
  return result;
}

std::string kernel_with(const std::string& body, const std::string& declarations) {
  return declarations + "\nkernel void k(global int* v) { " + body + " }";
}

CompilerTest::CompilerTest() {
  std::string path = std::filesystem::temp_directory_path() / "weft-test-XXXXXX";
  if (!mkdtemp(path.data())) throw std::runtime_error("cannot make " + path);
  folder_ = path;
}

CompilerTest::~CompilerTest() { std::filesystem::remove_all(folder_); }

ProgramPointer CompilerTest::program_of(const BuildResult& result) {
  if (result.status != BuildStatus::success) throw std::runtime_error(result.log);
  return result.program;
}

ProgramPointer CompilerTest::build(const std::string& source, const std::string& options) {
  return program_of(compiler_.build(source, options));
}

std::string CompilerTest::failure(const std::string& source, const std::string& options) {
  const BuildResult result = compiler_.build(source, options);
  EXPECT_EQ(result.status, BuildStatus::failure);
  EXPECT_EQ(result.program, nullptr);
  return result.log;
}

Integers CompilerTest::run(const ProgramPointer& program, Integers values, const std::string& kernel) {
  const auto kernels = program->kernels();
  const size_t index = std::ranges::find(kernels, kernel, &KernelInfo::name) - kernels.begin();
  const KernelResult compiled = program->compile_kernel(index, {}, {});
  if (!compiled.code) throw std::runtime_error(compiled.error);

  alignas(abi::kMaxAlignment) const int* buffer = values.data();
  RecordingSink sink(printed_);
  abi::Launch launch{};
  launch.global_size = launch.local_size = launch.group_count = {1, 1, 1};
  launch.dimensions = 1;
  launch.arguments = reinterpret_cast<const std::byte*>(&buffer);
  launch.printf_sink = &sink;

  const size_t bytes = compiled.code->layout.scratch_bytes(launch.local_size);
  std::vector<std::byte> memory(bytes + 2 * abi::kScratchMargin + kPageBytes);
  std::byte* scratch = memory.data() + abi::kScratchMargin;
  scratch += -reinterpret_cast<uintptr_t>(scratch) % kPageBytes;
  abi::Chunks group{.end = 1};
  compiled.code->entry(&launch, scratch, scratch, &group);
  return values;
}

Integers CompilerTest::run(const std::string& source, Integers values, const std::string& options) {
  return run(build(source, options), std::move(values));
}

}  // namespace weft::compiler

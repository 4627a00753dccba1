#include "compiler/program/binary.h"

#include "compiler/fields.h"
#include "tests/compiler/compiler_test.h"

namespace weft::compiler {
namespace {

constexpr size_t kHeadBytes = 24;  // The magic and the checksum.

class Binary : public CompilerTest {
 protected:
  BuildResult load(const std::string& binary) { return compiler_.load(std::as_bytes(std::span(binary))); }

  std::string binary_ = [&] {
    const ProgramPointer program = build(kernel_with("*v = 3;"));
    return std::string(reinterpret_cast<const char*>(program->binary().data()), program->binary().size());
  }();
};

std::string with_head(const std::string& body) { return "WEFTPROG" + checksum(body) + body; }

TEST_F(Binary, LoadsAndRuns) { EXPECT_THAT(run(program_of(load(binary_))), ElementsAre(3)); }

TEST_F(Binary, OneOfFormat1StillRuns) {
  const ProgramPointer program = program_of(load(read_file(WEFT_TEST_DATA "/format-1.bin")));
  EXPECT_EQ(program->kernels()[0].arguments[0].name, "v");
  EXPECT_THAT(run(program, {2, 16}), ElementsAre(35, 4));
  EXPECT_THAT(printed_, ElementsAre("total 35 1.5,2.5\n"));
}

TEST_F(Binary, EveryChangedByteAndEveryTruncationIsRefused) {
  for (size_t place = 0; place < binary_.size(); ++place) {
    std::string damaged = binary_;
    damaged[place] ^= static_cast<char>(1 << place % 8);
    ASSERT_EQ(load(damaged).status, BuildStatus::invalid_binary) << place;
    ASSERT_EQ(load(binary_.substr(0, place)).status, BuildStatus::invalid_binary) << place;
  }
}

TEST_F(Binary, AForeignOrNewerOneIsRefusedWithTheReason) {
  EXPECT_THAT(load("\177ELF and so on").log, HasSubstr("not made by Weft"));
  std::string body = binary_.substr(kHeadBytes);
  body[0] = 2;
  EXPECT_THAT(load(with_head(body)).log, HasSubstr("has format 2"));
}

TEST_F(Binary, UnknownSectionsAreSkipped) {
  FieldWriter section;
  section.fields("later", "contents");
  EXPECT_THAT(run(program_of(load(with_head(binary_.substr(kHeadBytes) + section.bytes())))), ElementsAre(3));
}

}  // namespace
}  // namespace weft::compiler

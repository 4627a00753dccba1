// WEFT_CHECK_MODE and WEFT_CHECK_FILE.

#include <llvm/Support/JSON.h>

#include <set>
#include <sstream>
#include <vector>

#include "tests/tools/tool_test.h"

namespace weft::test {
namespace {

class Findings : public ToolTest {
 protected:
  Findings() {
    write("good.cl", kSource);
    write("bad.cl",
          "kernel void k(global int* out, int n) {\n"
          "  out[get_global_id(0)] = n * get_global_id(0) + out[-1];  // \"\\\xff\n}");
  }

  // LLVM's parser is strict, about UTF-8 too.
  std::vector<llvm::json::Object> lines_of(const std::string& file) const {
    std::vector<llvm::json::Object> objects;
    std::istringstream text(read(file));
    for (std::string line; std::getline(text, line);) {
      auto json = llvm::json::parse(line);
      if (json) objects.push_back(*json->getAsObject());
      EXPECT_EQ(llvm::toString(json.takeError()), "") << line;
    }
    return objects;
  }
};

TEST_F(Findings, TheyFailTheCommandUnlessTheModeIsToReport) {
  constexpr const char* kReport = ":2:50: error: read before the start of 'out'";
  EXPECT_THAT(run("WEFT_CHECK=all subject run bad.cl", 1), AllOf(HasSubstr(kReport), Not(HasSubstr(kResults))));
  EXPECT_THAT(run("WEFT_CHECK=all WEFT_CHECK_MODE=report subject run bad.cl"),
              AllOf(HasSubstr(kReport), HasSubstr(kResults)));
  EXPECT_THAT(run("WEFT_CHECK=all WEFT_CHECK_MODE=quiet subject run bad.cl", 1),
              HasSubstr("WEFT_CHECK_MODE should be fail or report"));
}

TEST_F(Findings, ALaunchThatHadToBeStoppedFailsInEitherMode) {
  write("endless.cl", "kernel void k(global int* out, int n) { while (out[n] != 7) ++n; out[get_global_id(0)] = n; }");
  EXPECT_THAT(run("WEFT_CHECK=bounds WEFT_CHECK_MODE=report subject run endless.cl", 1),
              HasSubstr("before the launch was stopped"));
}

TEST_F(Findings, TheFileIsEmptyAfterACleanRunAndHasALineForEachReport) {
  run("WEFT_CHECK=all WEFT_CHECK_FILE=f.jsonl subject run good.cl && test -e f.jsonl && test ! -s f.jsonl");
  run("export WEFT_CHECK=all WEFT_CHECK_FILE=f.jsonl; subject run bad.cl; subject run good.cl");
  const std::vector<llvm::json::Object> lines = lines_of("f.jsonl");
  ASSERT_EQ(lines.size(), 1);
  const auto text = [&](const char* key) { return lines[0].getString(key).value_or("").str(); };
  EXPECT_EQ(text("check"), "bounds");
  EXPECT_EQ(text("problem"), "read before the start of 'out'");
  EXPECT_EQ(text("kernel"), "k");
  EXPECT_EQ(text("file"), "<source>");
  EXPECT_EQ(lines[0].getInteger("line"), 2);
  EXPECT_EQ(lines[0].getInteger("column"), 50);
  EXPECT_EQ(text("program"), "subject");
  EXPECT_THAT(text("text"), HasSubstr("// \"\\\xc3\xbf\n"));
}

TEST_F(Findings, ProcessesShareTheFileAndACrashLosesNothing) {
  run("export WEFT_CHECK=all WEFT_CHECK_MODE=report WEFT_CHECK_FILE=f.jsonl\n"
      "for i in 1 2 3 4 5 6; do subject crash bad.cl & done; wait");
  std::multiset<int64_t> processes;
  for (const llvm::json::Object& line : lines_of("f.jsonl")) processes.insert(line.getInteger("pid").value_or(0));
  EXPECT_EQ(processes.size(), 6);
  EXPECT_EQ(std::set(processes.begin(), processes.end()).size(), 6);
}

TEST_F(Findings, AFileThatCannotBeWrittenIsNamedAndTheApplicationGoesOn) {
  EXPECT_THAT(run("WEFT_CHECK=all WEFT_CHECK_FILE=absent/f.jsonl subject run good.cl"),
              AllOf(ContainsRegex("WEFT_CHECK_FILE: cannot write .*absent/f.jsonl: No such"), HasSubstr(kResults)));
}

}  // namespace
}  // namespace weft::test

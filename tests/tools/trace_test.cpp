// WEFT_TRACE, WEFT_LOG and WEFT_BUILD_OPTIONS.

#include <llvm/Support/JSON.h>

#include <map>
#include <set>
#include <vector>

#include "target/target.h"
#include "tests/tools/tool_test.h"

namespace weft::test {
namespace {

using ::testing::IsSupersetOf;

struct Event {
  std::string phase;
  std::string name;  // After its category, for a slice.
  int64_t thread = 0;
  int64_t id = 0;
  double start = 0;
  double end = 0;
  std::map<std::string, std::string> notes;
};

class Trace : public ToolTest {
 protected:
  Trace() { write("k.cl", kSource); }

  // LLVM's parser is strict, about UTF-8 too.
  void load(const std::string& file) {
    events_.clear();
    auto json = llvm::json::parse(read(file));
    ASSERT_TRUE(bool(json)) << llvm::toString(json.takeError());
    for (const llvm::json::Value& value : *json->getAsArray()) {
      const llvm::json::Object& object = *value.getAsObject();
      const auto text = [&](const char* key) { return object.getString(key).value_or("").str(); };
      const double start = object.getNumber("ts").value_or(0);
      Event event{text("ph"),
                  text("cat") + " " + text("name"),
                  object.getInteger("tid").value_or(0),
                  object.getInteger("id").value_or(0),
                  start,
                  start + object.getNumber("dur").value_or(0),
                  {}};
      if (const llvm::json::Object* notes = object.getObject("args"))
        for (const auto& [key, note] : *notes) event.notes[key.str()] = note.getAsString().value_or("");
      events_.push_back(event);
    }
  }

  std::vector<std::string> notes(const std::string& name, const std::string& key) const {
    std::vector<std::string> found;
    for (Event event : events_)
      if (event.name == name) found.push_back(event.notes[key]);
    return found;
  }

  // As a viewer draws them, between the innermost slices around their ends.
  std::multiset<std::string> arrows(const std::string& kind) const {
    std::map<int64_t, std::string> by_id;
    for (const Event& end : events_) {
      if (end.name != "flow " + kind) continue;
      Event inner;
      for (const Event& slice : events_) {
        const bool encloses = slice.thread == end.thread && slice.start <= end.start && end.start <= slice.end;
        if (slice.phase == "X" && encloses && slice.start > inner.start) inner = slice;
      }
      by_id[end.id] += inner.name + (end.phase == "s" ? " > " : "");
    }
    std::multiset<std::string> all;
    for (const auto& [id, arrow] : by_id) all.insert(arrow);
    return all;
  }

  std::vector<Event> events_;
};

TEST_F(Trace, ItHasCallsBuildsCompilesLaunchesAndWorkers) {
  write("trace.json", std::string(1 << 20, 'x'));
  const std::string isa(target::oldest().name);
  EXPECT_EQ(run("WEFT_TRACE=trace.json WEFT_WIDTH=4 WEFT_ISA=" + isa + " subject run k.cl -w"), kResults);
  load("trace.json");
  EXPECT_EQ(notes("call clEnqueueNDRangeKernel", "error"), std::vector<std::string>{""});
  EXPECT_EQ(notes("build build", "options"), std::vector<std::string>{"-w"});
  EXPECT_EQ(notes("compile compile", "kernel"), std::vector<std::string>{"k"});
  EXPECT_EQ(notes("kernel k", "variant"),
            std::vector<std::string>{isa + ", width 4, disjoint buffers, local size 4x1x1"});
  EXPECT_THAT(notes("worker k", "groups"), ::testing::Contains(::testing::StartsWith("0 to ")));
  EXPECT_EQ(notes("call clReleaseContext", "error").size(), 1);
}

TEST_F(Trace, ItAndTheLogsSpellOutAMangledKernelName) {
  write("sycl.cl", "kernel void _ZTSZ4mainEUlvE_(global int* out, int n) { out[get_global_id(0)] = n; }");
  EXPECT_THAT(run("SUBJECT_KERNEL=_ZTSZ4mainEUlvE_ WEFT_TRACE=t.json WEFT_LOG=summary,vectorizer subject run sycl.cl"),
              AllOf(HasSubstr("weft: kernel main::{lambda()#1} ("), HasSubstr("  main::{lambda()#1}\n"),
                    Not(HasSubstr("_ZTS"))));
  load("t.json");
  EXPECT_EQ(notes("compile compile", "kernel"), std::vector<std::string>{"main::{lambda()#1}"});
  EXPECT_EQ(notes("kernel main::{lambda()#1}", "range").size(), 1);
}

TEST_F(Trace, ArrowsFollowWaitListsQueueOrderAndUserEvents) {
  run("WEFT_TRACE=trace.json subject graph k.cl");
  load("trace.json");
  EXPECT_EQ(arrows("dependency"), (std::multiset<std::string>{
                                      "call clSetUserEventStatus > command fill buffer",
                                      "command fill buffer > command barrier",
                                      "command fill buffer > command NDRange kernel",
                                      "command NDRange kernel > command read buffer",
                                      "command barrier > command marker",
                                      "call clSetUserEventStatus > command marker",
                                  }));
  EXPECT_THAT(arrows("enqueue"), IsSupersetOf({"call clEnqueueFillBuffer > command fill buffer",
                                               "call clEnqueueNDRangeKernel > command NDRange kernel"}));
  EXPECT_EQ(notes("command marker", "status"), std::vector<std::string>{"not run"});
  EXPECT_THAT(notes("call clBuildProgram", "error").back(), HasSubstr("error: \"quoted\""));
  EXPECT_EQ(notes("build build", "options").back(), "-DA=\x01\u00ff\u00e9\u00ed\u00a0\xc2\x80\\");
}

TEST_F(Trace, AReplayShowsEachRecordedCommand) {
  run("WEFT_TRACE=trace.json subject replay k.cl");
  load("trace.json");
  EXPECT_THAT(arrows("dependency"), IsSupersetOf({"command command buffer > command fill buffer",
                                                  "command fill buffer > command NDRange kernel",
                                                  "command NDRange kernel > command command buffer"}));
  EXPECT_EQ(notes("kernel k", "range").size(), 1);
}

TEST_F(Trace, ItIsWholeAfterAnExitWithWorkInFlightAndAfterACrash) {
  write("endless.cl", "kernel void k(volatile global int* out, int n, local int* s) { while (n) out[0] = 1; }");
  run("WEFT_TRACE=exit.json subject exit endless.cl; WEFT_TRACE=crash.json subject crash k.cl");
  load("exit.json");
  EXPECT_EQ(notes("command NDRange kernel", "status"), std::vector<std::string>{"running at exit"});
  load("crash.json");
  EXPECT_FALSE(events_.empty());
}

TEST_F(Trace, AFileThatCannotBeWrittenIsNamedAndTheApplicationGoesOn) {
  EXPECT_THAT(run("WEFT_TRACE=absent/t.json subject run k.cl"),
              AllOf(HasSubstr("absent/t.json: No such file or directory\n"), HasSubstr(kResults)));
  EXPECT_THAT(run("trap '' XFSZ; ulimit -f 8; WEFT_CACHE=0 WEFT_TRACE=full.json subject hot k.cl"),
              HasSubstr("full.json: File too large\n"));
  load("full.json");
  EXPECT_FALSE(events_.empty());
}

TEST_F(Trace, EachProcessAndEachRankHasItsOwnFile) {
  EXPECT_THAT(run("WEFT_TRACE=t.json subject fork k.cl && mv t.*.json child.json"),
              HasSubstr("another process is writing"));
  run("export WEFT_TRACE=t.json; PMIX_RANK=0 subject run k.cl && PMI_RANK=1 subject run k.cl");
  for (const char* file : {"t.json", "child.json", "t.rank0.json", "t.rank1.json"}) {
    load(file);
    EXPECT_EQ(notes("kernel k", "range").size(), 1) << file;
  }
}

using Log = Trace;

TEST_F(Log, TheSummaryCountsEachKernelsLaunches) {
  EXPECT_THAT(run("WEFT_LOG=summary WEFT_SPECIALIZE=never subject hot k.cl"),
              AllOf(HasSubstr(" ms in 1 build\n"),
                    ContainsRegex("100% +[0-9.]+ +20( +[0-9.]+){3} +1 +[0-9.]+ +1 +[0-9.]+  k\n")));
}

TEST_F(Log, ProcessesThatStartTogetherCompileAKernelOnce) {
  const std::string log =
      run("export WEFT_LOG=vectorizer; for i in 1 2 3 4; do subject run k.cl & done 2>log >&2; wait; grep -c 'ms, "
          "compiled' log; grep -c 'ms, loaded' log");
  EXPECT_EQ(log, "1\n3\n");
}

TEST_F(Log, ASecondProcessCompilesNothingAndSaysSo) {
  EXPECT_THAT(run("WEFT_LOG=summary subject run k.cl"), ContainsRegex(" 1 +[0-9.]+ +1 +[0-9.]+  k\n"));
  EXPECT_THAT(run("WEFT_LOG=summary subject run k.cl"),
              HasSubstr("compiling kernels took 0.000 ms, and launches waited "));
}

TEST_F(Log, TheVectorizerSaysWhoChoseAWidth) {
  EXPECT_THAT(run("WEFT_LOG=vectorizer WEFT_WIDTH=4 subject run k.cl"), HasSubstr("width 4 (as WEFT_WIDTH"));
  EXPECT_THAT(run("WEFT_LOG=vectorizer subject run k.cl"),
              ContainsRegex("width 4 \\((its rows are short|one register)"));
}

TEST_F(Log, TheVectorizerSaysWhichVariantALaunchGotAlsoFromTheCache) {
  write("far.cl", "kernel void k(global int* out, int n, local int* s) {\n  out[50 * get_local_id(0)] = n;\n}");
  for (const char* cache : {"cold", "warm"}) {
    EXPECT_THAT(run("WEFT_LOG=vectorizer WEFT_SPECIALIZE=always WEFT_WIDTH=4 subject run far.cl"),
                AllOf(HasSubstr("<source>:2:29: scatter: neighbouring work-items are 200 bytes apart"),
                      HasSubstr("local size 4x1x1, n = 10): runs a launch of 8 work-items in groups of 4\n")))
        << cache;
  }
}

using AddedOptions = Trace;

TEST_F(AddedOptions, TheyFollowTheApplicationsOwnAndAreBlamedWhenWrong) {
  write("value.cl", "kernel void k(global int* out, int n, local int* s) { out[get_global_id(0)] = V; }");
  EXPECT_EQ(run("subject run value.cl -DV=1; WEFT_BUILD_OPTIONS='-UV -DV=2' subject run value.cl -DV=1"),
            "1 1 1 1 1 1 1 1\n2 2 2 2 2 2 2 2\n");
  EXPECT_THAT(run("WEFT_BUILD_OPTIONS=-fast subject run k.cl", 1), HasSubstr("note: WEFT_BUILD_OPTIONS"));
}

}  // namespace
}  // namespace weft::test

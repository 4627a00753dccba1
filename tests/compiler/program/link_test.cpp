// Separate compiling and linking, and program-scope variables.
#include "tests/compiler/compiler_test.h"

namespace weft::compiler {
namespace {

class Link : public CompilerTest {
 protected:
  ProgramPointer object(const std::string& source) {
    return program_of(compiler_.compile(source, "-cl-std=CL3.0", {}));
  }
  BuildResult link(const std::vector<ProgramPointer>& inputs, const std::string& options = "") {
    return compiler_.link(inputs, options);
  }
};

using Variables = Link;

TEST_F(Link, JoinsObjectsAndLibrariesThroughTheirBinaries) {
  const std::string header = "inline int one() { return 1; } int f(void); extern constant int c;";
  const ProgramPointer library =
      program_of(link({object(header + "static int own() { return 10; } int f() { return own() + one(); }"),
                       object("constant int c = 100; kernel void j(global int* v) { *v += 1000; }")},
                      "-create-library -enable-link-options"));
  EXPECT_EQ(library->type(), ProgramType::library);
  const ProgramPointer user = object(kernel_with(
      "*v = f() + one() + own() + c; j(v);", header + "static int own() { return 20; } kernel void j(global int*);"));
  const ProgramPointer program =
      program_of(link({user, program_of(compiler_.load(library->binary()))}, "-cl-fast-relaxed-math"));
  EXPECT_EQ(program->kernels().size(), 2);
  EXPECT_THAT(run(program), ElementsAre(1132));
}

TEST_F(Link, NamesWhatIsMissingDoubledOrMismatched) {
  const ProgramPointer user = object(kernel_with("*v = f(1);", "int f(int);"));
  const ProgramPointer definition = object("int f(int x) { return x; }");
  EXPECT_THAT(link({user}).log, HasSubstr("undefined function 'f'"));
  EXPECT_THAT(link({user, definition, definition}).log, HasSubstr("'f' is defined more than once"));
  EXPECT_THAT(link({user, object("float f(float x) { return x; }")}).log, HasSubstr("'f' is declared with one type"));
}

TEST_F(Link, RefusesOptionsThatAreNotItsOwn) {
  for (const char* option : {"-DX", "-enable-link-options"})
    EXPECT_EQ(link({object("")}, option).status, BuildStatus::invalid_options) << option;
}

TEST_F(Variables, KernelsOfAProgramShareThemAndARebuildStartsAfresh) {
  const ProgramPointer program =
      build(kernel_with("static global int calls; v[0] = total; v[1] = ++calls;",
                        "global int total = 5; kernel void add(global int* v) { total += *v; }"),
            "-cl-std=CL3.0");
  EXPECT_EQ(program->global_variable_bytes(), 8);
  run(program, {4}, "add");
  EXPECT_THAT(run(program, {0, 0}), ElementsAre(9, 1));
  EXPECT_THAT(run(program, {0, 0}), ElementsAre(9, 2));
  EXPECT_THAT(run(program_of(compiler_.rebuild(program, "")), {0, 0}), ElementsAre(5, 1));
}

TEST_F(Variables, PointToOneAnotherAndToConstants) {
  const std::string declarations = R"(
    global int numbers[] = {1, 2, 3};
    global int* global last = &numbers[2];
    constant int table[] = {7, 8};
    constant int* global entry = table;
    constant char* global text;
    kernel void change(global int* v) { *last = 30; entry = table + 1; text = "abc"; })";
  const ProgramPointer program =
      build(kernel_with("v[0] = numbers[2]; v[1] = *entry; v[2] = entry - table; v[3] = text[1];", declarations),
            "-cl-std=CL3.0");
  run(program, {0}, "change");
  EXPECT_THAT(run(program, Integers(4)), ElementsAre(30, 8, 1, 'b'));
}

TEST_F(Variables, ConstantsMayPointToConstants) {
  EXPECT_THAT(run(kernel_with("*v = names[*v][1];", R"(constant char* constant names[] = {"ab", "cd"};)"), {1}),
              ElementsAre('d'));
}

}  // namespace
}  // namespace weft::compiler

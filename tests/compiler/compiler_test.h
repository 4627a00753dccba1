// A fixture that drives the compiler through its own interface, with no runtime between.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "compiler/program/builder.h"

namespace weft::compiler {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ProgramPointer = std::shared_ptr<const Program>;
using Integers = std::vector<int>;

std::string read_file(const std::filesystem::path& path);
void write_file(const std::filesystem::path& path, const std::string& text);
std::string repeat(const std::string& text, size_t times);

// "kernel void k(global int* v) { ... }", after `declarations`.
std::string kernel_with(const std::string& body, const std::string& declarations = "");

class CompilerTest : public ::testing::Test {
 protected:
  CompilerTest();
  ~CompilerTest() override;

  // Throws the log unless the step succeeded.
  static ProgramPointer program_of(const BuildResult& result);
  ProgramPointer build(const std::string& source, const std::string& options = "");
  // The log of a build that must fail.
  std::string failure(const std::string& source, const std::string& options = "");

  // Runs one work-item of a kernel whose only argument is a buffer that holds `values`, and gives what it then holds.
  Integers run(const ProgramPointer& program, Integers values = {0}, const std::string& kernel = "k");
  Integers run(const std::string& source, Integers values = {0}, const std::string& options = "");

  std::filesystem::path folder_;  // Empty at first, and removed afterwards.
  ProgramBuilder compiler_{{}, ""};
  std::vector<std::string> printed_;  // A string for each call of printf.
};

}  // namespace weft::compiler

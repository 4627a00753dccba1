// weftc --diagnose, on this build and on broken set-ups of it.
#include "tests/tools/tool_test.h"

namespace weft::test {
namespace {

using Diagnose = ToolTest;

const std::string kLibraries = "lib=$(dirname \"$(cat \"$OCL_ICD_VENDORS\"/weft.icd)\")\n";

TEST_F(Diagnose, AWorkingSetUpShowsEachStep) {
  EXPECT_THAT(run("weftc --diagnose"),
              AllOf(ContainsRegex("ok +Loader: /.*libOpenCL"), HasSubstr("chosen by OCL_ICD_VENDORS"),
                    ContainsRegex("vendors/weft.icd: /.*libweft.so\n"), HasSubstr("Platforms: Weft\n"),
                    HasSubstr("CPU: "), HasSubstr("Threads: "), ContainsRegex("ok +Kernel cache: .*/cache\n"),
                    ContainsRegex("ok +SPIR-V"), ContainsRegex("ok +A kernel runs"), Not(HasSubstr("FAILED"))));
}

TEST_F(Diagnose, WhatOnlyCostsSpeedOrFeaturesIsANote) {
  EXPECT_THAT(run("weftc=$(command -v weftc); PATH=/nowhere WEFT_CACHE_DIR=/dev/null/x $weftc --diagnose"),
              AllOf(ContainsRegex("note +The kernel cache cannot be written.*/dev/null/x"), HasSubstr("WEFT_CACHE_DIR"),
                    ContainsRegex("note +SPIR-V is off"), HasSubstr("spirv-val"), ContainsRegex("ok +A kernel runs")));
}

TEST_F(Diagnose, TheRemedyForAnUnregisteredWeftWorks) {
  const std::string start = "export OPENCL_VENDOR_PATH=\"$PWD/it's empty\"; unset OCL_ICD_VENDORS\n";
  EXPECT_THAT(run(start + "weftc --diagnose", 1),
              AllOf(HasSubstr("Weft is not among the loader's platforms: none"), HasSubstr("unset OPENCL_VENDOR_PATH"),
                    ContainsRegex("ok +A kernel runs")));
  EXPECT_THAT(run(start + "eval \"$(weftc --diagnose | grep -o 'export .*')\"; weftc --diagnose"),
              HasSubstr("Platforms: Weft\n"));
}

TEST_F(Diagnose, AVendorFileThatNamesNoLibraryIsShownAsItIs) {
  write("vendors/weft.icd", "/gone/libweft.so\r\n");
  EXPECT_THAT(run("OCL_ICD_VENDORS=vendors weftc --diagnose", 1),
              AllOf(HasSubstr("vendors/weft.icd: /gone/libweft.so^M\n"),
                    HasSubstr("names a library that does not load"), HasSubstr("Remedy: make it name /")));
}

TEST_F(Diagnose, AMissingLoaderOrLibraryIsNamed) {
  EXPECT_THAT(run("weftc --diagnose=absent.so", 1),
              AllOf(HasSubstr("There is no OpenCL loader: absent.so"), HasSubstr("ocl-icd")));
  EXPECT_THAT(
      run("mkdir bin; cp \"$(command -v weftc)\" bin; echo > libweft.so; LD_LIBRARY_PATH=. bin/weftc --diagnose", 1),
      HasSubstr("Weft does not load: "));
}

TEST_F(Diagnose, AnotherWeftWithoutItsCompilerIsFoundOut) {
  EXPECT_THAT(run(kLibraries + "cp \"$lib\"/libweft.so .; OCL_ICD_VENDORS=$PWD/libweft.so weftc --diagnose", 1),
              AllOf(HasSubstr("Applications get another Weft"), HasSubstr("A kernel does not run"),
                    HasSubstr("cannot load the compiler")));
}

TEST_F(Diagnose, AVendorThatCrashesIsReported) {
  EXPECT_THAT(run("ulimit -c 0; OCL_ICD_VENDORS=" CRASHING_VENDOR " weftc --diagnose", 1),
              AllOf(HasSubstr("libcrashing_vendor.so\n"), HasSubstr("The next step crashed")));
}

}  // namespace
}  // namespace weft::test

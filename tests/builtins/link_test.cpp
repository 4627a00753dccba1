// Linking, seen from inside the compiler.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/Regex.h>

#include <string>
#include <vector>

#include "compiler/frontend/clang_arguments.h"
#include "compiler/frontend/frontend.h"
#include "compiler/ir_contract.h"
#include "compiler/library/archive.h"
#include "compiler/library/library.h"

namespace weft::compiler {
namespace {

using ::testing::HasSubstr;
using ::testing::IsEmpty;

// Clang's opencl-c.h, as it stands for the device's extensions and features: one declaration a line.
std::string declarations(const BuildOptions& options) {
  const std::vector<std::string> ours = clang_arguments(options);
  std::vector<llvm::StringRef> command = {WEFT_CLANG, "-cc1", "-finclude-default-header", "-ast-print"};
  for (const llvm::StringRef argument : ours) {
    if (argument.starts_with("-triple") || argument.starts_with("-cl-") || argument.starts_with("-D"))
      command.push_back(argument);
  }
  command.insert(command.end(), {"-internal-isystem", WEFT_CLANG_HEADERS, "-x", "cl", "/dev/null"});
  llvm::SmallString<128> path;
  EXPECT_FALSE(llvm::sys::fs::createTemporaryFile("declarations", "h", path));
  const llvm::FileRemover remover(path);
  EXPECT_EQ(llvm::sys::ExecuteAndWait(WEFT_CLANG, command, std::nullopt, {std::nullopt, path.str(), std::nullopt}), 0);
  return llvm::MemoryBuffer::getFile(path).get()->getBuffer().str();
}

// For `int f(float, int);`, `void use0(float a0, int a1) { (void)f(a0, a1); }`.
std::vector<std::string> callers(llvm::StringRef header) {
  const llvm::Regex declaration(R"(([a-z_0-9]+)\(([^()]*)\);$)");
  const llvm::Regex repeated_access("^(read_only|write_only|read_write) ");
  const llvm::Regex parameter_name(
      R"((\*|(_t|char|short|int|long|half|float|double|flags|order|scope)[0-9]* )[a-zA-Z_0-9]+$)");
  std::vector<std::string> functions;
  for (const llvm::StringRef line : llvm::split(header, '\n')) {
    // A slip in the header: these write to an image that is declared read-only.
    if (line.contains("intel_sub_group_block_write_ui") && line.contains("read_only")) continue;
    llvm::SmallVector<llvm::StringRef> parts;
    if (!line.contains("overloadable") || !declaration.match(line.substr(line.rfind("))")), &parts)) continue;
    std::vector<std::string> parameters;
    std::vector<std::string> arguments;
    for (const llvm::StringRef type : llvm::split(parts[2], ", ")) {
      if (type == "void" || type.empty()) continue;
      arguments.push_back("a" + std::to_string(arguments.size()));
      parameters.push_back(parameter_name.sub("\\1", repeated_access.sub("", type)) + " " + arguments.back());
    }
    functions.push_back("void use" + std::to_string(functions.size()) + "(" + llvm::join(parameters, ", ") +
                        ") { (void)" + parts[1].str() + "(" + llvm::join(arguments, ", ") + "); }");
  }
  return functions;
}

class LinkTest : public ::testing::Test {
 protected:
  std::unique_ptr<llvm::Module> translate(const std::string& source, const std::string& options = "") {
    Translation translation = translate_source(context_, source, llvm::cantFail(parse_build_options(options)));
    if (translation.module == nullptr) throw std::runtime_error(translation.log);
    return std::move(translation.module);
  }

  std::unique_ptr<llvm::Module> link(const std::string& source, const std::string& options = "",
                                     const target::Target& isa = target::all().back()) {
    auto module = translate(source, options);
    EXPECT_EQ(llvm::toString(link_builtins(*module, isa)), "");
    EXPECT_FALSE(llvm::verifyModule(*module, &llvm::errs()));
    return module;
  }

  llvm::LLVMContext context_;
};

class EveryOverloadTest : public LinkTest, public ::testing::WithParamInterface<const char*> {};

TEST_P(EveryOverloadTest, LinksAndNeedsOnlyPrimitivesAndHostSymbols) {
  const std::vector<std::string> functions = callers(declarations(llvm::cantFail(parse_build_options(GetParam()))));
  ASSERT_GT(functions.size(), 11000U);
  const auto module = link("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n" + llvm::join(functions, "\n"), GetParam());
  lower_lanewise_calls(*module, target::all().back());

  std::vector<std::string> missing;
  for (const llvm::Function& function : *module) {
    const llvm::StringRef name = function.getName();
    const bool is_primitive = name.starts_with("__weft_") && !name.starts_with(primitive::kLanewisePrefix);
    const bool is_host = llvm::any_of(host_symbols(), [&](const HostSymbol& symbol) { return symbol.name == name; });
    if (function.isDeclaration() && !function.use_empty() && !function.isIntrinsic() && !is_primitive && !is_host &&
        !find_work_item_function(name)) {
      missing.push_back(name.str());
    }
  }
  EXPECT_THAT(missing, IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(Languages, EveryOverloadTest,
                         ::testing::Values("-cl-std=CL1.2 -cl-fast-relaxed-math", "-cl-std=CL3.0"));

TEST_F(LinkTest, EveryInstructionSetHasItsHostRoutinesAtEveryWidth) {
  for (const target::Target& isa : target::all()) {
    for (const unsigned lanes : {2, 8, 16, 64}) {
      llvm::Module module("test", context_);
      auto* vector = llvm::FixedVectorType::get(llvm::Type::getFloatTy(context_), lanes);
      auto* type = llvm::FunctionType::get(vector, {vector}, false);
      auto* caller = llvm::Function::Create(type, llvm::Function::ExternalLinkage, "caller", module);
      auto* block = llvm::BasicBlock::Create(context_, "", caller);
      llvm::Value* value = caller->getArg(0);
      for (const std::string name : {"tan", "cbrt", "tgamma", "rsqrt_estimate"}) {
        const std::string lanewise = primitive::kLanewisePrefix.str() + name + "_f32.v" + std::to_string(lanes);
        value = llvm::CallInst::Create(module.getOrInsertFunction(lanewise, type), {value}, "", block);
      }
      llvm::ReturnInst::Create(context_, value, block);

      lower_lanewise_calls(module, isa);
      EXPECT_FALSE(llvm::verifyModule(module, &llvm::errs()));
      for (const llvm::Function& function : module) {
        if (!function.isDeclaration() || function.isIntrinsic()) continue;
        EXPECT_TRUE(llvm::any_of(host_symbols(), [&](const HostSymbol& symbol) {
          return symbol.name == function.getName();
        })) << function.getName().str();
        EXPECT_LE(function.getReturnType()->getPrimitiveSizeInBits(), 8 * isa.register_bytes);
      }
    }
  }
}

TEST_F(LinkTest, TraitsTellWhatAFunctionDoesWithTheGroup) {
  const auto traits = [](llvm::StringRef name) {
    const BuiltinTraits found = find_builtin(name).value();
    return std::array{found.reaches_barrier, found.uses_sub_groups, found.observes_group};
  };
  EXPECT_EQ(traits("_Z3sinDv4_f"), (std::array{false, false, false}));
  EXPECT_EQ(traits("_Z13get_global_idj"), (std::array{false, false, false}));
  EXPECT_EQ(traits("_Z12get_group_idj"), (std::array{false, false, true}));
  EXPECT_EQ(traits("_Z21async_work_group_copyPU3AS3iPU3AS1Kim9ocl_event"), (std::array{false, false, true}));
  EXPECT_EQ(traits("_Z21work_group_reduce_addi"), (std::array{true, false, true}));
  EXPECT_EQ(traits("_Z17sub_group_barrierj"), (std::array{false, true, true}));
}

TEST_F(LinkTest, OtherNamesAreNotBuiltIn) {
  for (const char* name : {"", "sin", "sin(float)", "_Z", "_Z3sin", "_Z3sini", "_Z3sinDv5_f", "_Z99sinf", "_Z3sinS_",
                           "_Z3sinPU3AS", "_Z3sinPPf", "_Z3powDv2_fDv4_f"}) {
    EXPECT_FALSE(find_builtin(name)) << name;
  }
}

TEST_F(LinkTest, ADeclarationWithAnotherReturnTypeIsAnErrorThatNamesIt) {
  const auto module = translate(R"(int sine(float) __asm("_Z3sinf"); int f(float x) { return sine(x); })");
  EXPECT_THAT(llvm::toString(link_builtins(*module, target::all().back())), HasSubstr("sin(float)"));
}

TEST_F(LinkTest, AtomicsKeepTheirAddressSpaceAndAreRelaxed) {
  const auto module = link("void f(local int* p) { atomic_inc(p); }");
  const auto instructions = llvm::instructions(module->getFunction("_Z10atomic_incPU3AS3Vi"));
  const auto found = llvm::find_if(instructions, [](const auto& each) { return llvm::isa<llvm::AtomicRMWInst>(each); });
  ASSERT_TRUE(found != instructions.end());
  EXPECT_EQ(llvm::cast<llvm::AtomicRMWInst>(*found).getPointerAddressSpace(), kLocalSpace);
  EXPECT_EQ(llvm::cast<llvm::AtomicRMWInst>(*found).getOrdering(), llvm::AtomicOrdering::Monotonic);
}

TEST_F(LinkTest, OnlyRelaxedMathGetsTheFastForms) {
  const std::string source = "float4 f(float4 x) { return exp(x); }";
  EXPECT_EQ(link(source)->getFunction("relaxed_exp(float)"), nullptr);
  EXPECT_NE(link(source, "-cl-fast-relaxed-math")->getFunction("relaxed_exp(float)"), nullptr);
}

}  // namespace
}  // namespace weft::compiler

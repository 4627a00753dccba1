// Shows what the compiler does, for tests and for developers.
//
//   weft-opt --pass=widen --width=4 function.ll       one pass on IR
//   weft-opt --after=regions kernel.cl                the pipeline on each kernel, as it stands after one step
//   weft-opt --isa=avx512 --assembly kernel.cl

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/contracts.h"
#include "compiler/frontend/frontend.h"
#include "compiler/jit/target.h"
#include "compiler/pipeline.h"
#include "tools/weft-opt/single_passes.h"

namespace weft::compiler {

using namespace llvm;

namespace {

template <class Enum>
cl::OptionEnumValue choice(StringRef name, Enum value) {
  return {name, static_cast<int>(value), ""};
}

cl::OptionEnumValue choice(abi::Isa isa) { return choice(abi::isa_name(isa), isa); }

struct Options {
  cl::opt<std::string> input{cl::Positional, cl::Required, cl::desc("<file>")};
  cl::opt<std::string> pass{"pass", cl::desc("Run only this pass, on IR")};
  cl::opt<std::string> step{"after", cl::desc("Print the IR after this step of the pipeline"), cl::init("optimise")};
  cl::opt<bool> assembly{"assembly", cl::desc("Print assembly instead")};
  cl::opt<bool> remarks{"remarks", cl::desc("Print the vectorizer's remarks instead")};
  cl::opt<std::string> kernel{"kernel", cl::desc("Compile only this kernel")};
  cl::opt<std::string> build_options{"options", cl::desc("OpenCL build options")};
  cl::opt<std::string> cpu{"tune", cl::desc("The CPU to tune for"), cl::init("x86-64")};
  cl::opt<abi::Isa> isa{
      "isa", cl::init(abi::Isa::avx2),
      cl::values(choice(abi::Isa::sse41), choice(abi::Isa::avx), choice(abi::Isa::avx2), choice(abi::Isa::avx512))};
  cl::opt<unsigned> width{"width"};
  cl::opt<unsigned> rows{"rows", cl::init(1)};
  cl::opt<unsigned> row_multiple{"row-multiple", cl::init(1)};
  cl::opt<bool> streams{"streams"};
  cl::opt<bool> quick{"quick"};
  cl::list<std::string> checks{"check", cl::CommaSeparated, cl::desc("Some of bounds, races and barriers")};
  cl::opt<LaneAxis> axis{"axis", cl::values(choice("x", LaneAxis::x), choice("y", LaneAxis::y),
                                            choice("z", LaneAxis::z), choice("linear", LaneAxis::linear))};
  cl::opt<bool> huge{"huge", cl::desc("Do not assume a compact launch")};
  cl::opt<bool> disjoint{"disjoint", cl::desc("Assume that buffers do not overlap")};
  cl::list<unsigned> local_size{"local-size", cl::CommaSeparated};
  cl::list<uint64_t> known{"known", cl::CommaSeparated, cl::desc("Pairs of an argument's index and its bits")};

  Variant variant() const {
    Variant result;
    result.isa = isa;
    result.checks = {is_contained(checks, "bounds"), is_contained(checks, "races"), is_contained(checks, "barriers")};
    result.width = width;
    result.quick = quick;
    result.rows = rows;
    result.streams_output = streams;
    result.lane_axis = axis;
    result.row_multiple = row_multiple;
    result.compact = !huge;
    result.disjoint_buffers = disjoint;
    if (!local_size.empty()) result.local_size = {1, 1, 1};
    for (auto [to, size] : zip(result.local_size, local_size)) to = size;
    for (size_t at = 0; at + 1 < known.size(); at += 2) {
      result.known_arguments.push_back({static_cast<uint32_t>(known[at]), known[at + 1]});
    }
    return result;
  }
};

Error show_pass(const Options& options, LLVMContext& context) {
  SMDiagnostic problem;
  const std::unique_ptr<Module> module = parseIRFile(options.input, problem, context);
  if (!module) return createStringError("line " + Twine(problem.getLineNo()) + ": " + problem.getMessage());
  if (Error error = run_single_pass(options.pass, *module, options.variant())) return error;
  verify_ir(*module, "after the pass");
  return Error::success();
}

Error show_kernel(const Options& options, Module& module, const KernelInfo& kernel) {
  const auto target = make_target_machine(options.isa, options.cpu);
  const auto print = [&](StringRef step, const Module& now) {
    if (step != options.step || options.assembly || options.remarks) return;
    const std::unique_ptr<Module> plain = CloneModule(now);
    StripDebugInfo(*plain);
    outs() << *plain;
  };
  Expected<LoweredKernel> lowered = lower_kernel(module, kernel, options.variant(), *target, print);
  if (!lowered) return lowered.takeError();
  if (options.remarks) outs() << lowered->remarks;
  if (options.assembly) {
    StripDebugInfo(module);
    legacy::PassManager passes;
    target->addPassesToEmitFile(passes, outs(), nullptr, CodeGenFileType::AssemblyFile);
    passes.run(module);
  }
  return Error::success();
}

Error show_program(const Options& options, LLVMContext& context) {
  const auto source = MemoryBuffer::getFile(options.input);
  if (!source) return createFileError(options.input, source.getError());
  Expected<BuildOptions> build_options = parse_build_options(options.build_options);
  if (!build_options) return build_options.takeError();
  const Translation translation = translate_source(context, (*source)->getBuffer(), *build_options);
  if (!translation.module) return createStringError(translation.log);
  context.setDiscardValueNames(false);
  Expected<ExecutableInfo> program = finish_executable(*translation.module);
  if (!program) return program.takeError();
  for (const KernelInfo& kernel : program->kernels) {
    if (!options.kernel.empty() && kernel.name != options.kernel) continue;
    if (Error error = show_kernel(options, *CloneModule(*translation.module), kernel)) return error;
  }
  return Error::success();
}

}  // namespace

}  // namespace weft::compiler

int main(int argc, char** argv) {
  using namespace weft::compiler;
  Options options;
  llvm::cl::ParseCommandLineOptions(argc, argv);
  start_verifying();
  llvm::LLVMContext context;
  llvm::ExitOnError("weft-opt: ")(options.pass.empty() ? show_program(options, context) : show_pass(options, context));
}

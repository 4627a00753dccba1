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
#include <llvm/Support/Timer.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/analysis/item_parameters.h"
#include "compiler/contracts.h"
#include "compiler/frontend/frontend.h"
#include "compiler/pipeline/pipeline.h"
#include "compiler/target/machine.h"
#include "tools/weft-opt/single_passes.h"

namespace weft::compiler {

using namespace llvm;

namespace {

template <class Enum>
cl::OptionEnumValue choice(StringRef name, Enum value) {
  return {name, static_cast<int>(value), ""};
}

// The defaults are the same on every machine.
bool is_for_x86() { return target::find("avx2") != nullptr; }

struct Options {
  cl::opt<std::string> input{cl::Positional, cl::Required, cl::desc("<file>")};
  cl::opt<std::string> pass{"pass", cl::desc("Run only this pass, on IR")};
  cl::opt<std::string> step{"after", cl::desc("Print the IR after this step of the pipeline"), cl::init("optimise")};
  cl::opt<bool> assembly{"assembly", cl::desc("Print assembly instead")};
  cl::opt<bool> remarks{"remarks", cl::desc("Print the vectorizer's remarks instead")};
  cl::opt<std::string> kernel{"kernel", cl::desc("Compile only this kernel")};
  cl::opt<std::string> build_options{"options", cl::desc("OpenCL build options")};
  cl::opt<std::string> cpu{"tune", cl::desc("The CPU to tune for"), cl::init(is_for_x86() ? "x86-64" : "neoverse-n1")};
  cl::opt<std::string> isa{"isa", cl::init(is_for_x86() ? "avx2" : "armv8.2")};
  cl::opt<unsigned> width{"width"};
  cl::opt<unsigned> rows{"rows"};
  cl::opt<unsigned> row_multiple{"row-multiple", cl::init(1)};
  cl::opt<bool> streams{"streams"};
  cl::opt<bool> merges{"merge-groups"};
  cl::opt<bool> quick{"quick"};
  cl::list<std::string> checks{"check", cl::CommaSeparated,
                               cl::desc("Some of bounds, races, barriers and uninitialized")};
  cl::opt<LaneAxis> axis{"axis", cl::values(choice("x", LaneAxis::x), choice("y", LaneAxis::y),
                                            choice("z", LaneAxis::z), choice("linear", LaneAxis::linear))};
  cl::opt<bool> any_axis{"any-axis", cl::desc("Let the compiler choose another axis than x")};
  cl::opt<bool> huge{"huge", cl::desc("Do not assume a 32-bit launch")};
  cl::opt<bool> disjoint{"disjoint", cl::desc("Assume that buffers do not overlap")};
  cl::list<unsigned> local_size{"local-size", cl::CommaSeparated};
  cl::list<uint64_t> known{"known", cl::CommaSeparated,
                           cl::desc("Pairs of an argument's index and its value, format or size")};

  // Without a kernel, no argument is known.
  Variant variant(const KernelInfo* info = nullptr) const {
    Variant result{.target = target::find(isa),
                   .checks = {is_contained(checks, "bounds"), is_contained(checks, "races"),
                              is_contained(checks, "barriers"), is_contained(checks, "uninitialized")},
                   .facts = {.fits_32_bits = !huge, .disjoint_buffers = disjoint},
                   .choices = {.lane_axis = axis,
                               .open_axes = any_axis ? kAllAxes : uint8_t{0},
                               .width = width,
                               .rows = rows,
                               .streams_output = streams,
                               .merges_groups = merges},
                   .warps = width != 0 ? Warps::never : Warps::where_expected};
    Facts& facts = result.facts;
    facts.size_multiple[dimension_order(axis)[0]] = row_multiple;
    if (!local_size.empty()) facts.local_size = {1, 1, 1};
    for (auto [to, size] : zip(facts.local_size, local_size)) to = size;
    for (size_t at = 0; info && at + 1 < known.size() && known[at] < info->arguments.size(); at += 2) {
      const ArgumentKind kind = info->arguments[known[at]].kind;
      ArgumentFacts& others = kind == ArgumentKind::image ? facts.image_formats : facts.values;
      (kind == ArgumentKind::global_pointer ? facts.buffer_sizes : others)
          .push_back({static_cast<uint32_t>(known[at]), known[at + 1]});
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
  const auto target = make_target_machine(*target::find(options.isa), options.cpu);
  const auto print = [&](StringRef step, const Module& now) {
    if (step != options.step || options.assembly || options.remarks) return;
    const std::unique_ptr<Module> plain = CloneModule(now);
    StripDebugInfo(*plain);
    outs() << *plain;
  };
  Expected<CodeInfo> lowered =
      lower_kernel(module, kernel, options.variant(&kernel), {.work_items = options.quick ? 1U : 0U}, *target, print);
  if (!lowered) return lowered.takeError();
  if (options.remarks) outs() << lowered->explanation(kernel.name, "as requested");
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
  const llvm::ExitOnError exit_on_error("weft-opt: ");
  if (weft::target::find(options.isa) == nullptr)
    exit_on_error(llvm::createStringError("--isa must be " + weft::target::names()));
  if (options.step == "freedoms") options.step = "rows";  // Its earlier name.
  start_verifying();
  llvm::LLVMContext context;
  exit_on_error(options.pass.empty() ? show_program(options, context) : show_pass(options, context));
  llvm::TimerGroup::printAll(llvm::errs());
}

#include "compiler/program/listing.h"

#include <llvm/Linker/Linker.h>
#include <llvm/Target/TargetMachine.h>

#include "compiler/jit/diagnostics.h"
#include "compiler/jit/object_code.h"
#include "compiler/pipeline/pipeline.h"
#include "compiler/program/modules.h"
#include "compiler/target/machine.h"

namespace weft::compiler {

llvm::Expected<std::string> list_kernels(const BinaryContents& program, std::span<const KernelVariant> kernels,
                                         ListingFormat format) {
  llvm::LLVMContext context;
  const Diagnostics& diagnostics = collect_diagnostics(context);
  const auto target = make_target_machine(kernels.empty() ? target::oldest() : *kernels.front().variant.target);
  llvm::Module all("kernels", context);
  retarget(all, *target);
  llvm::Linker linker(all);

  std::string text;
  for (const auto& [index, variant] : kernels) {
    const KernelInfo& kernel = program.kernels.at(index);
    auto module = read_kernel_module(context, program.bitcode, kernel.name, program.global_variable_bytes > 0);
    if (!module) return module.takeError();
    auto lowered = lower_kernel(**module, kernel, variant, {}, *target);
    if (!lowered)
      return llvm::createStringError("cannot compile the kernel '" + kernel.name +
                                     "': " + toString(lowered.takeError()));
    if (format == ListingFormat::remarks) {
      text += lowered->explanation(kernel.name, "as requested");
    } else if (linker.linkInModule(std::move(*module))) {
      return llvm::createStringError(diagnostics.errors);
    }
  }

  if (format == ListingFormat::assembly) return emit_assembly(all, *target);
  if (format == ListingFormat::bitcode) return write_bitcode(all);
  if (format == ListingFormat::ir) llvm::raw_string_ostream(text) << all;
  return text;
}

}  // namespace weft::compiler

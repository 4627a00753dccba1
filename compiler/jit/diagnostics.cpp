#include "compiler/jit/diagnostics.h"

#include <llvm/IR/DiagnosticHandler.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/Support/raw_ostream.h>

namespace weft::compiler {
namespace {

struct Collector final : llvm::DiagnosticHandler {
  bool handleDiagnostics(const llvm::DiagnosticInfo& diagnostic) override {
    if (const auto* frame = llvm::dyn_cast<llvm::DiagnosticInfoStackSize>(&diagnostic)) {
      collected.frame_bytes += frame->getStackSize();
    } else if (diagnostic.getSeverity() == llvm::DS_Error) {
      llvm::raw_string_ostream stream(collected.errors);
      llvm::DiagnosticPrinterRawOStream printer(stream);
      if (!collected.errors.empty()) stream << "; ";
      diagnostic.print(printer);
    }
    return true;
  }

  Diagnostics collected;
};

}  // namespace

const Diagnostics& collect_diagnostics(llvm::LLVMContext& context) {
  auto collector = std::make_unique<Collector>();
  const Diagnostics& collected = collector->collected;
  context.setDiagnosticHandler(std::move(collector));
  return collected;
}

}  // namespace weft::compiler

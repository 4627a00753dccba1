#include "compiler/host_calls/host_calls.h"

#include <llvm/ADT/STLExtras.h>

#include "compiler/host_calls/device_calls.h"
#include "compiler/host_calls/pipes.h"
#include "compiler/host_calls/printf.h"
#include "compiler/ir_contract.h"

namespace weft::compiler {

std::vector<HostSymbol> host_call_symbols() {
  std::vector<HostSymbol> symbols = pipe_symbols();
  llvm::append_range(symbols, device_call_symbols());
  symbols.push_back({kPrintfFunction, reinterpret_cast<const void*>(&kernel_printf)});
  return symbols;
}

}  // namespace weft::compiler

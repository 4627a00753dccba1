#include "compiler/contracts.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/FormatVariadic.h>

#include <atomic>
#include <cstdlib>

namespace weft::compiler {

using namespace llvm;

namespace {

std::atomic<bool>& verifies() {
  static std::atomic<bool> flag = StringRef(secure_getenv("WEFT_VERIFY")) == "1";
  return flag;
}

}  // namespace

void ensure(bool holds, const Twine& claim) {
  if (!holds) reportFatalInternalError("a fault in Weft, which expected that " + claim);
}

bool is_verifying() { return verifies(); }

void start_verifying() { verifies() = true; }

void verify_ir(const Module& module, const Twine& when) {
  if (!is_verifying()) return;
  std::string faults;
  raw_string_ostream stream(faults);
  const bool is_broken = verifyModule(module, &stream);
  ensure(!is_broken, "the IR is valid " + when + ": " + faults);
}

void verify_none(const Function& function, function_ref<bool(const Instruction&)> is_forbidden, const Twine& claim) {
  if (!is_verifying()) return;
  for (const Instruction& instruction : instructions(function)) {
    if (is_forbidden(instruction)) ensure(false, claim + formatv(", and found{0}", instruction));
  }
}

}  // namespace weft::compiler

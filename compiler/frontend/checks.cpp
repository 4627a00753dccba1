#include "compiler/frontend/checks.h"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>

#include "compiler/analysis/loop_depth.h"
#include "compiler/frontend/intrinsics.h"
#include "compiler/frontend/limits.h"
#include "compiler/frontend/references.h"
#include "compiler/ir_contract.h"

namespace weft::compiler {
namespace {

constexpr size_t kMaxErrors = 20;

std::string place_of(const llvm::Function& function) {
  const llvm::DISubprogram* definition = function.getSubprogram();
  return definition ? (definition->getFilename() + ":" + llvm::Twine(definition->getLine()) + ": ").str() : "";
}

std::string place_of(const llvm::Instruction& instruction) {
  const llvm::DILocation* place = instruction.getDebugLoc();
  if (!place) return place_of(*instruction.getFunction());
  return (place->getFilename() + ":" + llvm::Twine(place->getLine()) + ":" + llvm::Twine(place->getColumn()) + ": ")
      .str();
}

// Each message once, at the first place that has the fault.
class Report {
 public:
  void add(const std::string& place, const std::string& message) {
    if (messages_.size() < kMaxErrors && messages_.insert(message).second) text_ += place + "error: " + message + "\n";
  }

  llvm::Error take_error() const { return text_.empty() ? llvm::Error::success() : llvm::createStringError(text_); }

 private:
  llvm::StringSet<> messages_;
  std::string text_;
};

void check_call(const llvm::CallBase& call, Report& report) {
  const auto* callee = llvm::dyn_cast<llvm::Function>(call.getCalledOperand());
  const auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&call);
  if (intrinsic && !is_allowed(*intrinsic))
    report.add(place_of(call), "'" + builtin_name(*intrinsic) + "' is not supported");
  else if (call.isInlineAsm())
    report.add(place_of(call), "inline assembly is not supported");
  else if (!callee)
    report.add(place_of(call), "calls through pointers are not supported");
  else if (is_undefined(callee))
    report.add(place_of(call), "undefined function '" + source_name(*callee) + "'");
  else if (callee->getFunctionType() != call.getFunctionType())
    report.add(place_of(call), "'" + source_name(*callee) + "' is declared with one type and defined with another");
}

bool is_too_long_a_vector(const llvm::Value* value) {
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(value->getType());
  return vector && vector->getNumElements() > kMaxVectorElements;
}

void check_instructions(llvm::Function& function, Report& report) {
  if (nests_loops_too_deeply(function)) report.add(place_of(function), loop_depth_message());
  for (const llvm::Instruction& instruction : llvm::instructions(function)) {
    const auto* allocation = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction))
      check_call(*call, report);
    else if (allocation && !allocation->isStaticAlloca())
      report.add(place_of(instruction), "private memory of a size chosen at run time is not supported");
    else if (llvm::isa<llvm::IndirectBrInst>(instruction))
      report.add(place_of(instruction), "goto through a pointer is not supported");
    else if (llvm::isa<llvm::VAArgInst>(instruction))
      report.add(place_of(instruction), "'va_arg' is not supported");
    if (is_too_long_a_vector(&instruction) || llvm::any_of(instruction.operand_values(), is_too_long_a_vector))
      report.add(place_of(instruction), "a vector has more than " + std::to_string(kMaxVectorElements) + " elements");
  }
}

std::string place_of_use(const llvm::Value& value) {
  for (const llvm::User* user : value.users()) {
    if (const auto* instruction = llvm::dyn_cast<llvm::Instruction>(user)) return place_of(*instruction);
    if (llvm::isa<llvm::ConstantExpr>(user)) return place_of_use(*user);
  }
  return "";
}

void check_variables(const llvm::Module& module, Report& report) {
  uint64_t bytes = 0;
  for (const llvm::GlobalVariable& variable : module.globals()) {
    if (is_undefined(&variable)) {
      report.add(place_of_use(variable), "undefined variable '" + source_name(variable) + "'");
    } else if (variable.getAddressSpace() != kLocalSpace) {
      bytes = llvm::SaturatingAdd<uint64_t>(bytes, module.getDataLayout().getTypeAllocSize(variable.getValueType()));
    }
  }
  if (bytes > kMaxVariableBytes)
    report.add("", "program-scope variables take " + std::to_string(bytes) + " bytes, and the limit is " +
                       std::to_string(kMaxVariableBytes));
}

void check_recursion(llvm::Module& module, Report& report) {
  llvm::CallGraph graph(module);
  for (auto component = llvm::scc_begin(&graph); !component.isAtEnd(); ++component) {
    if (!component.hasCycle()) continue;
    const llvm::CallGraphNode& caller = *component->front();
    const auto& [call, callee] =
        *llvm::find_if(caller, [&](const auto& edge) { return llvm::is_contained(*component, edge.second); });
    std::string message = "recursion is not supported: '" + source_name(*caller.getFunction()) + "' calls itself";
    if (callee != &caller) message += " through '" + source_name(*callee->getFunction()) + "'";
    report.add(place_of(*llvm::cast<llvm::Instruction>(*call)), message);
  }
}

}  // namespace

std::string find_invalid_code(llvm::Module& module) {
  std::string faults;
  llvm::raw_string_ostream stream(faults);
  bool has_faulty_debug_info = false;
  if (llvm::verifyModule(module, &stream, &has_faulty_debug_info)) return faults;
  if (has_faulty_debug_info) llvm::StripDebugInfo(module);
  return "";
}

llvm::Error check_program(llvm::Module& module) {
  Report report;
  if (!module.getModuleInlineAsm().empty()) report.add("", "inline assembly at program scope is not supported");
  for (llvm::Function& function : module) check_instructions(function, report);
  check_variables(module, report);
  check_recursion(module, report);
  return report.take_error();
}

llvm::Error error_at(const llvm::Function& function, const llvm::Twine& message) {
  return llvm::createStringError(place_of(function) + "error: " + message + "\n");
}

}  // namespace weft::compiler

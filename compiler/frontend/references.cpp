#include "compiler/frontend/references.h"

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/Error.h>

#include "compiler/ir_contract.h"

namespace weft::compiler {
namespace {

std::vector<llvm::GlobalValue*> find_references(llvm::GlobalValue& user) {
  llvm::SetVector<llvm::Constant*> constants;
  const auto add_operands = [&](llvm::User& holder) {
    for (llvm::Value* operand : holder.operands())
      if (llvm::isa<llvm::Constant>(operand) && !llvm::isa<llvm::ConstantData>(operand))
        constants.insert(llvm::cast<llvm::Constant>(operand));
  };

  if (auto* function = llvm::dyn_cast<llvm::Function>(&user)) {
    // The checksum has passed, so a body that cannot be read is the compiler's own fault.
    if (auto error = function->materialize()) llvm::reportFatalInternalError(std::move(error));
    for (llvm::Instruction& instruction : llvm::instructions(*function)) add_operands(instruction);
  } else {
    add_operands(user);
  }

  std::vector<llvm::GlobalValue*> found;
  for (size_t next = 0; next < constants.size();) {
    llvm::Constant* constant = constants[next++];
    if (auto* global = llvm::dyn_cast<llvm::GlobalValue>(constant))
      found.push_back(global);
    else
      add_operands(*constant);
  }
  return found;
}

}  // namespace

llvm::ArrayRef<llvm::GlobalValue*> References::direct(llvm::GlobalValue& user) {
  auto [place, is_new] = direct_.try_emplace(&user);
  if (is_new) place->second = find_references(user);
  return place->second;
}

GlobalSet References::reached_from(llvm::ArrayRef<llvm::GlobalValue*> roots) {
  GlobalSet reached(roots.begin(), roots.end());
  for (size_t next = 0; next < reached.size();) reached.insert_range(direct(*reached[next++]));
  return reached;
}

void keep_only(llvm::Module& module, const GlobalSet& kept) {
  std::vector<llvm::GlobalObject*> dropped;
  for (llvm::GlobalObject& object : module.global_objects())
    if (!kept.contains(&object)) dropped.push_back(&object);

  for (llvm::GlobalObject* object : dropped) {
    if (auto* function = llvm::dyn_cast<llvm::Function>(object))
      function->deleteBody();
    else
      llvm::cast<llvm::GlobalVariable>(object)->setInitializer(nullptr);
  }
  // The reader holds on to every symbol until it has finished, and now has no body left to read.
  if (auto error = module.materializeAll()) llvm::reportFatalInternalError(std::move(error));
  for (llvm::GlobalObject* object : dropped) {
    object->removeDeadConstantUsers();
    object->eraseFromParent();
  }
}

bool is_undefined(const llvm::GlobalValue* value) {
  return value->isDeclaration() && value->getName().starts_with(kProgramPrefix);
}

bool is_writable_variable(const llvm::GlobalVariable& variable) {
  return variable.getAddressSpace() == kGlobalSpace && !variable.isConstant();
}

std::string source_name(const llvm::GlobalValue& value) {
  llvm::StringRef name = value.getName();
  name.consume_front(kProgramPrefix);
  return llvm::demangle(name);
}

}  // namespace weft::compiler

// Brings the library's functions into a program.
#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Transforms/Utils/Local.h>

#include <memory>
#include <vector>

#include "compiler/ir_contract.h"
#include "compiler/library/library.h"
#include "compiler/library/overloads.h"
#include "compiler/library/wrappers.h"

namespace weft::compiler {
namespace {

struct Request {
  llvm::Function* declaration;
  Overload overload;
};

// Requests by the start of the shard that serves them, in the program's order.
using Requests = llvm::MapVector<const char*, std::vector<Request>>;

bool is_relaxed(const llvm::Use& use) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(use.getUser());
  return call != nullptr && call->getFunction()->hasFnAttribute(kRelaxedMathAttribute);
}

// A linked program may mix relaxed and exact functions, so relaxed calls get a declaration of their own.
llvm::Function* split_relaxed_calls(llvm::Function& declaration) {
  auto* relaxed = llvm::Function::Create(declaration.getFunctionType(), declaration.getLinkage(),
                                         declaration.getName() + ".relaxed", declaration.getParent());
  relaxed->copyAttributesFrom(&declaration);
  declaration.replaceUsesWithIf(relaxed, is_relaxed);
  return relaxed;
}

Requests collect_requests(llvm::Module& module) {
  Requests requests;
  const auto add = [&](llvm::Function* declaration, const Overload& overload) {
    if (!declaration->use_empty()) requests[overload.function.shard.data()].push_back({declaration, overload});
  };
  for (llvm::Function* function : llvm::to_vector(llvm::make_pointer_range(module))) {
    if (!function->isDeclaration()) continue;
    const std::optional<Overload> exact = resolve_overload(function->getName(), false);
    if (!exact) continue;
    const auto fast = llvm::any_of(function->uses(), is_relaxed) ? resolve_overload(function->getName(), true) : exact;
    if (fast && fast->function.key != exact->function.key) add(split_relaxed_calls(*function), *fast);
    add(function, *exact);
  }
  return requests;
}

// fmax and fmin are fastest with a constant on the right. The order matters only between two zeros or two NaNs.
void move_constants_right(llvm::Function& declaration) {
  using namespace llvm::PatternMatch;
  for (llvm::User* user : declaration.users()) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(user);
    if (call == nullptr || call->arg_size() != 2) continue;
    llvm::Use& left = call->getArgOperandUse(0);
    llvm::Use& right = call->getArgOperandUse(1);
    if (left->getType() == right->getType() && match(left.get(), m_FiniteNonZero())) left.swap(right);
  }
}

llvm::Error link_shard(llvm::Module& module, llvm::Linker& linker, const std::vector<Request>& requests) {
  const llvm::MemoryBufferRef bitcode(requests.front().overload.function.shard, "built-in library");
  llvm::Expected<std::unique_ptr<llvm::Module>> shard = llvm::getLazyBitcodeModule(bitcode, module.getContext());
  if (!shard) return shard.takeError();
  (*shard)->setTargetTriple(module.getTargetTriple());
  (*shard)->setDataLayout(module.getDataLayout());

  for (const auto& [declaration, overload] : requests) {
    if (overload.declared.name == "fmax" || overload.declared.name == "fmin") move_constants_right(*declaration);
    // An unmangled name is its own key, and the wrapper must not be taken for the library's function.
    if (declaration->getName() == overload.function.key) declaration->setName(overload.function.key + ".wrapper");
    llvm::FunctionType* type = (*shard)->getFunction(overload.function.key)->getFunctionType();
    auto* callee = llvm::cast<llvm::Function>(module.getOrInsertFunction(overload.function.key, type).getCallee());
    if (llvm::Error error = define_wrapper(*declaration, *callee, overload)) return error;
    declaration->addFnAttr(llvm::Attribute::AlwaysInline);
    if (overload.function.traits.reaches_barrier || overload.function.traits.uses_sub_groups)
      declaration->setConvergent();
  }
  if (linker.linkInModule(std::move(*shard), llvm::Linker::LinkOnlyNeeded)) {
    return llvm::createStringError("cannot link the built-in function " + requests.front().overload.function.key);
  }
  return llvm::Error::success();
}

// The library calls functions of type i1 () to choose between algorithms.
void answer_query(llvm::Module& module, llvm::StringRef name, bool answer) {
  llvm::Function* query = module.getFunction(name);
  if (query == nullptr) return;
  llvm::SmallPtrSet<llvm::Function*, 8> changed;
  while (!query->use_empty()) {
    auto* call = llvm::cast<llvm::CallInst>(query->user_back());
    changed.insert(call->getFunction());
    llvm::replaceAndRecursivelySimplify(call, llvm::ConstantInt::getBool(module.getContext(), answer));
  }
  query->eraseFromParent();
  for (llvm::Function* function : changed) llvm::removeUnreachableBlocks(*function);
}

}  // namespace

std::optional<BuiltinTraits> find_builtin(llvm::StringRef name) {
  if (const std::optional<Overload> overload = resolve_overload(name, false)) return overload->function.traits;
  return find_work_item_function(name);
}

llvm::Error link_builtins(llvm::Module& module, const target::Target& target) {
  const Requests requests = collect_requests(module);
  if (requests.empty()) return llvm::Error::success();
  llvm::Linker linker(module);
  for (const auto& [shard, served] : requests) {
    if (llvm::Error error = link_shard(module, linker, served)) return error;
  }
  answer_query(module, "__weft_has_fma", target.has_fma);
  answer_query(module, "__weft_has_fine_estimates", target.has_fine_estimates);
  answer_query(module, "__weft_has_dot_products", target.has_dot_products);
  for (const auto& [shard, served] : requests) {
    for (const auto& [wrapper, overload] : served) {
      restore_address_spaces(*wrapper);
      wrapper->setLinkage(llvm::GlobalValue::InternalLinkage);
      module.getFunction(overload.function.key)->setLinkage(llvm::GlobalValue::InternalLinkage);
    }
  }
  return llvm::Error::success();
}

}  // namespace weft::compiler

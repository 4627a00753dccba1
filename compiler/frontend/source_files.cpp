#include "compiler/frontend/source_files.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

namespace weft::compiler {

void replace_source_files(llvm::Module& module, llvm::function_ref<llvm::DIFile*(llvm::DIFile&)> replacement) {
  llvm::DebugInfoFinder finder;
  finder.processModule(module);
  llvm::ValueToValueMapTy replaced;
  const auto replace = [&](const llvm::DIScope* scope) {
    llvm::DIFile* file = scope->getFile();
    if (file && !replaced.getMappedMD(file)) replaced.MD()[file].reset(replacement(*file));
  };
  llvm::for_each(finder.subprograms(), replace);
  llvm::for_each(finder.scopes(), replace);
  llvm::for_each(finder.types(), replace);
  llvm::for_each(finder.compile_units(), replace);

  llvm::ValueMapper mapper(replaced, llvm::RF_IgnoreMissingLocals | llvm::RF_ReuseAndMutateDistinctMDs);
  for (llvm::Function& function : module) mapper.remapFunction(function);
  for (const llvm::DICompileUnit* unit : finder.compile_units()) mapper.mapMDNode(*unit);
}

bool describes_variables(const llvm::Module& module) {
  return llvm::any_of(module.debug_compile_units(), [](const llvm::DICompileUnit* unit) {
    return unit->getEmissionKind() == llvm::DICompileUnit::FullDebug;
  });
}

}  // namespace weft::compiler

// Loads objects into this process with ORC. They can see the library's host symbols and host_calls/, and nothing else
// of the host.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <memory>

namespace weft::compiler {

// Its memory is freed with it.
struct LoadedObject {
  virtual ~LoadedObject() = default;

  // Null if it has no such symbol.
  virtual void* find(llvm::StringRef symbol) const = 0;

  void* address = nullptr;  // Of the symbol that was asked for.
};

// The object may also use the symbols of `variables`, which it keeps loaded.
llvm::Expected<std::shared_ptr<const LoadedObject>> load_object(llvm::StringRef object, llvm::StringRef symbol,
                                                                std::shared_ptr<const LoadedObject> variables);

}  // namespace weft::compiler

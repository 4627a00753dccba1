#include "compiler/jit/loader.h"

#include <llvm/ExecutionEngine/Orc/AbsoluteSymbols.h>
#include <llvm/ExecutionEngine/Orc/Core.h>
#include <llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h>
#include <llvm/ExecutionEngine/Orc/SelfExecutorProcessControl.h>

#include <atomic>

#include "compiler/host_calls/host_calls.h"
#include "compiler/jit/compiler_thread.h"
#include "compiler/library/library.h"

namespace weft::compiler {
namespace {

namespace orc = llvm::orc;

// Why a link failed. A look-up's own error says only that it did. Links run on the thread that asks for them.
thread_local std::string* link_errors = nullptr;

struct Session {
  Session() {
    execution.setErrorReporter([](llvm::Error error) {
      const std::string message = llvm::toString(std::move(error));
      if (link_errors) *link_errors += message;
    });
    orc::SymbolMap symbols;
    const auto define = [&](llvm::StringRef name, const void* address) {
      symbols[execution.intern(name)] = {orc::ExecutorAddr::fromPtr(address), llvm::JITSymbolFlags::Exported};
    };
    for (const HostSymbol& symbol : host_symbols()) define(symbol.name, symbol.address);
    for (const HostSymbol& symbol : host_call_symbols()) define(symbol.name, symbol.address);
    llvm::cantFail(host.define(orc::absoluteSymbols(std::move(symbols))));
  }

  orc::ExecutionSession execution{llvm::cantFail(orc::SelfExecutorProcessControl::Create())};
  orc::ObjectLinkingLayer linker{execution};
  orc::JITDylib& host = execution.createBareJITDylib("host");
  std::atomic<uint64_t> loaded_count = 0;
};

Session& session() {
  static auto* const kSession = new Session;
  return *kSession;
}

// Each object has a namespace of its own.
struct Library final : LoadedObject {
  ~Library() override {
    run_between_forks([&] {
      llvm::consumeError(session().execution.removeJITDylib(symbols));
      session().execution.getSymbolStringPool()->clearDeadEntries();
    });
  }

  void* find(llvm::StringRef symbol) const override {
    const auto found = llvm::expectedToOptional(session().execution.lookup({&symbols}, symbol));
    return found ? found->getAddress().toPtr<void*>() : nullptr;
  }

  orc::JITDylib& symbols = session().execution.createBareJITDylib(std::to_string(++session().loaded_count));
  std::shared_ptr<const LoadedObject> variables;
};

}  // namespace

llvm::Expected<std::shared_ptr<const LoadedObject>> load_object(llvm::StringRef object, llvm::StringRef symbol,
                                                                std::shared_ptr<const LoadedObject> variables) {
  auto library = std::make_shared<Library>();
  if (variables) library->symbols.addToLinkOrder(static_cast<const Library&>(*variables).symbols);
  library->symbols.addToLinkOrder(session().host);
  library->variables = std::move(variables);
  if (auto error = session().linker.add(library->symbols, llvm::MemoryBuffer::getMemBufferCopy(object))) return error;

  std::string errors;
  link_errors = &errors;
  auto found = session().execution.lookup({&library->symbols}, symbol);
  link_errors = nullptr;
  if (!found) {
    const std::string summary = llvm::toString(found.takeError());
    return llvm::createStringError(errors.empty() ? summary : errors);
  }
  library->address = found->getAddress().toPtr<void*>();
  return library;
}

}  // namespace weft::compiler

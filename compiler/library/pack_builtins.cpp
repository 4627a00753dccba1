// A build step: turns Clang's bitcode for builtins/ into the archive that archive.h describes.
//
//   weft-pack-builtins ARCHIVE BITCODE...
#include <llvm/ADT/StringExtras.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <map>
#include <set>
#include <span>

#include "compiler/ir_contract.h"
#include "compiler/library/archive.h"

namespace weft::compiler {
namespace {

const llvm::ExitOnError kExitOnError("weft-pack-builtins: ");

void require(bool condition, const llvm::Twine& failure) {
  if (!condition) kExitOnError(llvm::createStringError(failure));
}

std::unique_ptr<llvm::Module> open_bitcode(const char* path, llvm::LLVMContext& context) {
  llvm::SMDiagnostic diagnostic;
  auto module = llvm::parseIRFile(path, diagnostic, context);
  require(module != nullptr, llvm::Twine(path) + ": " + diagnostic.getMessage());
  module->setTargetTriple({});
  module->setDataLayout("");
  return module;
}

// weft::builtins::Math<float>::frexp(float, int*) has the key "frexp(float, int*)". An unmangled name is its own key.
std::string key_of(const llvm::Function& function) {
  llvm::ItaniumPartialDemangler demangler;
  std::string mangled = function.getName().str();
  if (demangler.partialDemangle(mangled.c_str())) return mangled;
  using Text = std::unique_ptr<char, decltype(&std::free)>;
  const Text name(demangler.getFunctionBaseName(nullptr, nullptr), &std::free);
  const Text parameters(demangler.getFunctionParameters(nullptr, nullptr), &std::free);
  std::string key = std::string(name.get()) + parameters.get();
  static const llvm::Regex kNoise("weft::builtins::| const");
  while (kNoise.match(key)) key = kNoise.sub("", key);
  return key;
}

using Functions = std::set<const llvm::GlobalValue*>;

void add_reachable(const llvm::Function& root, Functions& reached) {
  llvm::SmallVector<const llvm::Function*> pending = {&root};
  while (!pending.empty()) {
    const llvm::Function* function = pending.pop_back_val();
    if (!reached.insert(function).second) continue;
    for (const llvm::Instruction& instruction : llvm::instructions(*function)) {
      if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) pending.push_back(call->getCalledFunction());
    }
  }
}

BuiltinTraits traits_of(const llvm::Function& function) {
  Functions reached;
  add_reachable(function, reached);
  BuiltinTraits traits;
  for (const llvm::GlobalValue* callee : reached) {
    const llvm::StringRef name = callee->getName();
    traits.reaches_barrier |= name == primitive::kBarrier;
    traits.uses_sub_groups |=
        name == primitive::kLane || name == primitive::kSubGroupSize || name.starts_with(primitive::kAllLanesPrefix);
    traits.uses_device_enqueue |= name.starts_with(primitive::kDeviceCallPrefix);
    traits.observes_group |= find_work_item_function(name).value_or(BuiltinTraits{}).observes_group;
  }
  traits.observes_group |= traits.reaches_barrier || traits.uses_sub_groups;
  return traits;
}

// Clang was told that every function is convergent.
bool needs_convergence(const llvm::Function& function) {
  Functions reached;
  add_reachable(function, reached);
  return llvm::any_of(reached, [](const llvm::GlobalValue* callee) {
    return callee->getName() == primitive::kBarrier || callee->getName().starts_with(primitive::kAllLanesPrefix);
  });
}

// Keeps only attributes that hold on every target.
void make_portable(llvm::Function& function) {
  if (function.isIntrinsic()) return;
  const llvm::MemoryEffects effects = function.getMemoryEffects();
  function.setCallingConv(llvm::CallingConv::C);
  function.setComdat(nullptr);
  function.clearMetadata();
  function.setAttributes(function.getAttributes().removeFnAttributes(function.getContext()));
  function.setDoesNotThrow();
  function.setMemoryEffects(effects);
  if (needs_convergence(function)) function.setConvergent();
  if (!function.isDeclaration()) {
    function.addFnAttr(llvm::Attribute::AlwaysInline);
  } else if (function.getName() != primitive::kBarrier) {
    function.setWillReturn();
    const bool is_host = function.getName().starts_with(primitive::kPipePrefix) ||
                         function.getName().starts_with(primitive::kDeviceCallPrefix);
    if (!effects.doesNotAccessMemory() && !is_host) function.setOnlyAccessesInaccessibleMemory();
  }
}

void make_portable(llvm::Instruction& instruction) {
  llvm::LLVMContext& context = instruction.getContext();
  instruction.dropUnknownNonDebugMetadata({llvm::LLVMContext::MD_prof});
  if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) {
    call->setCallingConv(llvm::CallingConv::C);
    call->setAttributes(call->getAttributes().removeFnAttributes(context));
  } else if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
    if (load->getPointerAddressSpace() == kConstantSpace) {
      load->setMetadata(llvm::LLVMContext::MD_invariant_load, llvm::MDNode::get(context, {}));
    }
  } else if (llvm::isa<llvm::FPToSIInst, llvm::FPToUIInst>(instruction)) {
    // Out of range, OpenCL gives some value where LLVM gives poison.
    auto* frozen = new llvm::FreezeInst(&instruction, "", std::next(instruction.getIterator()));
    instruction.replaceUsesWithIf(frozen, [&](const llvm::Use& use) { return use.getUser() != frozen; });
  }
}

class Packer {
 public:
  void add(const char* path) {
    const std::unique_ptr<llvm::Module> module = open_bitcode(path, context_);
    std::map<std::string, std::vector<const llvm::Function*>> overloads;
    for (llvm::Function& function : *module) {
      if (function.isDeclaration() || function.isDiscardableIfUnused()) continue;
      const std::string key = key_of(function);
      function.setName(key);
      overloads[key.substr(0, key.find('('))].push_back(&function);
    }
    require(module->global_empty(), llvm::Twine(path) + " has a table");
    while (!module->named_metadata_empty()) module->named_metadata_begin()->eraseFromParent();
    module->setSourceFileName("");
    for (llvm::Function& function : *module) {
      make_portable(function);
      for (llvm::Instruction& instruction : llvm::instructions(function)) make_portable(instruction);
    }
    for (const auto& [name, functions] : overloads) add_shard(*module, functions);
  }

  void write(llvm::raw_ostream& out) const {
    const auto count = static_cast<uint32_t>(entries_.size());
    const auto data_start = static_cast<uint32_t>(sizeof count + (count * sizeof(ArchiveEntry)));
    out.write(reinterpret_cast<const char*>(&count), sizeof count);
    for (auto entry : llvm::make_second_range(entries_)) {
      entry.key.offset += data_start;
      entry.shard.offset += data_start;
      out.write(reinterpret_cast<const char*>(&entry), sizeof entry);
    }
    out << data_;
  }

 private:
  // Bitcode is read in aligned words.
  ArchiveRange append(llvm::StringRef bytes) {
    data_.resize(llvm::alignTo(data_.size(), sizeof(uint32_t)));
    const ArchiveRange range{.offset = static_cast<uint32_t>(data_.size()),
                             .size = static_cast<uint32_t>(bytes.size())};
    data_ += bytes;
    return range;
  }

  void add_shard(const llvm::Module& module, std::span<const llvm::Function* const> exports) {
    Functions needed;
    for (const llvm::Function* function : exports) add_reachable(*function, needed);
    llvm::ValueToValueMapTy clones;
    const auto shard =
        llvm::CloneModule(module, clones, [&](const llvm::GlobalValue* value) { return needed.contains(value); });
    for (const llvm::Function& original : module) {
      auto* clone = llvm::cast<llvm::Function>(clones[&original]);
      if (!needed.contains(&original)) {
        clone->eraseFromParent();
      } else if (llvm::is_contained(exports, &original)) {
        clone->setLinkage(llvm::GlobalValue::ExternalLinkage);
      } else if (!original.isDeclaration()) {
        clone->setLinkage(llvm::GlobalValue::InternalLinkage);
        clone->setName("library." + original.getName());
      }
    }

    std::string bitcode;
    llvm::raw_string_ostream stream(bitcode);
    llvm::WriteBitcodeToFile(*shard, stream);
    const ArchiveRange range = append(bitcode);
    for (const llvm::Function* function : exports) {
      const llvm::StringRef key = function->getName();
      const ArchiveEntry entry{.key = append(key), .shard = range, .traits = traits_of(*function)};
      require(!key.contains('.') && entries_.emplace(key, entry).second, key + " is defined twice");
    }
  }

  llvm::LLVMContext context_;
  std::map<std::string, ArchiveEntry> entries_;
  std::string data_;
};

}  // namespace
}  // namespace weft::compiler

int main(int count, char** arguments) {
  using namespace weft::compiler;
  require(count > 2, "usage: weft-pack-builtins ARCHIVE BITCODE...");
  Packer packer;
  for (const char* path : std::span(arguments, count).subspan(2)) packer.add(path);
  kExitOnError(llvm::writeToOutput(arguments[1], [&](llvm::raw_ostream& out) {
    packer.write(out);
    return llvm::Error::success();
  }));
}

#include "compiler/program/program.h"

#include <gnu/libc-version.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <cstdio>
#include <mutex>
#include <optional>

#include "compiler/check_table.h"
#include "compiler/jit/compiler_thread.h"
#include "compiler/jit/debug_image.h"
#include "compiler/jit/loader.h"
#include "compiler/jit/object_code.h"
#include "compiler/library/library.h"
#include "compiler/pipeline/pipeline.h"
#include "compiler/program/binary.h"
#include "compiler/program/fields.h"
#include "compiler/program/modules.h"
#include "compiler/target/machine.h"

namespace weft::compiler {
namespace {

// The structured bindings here stop compiling when a struct gains a member, so that none is left out of the cache.
void write_variant(FieldWriter& key, const Variant& variant) {
  const auto& [target, checks, facts, choices] = variant;
  const auto& [bounds, races, barriers] = checks;
  const auto& [fits_32_bits, disjoint_buffers, local_size, size_multiple, values, image_formats, buffer_sizes] = facts;
  const auto& [lane_axis, width, rows, streams_output] = choices;
  key.fields(llvm::StringRef(target->name), bounds, races, barriers, lane_axis, width, rows, streams_output);
  key.fields(fits_32_bits, disjoint_buffers, local_size, size_multiple);
  for (const ArgumentFacts* known : {&values, &image_formats, &buffer_sizes})
    key.list(*known, [](FieldWriter& stream, const ArgumentFact& fact) { stream.fields(fact.index, fact.value); });
}

void transfer_object(auto& stream, ObjectCode& object) {
  auto& [width, lane_axis, fixed_scratch_bytes, scratch_bytes_per_item, stack_bytes] = object.layout;
  auto& [other_widths, other_rows, may_stream] = object.alternatives;
  stream.list(other_widths, [](auto& list, auto& other) { list.fields(other); });
  stream.fields(other_rows, may_stream, object.transformations.bits);
  stream.fields(width, lane_axis, fixed_scratch_bytes, scratch_bytes_per_item, stack_bytes, object.remarks,
                object.bytes, object.has_debug_info);
  stream.list(object.sources, [](auto& list, auto& source) { list.fields(source.path, source.text); });
  bool has_checks = object.check_table != nullptr;
  stream.fields(has_checks);
  if (has_checks && !object.check_table) object.check_table = std::make_shared<CheckTable>();
  if (has_checks) transfer_check_table(stream, *object.check_table);
}

// What code depends on besides its program and variant, since several systems may share one cache: the CPU that it is
// tuned for, the routines that it can call, and the libm with which LLVM folds constants.
const std::string& host_identity() {
  static const auto* const kIdentity = [] {
    FieldWriter host;
    host.fields(tuning_cpu(), gnu_get_libc_version());
    for (const HostSymbol& symbol : host_symbols()) host.fields(symbol.name);
    return new std::string(checksum(host.bytes()));
  }();
  return *kIdentity;
}

std::string file_name(const KernelInfo& kernel) {
  std::string name = kernel.name.substr(0, 100);
  std::ranges::replace_if(name, [](char c) { return !llvm::isAlnum(c); }, '_');
  return name;
}

struct Loaded {
  ObjectCode code;
  std::shared_ptr<const LoadedObject> object;
};

struct LoadedKernel final : KernelCode {
  std::shared_ptr<const LoadedObject> object;
  std::optional<DebugImage> image;
};

class BinaryProgram final : public Program {
 public:
  BinaryProgram(std::string binary, const ProgramSettings& settings)
      : binary_(std::move(binary)), settings_(settings) {}

  llvm::Error open() {
    identity_ = checksum(binary_);
    return read_binary(binary_).moveInto(contents_);
  }

  ProgramType type() const override { return contents_.type; }
  std::span<const KernelInfo> kernels() const override { return contents_.kernels; }
  uint64_t global_variable_bytes() const override { return contents_.global_variable_bytes; }
  std::span<const std::byte> binary() const override { return std::as_bytes(std::span(binary_)); }

  KernelResult compile_kernel(size_t index, const Variant& variant, Goal goal) const override {
    if (index >= contents_.kernels.size()) return {nullptr, "the program has no such kernel"};
    const KernelInfo& kernel = contents_.kernels[index];
    KernelResult result;
    llvm::Error error = load_variables();
    if (!error)
      error = run_on_compiler_thread([&] { return load_kernel(kernel, variant, goal).moveInto(result.code); });
    if (error) result.error = "cannot compile the kernel '" + kernel.name + "': " + llvm::toString(std::move(error));
    return result;
  }

 private:
  bool shares_variables() const { return contents_.global_variable_bytes > 0; }

  // Loads the cache's object. If there is none, or it does not parse or load, one that is made now takes its place.
  llvm::Expected<Loaded> load_or_make(const FieldWriter& key, llvm::StringRef symbol,
                                      llvm::function_ref<llvm::Expected<ObjectCode>()> make) const {
    const auto load = [&](Loaded& into) {
      return load_object(into.code.bytes, symbol, variables_).moveInto(into.object);
    };
    if (const auto entry = settings_.cache.find(key.bytes())) {
      Loaded cached;
      FieldReader reader(*entry);
      transfer_object(reader, cached.code);
      if (reader.good() && reader.at_end() && !llvm::errorToBool(load(cached))) return cached;
    }
    Loaded made;
    if (auto error = make().moveInto(made.code)) return error;
    if (auto error = load(made)) return error;
    FieldWriter entry;
    transfer_object(entry, made.code);
    settings_.cache.store(key.bytes(), entry.bytes());
    return made;
  }

  llvm::Error load_variables() const {
    if (!shares_variables()) return llvm::Error::success();
    const std::scoped_lock lock(variables_mutex_);
    if (variables_) return llvm::Error::success();

    return run_on_compiler_thread([&]() -> llvm::Error {
      FieldWriter key;
      key.fields("variables", identity_, host_identity());
      auto loaded = load_or_make(key, kVariablesSymbol, [&]() -> llvm::Expected<ObjectCode> {
        llvm::LLVMContext context;
        auto module = read_variables_module(context, contents_.bitcode);
        if (!module) return module.takeError();
        return compile_data(**module);
      });
      if (!loaded) return loaded.takeError();
      variables_ = std::move(loaded->object);
      return llvm::Error::success();
    });
  }

  llvm::Expected<std::shared_ptr<const KernelCode>> load_kernel(const KernelInfo& kernel, const Variant& variant,
                                                                Goal goal) const {
    FieldWriter key;
    const auto& [source_folder, profile_folder] = settings_.debug;
    key.fields("kernel", identity_, kernel.name, host_identity(), source_folder, profile_folder, goal);
    write_variant(key, variant);
    auto loaded = load_or_make(key, kEntryPrefix + kernel.name, [&]() -> llvm::Expected<ObjectCode> {
      llvm::LLVMContext context;
      context.setDiscardValueNames(settings_.dump_folder.empty());
      auto module = read_kernel_module(context, contents_.bitcode, kernel.name, shares_variables());
      if (!module) return module.takeError();
      return compile_variant(**module, kernel, variant, goal, dump_path(kernel, key), settings_.debug);
    });
    if (!loaded) return loaded.takeError();

    ObjectCode& object = loaded->code;
    auto code = std::make_shared<LoadedKernel>();
    code->object = std::move(loaded->object);
    code->entry = reinterpret_cast<abi::KernelEntry>(code->object->address);
    if (object.has_debug_info) show_to_tools(kernel, object, *code);
    code->transformations = object.transformations;
    code->layout = object.layout;
    code->alternatives = object.alternatives;
    code->check_table = std::move(object.check_table);
    code->remarks = std::move(object.remarks);
    return code;
  }

  // The kernel runs even if the files cannot be written.
  void show_to_tools(const KernelInfo& kernel, const ObjectCode& object, LoadedKernel& code) const {
    code.image.emplace(object.bytes, kEntryPrefix + kernel.name, code.object->address);
    llvm::Error error = write_sources(object);
    const std::string& folder = settings_.debug.profile_folder;
    if (folder.empty()) return llvm::consumeError(std::move(error));
    if (!error) error = code.image->map_from_file(folder + "/" + file_name(kernel));
    if (error)
      std::fprintf(stderr, "weft: WEFT_PROFILE_DIR: cannot write or map %s\n",
                   llvm::toString(std::move(error)).c_str());
  }

  std::string dump_path(const KernelInfo& kernel, const FieldWriter& key) const {
    if (settings_.dump_folder.empty()) return "";
    return settings_.dump_folder + "/" + file_name(kernel) + "-" +
           llvm::toHex(checksum(key.bytes()).substr(0, 4), true);
  }

  const std::string binary_;
  const ProgramSettings& settings_;
  std::string identity_;
  BinaryContents contents_;
  mutable std::mutex variables_mutex_;
  mutable std::shared_ptr<const LoadedObject> variables_;
};

}  // namespace

llvm::Expected<std::shared_ptr<const Program>> open_program(std::string binary, const ProgramSettings& settings) {
  auto program = std::make_shared<BinaryProgram>(std::move(binary), settings);
  if (auto error = program->open()) return error;
  return program;
}

}  // namespace weft::compiler

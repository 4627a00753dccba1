#include "compiler/program/program.h"

#include <gnu/libc-version.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <map>
#include <mutex>
#include <optional>

#include "compiler/check_table.h"
#include "compiler/fields.h"
#include "compiler/frontend/references.h"
#include "compiler/ir_contract.h"
#include "compiler/jit/compiler_thread.h"
#include "compiler/jit/debug_image.h"
#include "compiler/jit/loader.h"
#include "compiler/jit/object_code.h"
#include "compiler/library/library.h"
#include "compiler/pipeline/pipeline.h"
#include "compiler/program/binary.h"
#include "compiler/program/modules.h"
#include "compiler/target/machine.h"
#include "process/forks.h"

namespace weft::compiler {
namespace {

// The structured bindings here stop compiling when a struct gains a member, so that none is left out of the cache.
void transfer_object(auto& stream, ObjectCode& object) {
  auto& [layout, relies_on, is_baseline, alternatives, transformations, width_reason, remarks, compile_nanoseconds,
         check_table] = object.info;
  auto& [width, lane_axis, rows, fixed_scratch_bytes, scratch_bytes_per_item, stack_bytes, merged_group_size,
         gains_from_long_rows] = layout;
  auto& [other_widths, other_rows, may_stream, may_turn_loops, arguments, widening_percent] = alternatives;
  stream.fields(width, lane_axis, rows, fixed_scratch_bytes, scratch_bytes_per_item, stack_bytes, merged_group_size,
                gains_from_long_rows);
  transfer_facts(stream, relies_on);
  stream.list(other_widths, [](auto& list, auto& other) { list.fields(other); });
  stream.list(arguments, [](auto& list, auto& argument) { list.fields(argument.index, argument.worth); });
  stream.fields(other_rows, may_stream, may_turn_loops, widening_percent, is_baseline, transformations.bits,
                width_reason, remarks, compile_nanoseconds, object.bytes, object.has_debug_info);
  stream.list(object.sources, [](auto& list, auto& source) { list.fields(source.path, source.text); });
  bool has_checks = check_table != nullptr;
  stream.fields(has_checks);
  if (has_checks && !check_table) check_table = std::make_shared<CheckTable>();
  if (has_checks) transfer_check_table(stream, *check_table);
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

uint64_t thread_nanoseconds() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return time.tv_sec * uint64_t{1'000'000'000} + time.tv_nsec;
}

struct LoadedKernel final : KernelCode {
  std::shared_ptr<const LoadedObject> object;
  std::optional<DebugImage> image;
};

class BinaryProgram final : public Program, public std::enable_shared_from_this<BinaryProgram> {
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

  std::span<std::byte> variable(const std::string& name) const override {
    renew_after_fork();
    if (!shares_variables() || llvm::errorToBool(load_variables())) return {};
    const std::scoped_lock lock(variables_mutex_);
    if (named_variables_.empty()) llvm::consumeError(run_on_compiler_thread([&] { return name_variables(); }));
    const auto found = named_variables_.find(name);
    return found == named_variables_.end() ? std::span<std::byte>() : found->second;
  }

  KernelResult compile_kernel(size_t index, const Variant& variant, const Effort& effort) const override {
    if (index >= contents_.kernels.size()) return {nullptr, "the program has no such kernel"};
    const KernelInfo& kernel = contents_.kernels[index];
    renew_after_fork();
    KernelResult result;
    llvm::Error error = load_variables();
    if (!error) error = load_kernel(kernel, variant, effort, result.code);
    if (error) result.error = "cannot compile the kernel '" + kernel.name + "': " + llvm::toString(std::move(error));
    return result;
  }

  std::string recall(size_t index, const std::string& key) const override {
    return settings_.cache.find(key_of("history", contents_.kernels[index], key)).value_or("");
  }

  void remember(size_t index, const std::string& key, const std::string& bytes) const override {
    settings_.cache.store(key_of("history", contents_.kernels[index], key), bytes);
  }

  void expect(size_t index, const Variant& variant) const override {
    const std::string key = key_of("expected", contents_.kernels[index], "");
    const std::string named = bytes_of(variant);
    if (settings_.cache.find(key) != named) settings_.cache.store(key, named);
  }

  void preload(size_t index) const override {
    const KernelInfo& kernel = contents_.kernels[index];
    const std::optional<std::string> named =
        shares_variables() ? std::nullopt : settings_.cache.find(key_of("expected", kernel, ""));
    if (!named) return;
    renew_after_fork();
    start_on_compiler_thread([self = shared_from_this(), &kernel, key = key_of("kernel", kernel, *named)] {
      std::optional<ObjectCode> object = self->find(key);
      std::shared_ptr<const KernelCode> code;
      if (!object || llvm::errorToBool(self->load_here(kernel, *object, true, code))) return;
      const std::scoped_lock lock(self->preloaded_mutex_);
      self->preloaded_[key] = std::move(code);
    });
  }

 private:
  static std::string bytes_of(const Variant& variant) {
    FieldWriter fields;
    write_variant(fields, variant);
    return fields.bytes();
  }

  void renew_after_fork() const {
    renewal_.if_due([this] {
      std::construct_at(&variables_mutex_);
      std::construct_at(&preloaded_mutex_);
      std::construct_at(&preloaded_);
    });
  }

  bool shares_variables() const { return contents_.global_variable_bytes > 0; }

  std::string key_of(const char* kind, const KernelInfo& kernel, const std::string& rest) const {
    FieldWriter key;
    const auto& [source_folder, profile_folder] = settings_.debug;
    key.fields(kind, identity_, kernel.name, host_identity(), source_folder, profile_folder, rest);
    return key.bytes();
  }

  // Nothing unless the cache has an object that parses.
  std::optional<ObjectCode> find(const std::string& key) const {
    const auto entry = settings_.cache.find(key);
    if (!entry) return std::nullopt;
    ObjectCode object;
    FieldReader reader(*entry);
    transfer_object(reader, object);
    return reader.good() && reader.at_end() ? std::optional(std::move(object)) : std::nullopt;
  }

  void store(const std::string& key, ObjectCode& object) const {
    FieldWriter entry;
    transfer_object(entry, object);
    settings_.cache.store(key, entry.bytes());
  }

  llvm::Error load_variables() const {
    if (!shares_variables()) return llvm::Error::success();
    const std::scoped_lock lock(variables_mutex_);
    if (variables_) return llvm::Error::success();
    return run_on_compiler_thread([&]() -> llvm::Error {
      const std::string key = key_of("variables", {}, "");
      const auto load = [&](const ObjectCode& object) {
        return load_object(object.bytes, kVariablesSymbol, nullptr).moveInto(variables_);
      };
      if (const auto cached = find(key); cached && !llvm::errorToBool(load(*cached))) return llvm::Error::success();
      llvm::LLVMContext context;
      auto module = read_variables_module(context, contents_.bitcode);
      if (!module) return module.takeError();
      auto made = compile_data(**module);
      if (!made) return made.takeError();
      store(key, *made);
      return load(*made);
    });
  }

  llvm::Error name_variables() const {
    llvm::LLVMContext context;
    auto module = read_variables_module(context, contents_.bitcode);
    if (!module) return module.takeError();
    for (const llvm::GlobalVariable& variable : (*module)->globals()) {
      void* address = is_writable_variable(variable) ? variables_->find(variable.getName()) : nullptr;
      if (!address) continue;
      const std::span bytes(static_cast<std::byte*>(address),
                            (*module)->getDataLayout().getTypeAllocSize(variable.getValueType()).getFixedValue());
      named_variables_.emplace(variable.getName().drop_front(kProgramPrefix.size()), bytes);
      if (variable.hasAttribute(kHostNameAttribute))
        named_variables_[variable.getAttribute(kHostNameAttribute).getValueAsString().str()] = bytes;
    }
    return llvm::Error::success();
  }

  // Loads the cache's object. If there is none, or it does not load, one that is made now takes its place.
  llvm::Error load_kernel(const KernelInfo& kernel, const Variant& variant, const Effort& effort,
                          std::shared_ptr<const KernelCode>& code) const {
    const std::string best_key = key_of("kernel", kernel, bytes_of(variant));
    if (const std::scoped_lock lock(preloaded_mutex_); auto preloaded = preloaded_.extract(best_key)) {
      code = std::move(preloaded.mapped());
      return llvm::Error::success();
    }
    const std::string baseline_key = key_of("baseline", kernel, bytes_of(variant));
    const auto load_cached = [&] {
      std::optional<ObjectCode> object = find(best_key);
      if (!object && effort.work_items != 0) object = find(baseline_key);
      return object && !llvm::errorToBool(load(kernel, *object, true, code));
    };
    if (load_cached()) return llvm::Error::success();
    if (effort.only_cached) return llvm::createStringError("it is not in the cache");
    const DiskCache::Claim claim = settings_.cache.claim(best_key, effort.can_wait);
    if (load_cached()) return llvm::Error::success();

    ObjectCode made;
    const auto make = [&]() -> llvm::Error {
      const uint64_t start = thread_nanoseconds();
      llvm::LLVMContext context;
      context.setDiscardValueNames(settings_.dump_folder.empty());
      auto module = read_kernel_module(context, contents_.bitcode, kernel.name, shares_variables());
      if (!module) return module.takeError();
      auto object = compile_variant(**module, kernel, variant, effort, dump_path(kernel, best_key), settings_.debug);
      if (object) object->info.compile_nanoseconds = thread_nanoseconds() - start;
      return std::move(object).moveInto(made);
    };
    if (auto error = run_on_compiler_thread(make, effort.is_in_background ? AtFork::abandon : AtFork::finish))
      return error;
    store(made.info.is_baseline ? baseline_key : best_key, made);
    return load(kernel, made, false, code);
  }

  llvm::Error load(const KernelInfo& kernel, ObjectCode& object, bool is_from_cache,
                   std::shared_ptr<const KernelCode>& loaded) const {
    return run_on_compiler_thread([&] { return load_here(kernel, object, is_from_cache, loaded); });
  }

  llvm::Error load_here(const KernelInfo& kernel, ObjectCode& object, bool is_from_cache,
                        std::shared_ptr<const KernelCode>& loaded) const {
    auto code = std::make_shared<LoadedKernel>();
    if (auto error = load_object(object.bytes, kEntryPrefix + kernel.name, variables_).moveInto(code->object))
      return error;
    code->entry = reinterpret_cast<abi::KernelEntry>(code->object->address);
    code->is_from_cache = is_from_cache;
    if (object.has_debug_info) show_to_tools(kernel, object, *code);
    static_cast<CodeInfo&>(*code) = std::move(object.info);
    loaded = std::move(code);
    return llvm::Error::success();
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

  std::string dump_path(const KernelInfo& kernel, const std::string& key) const {
    if (settings_.dump_folder.empty()) return "";
    return settings_.dump_folder + "/" + file_name(kernel) + "-" + llvm::toHex(checksum(key).substr(0, 4), true);
  }

  const std::string binary_;
  const ProgramSettings& settings_;
  std::string identity_;
  BinaryContents contents_;
  mutable process::Renewal renewal_;
  mutable std::mutex variables_mutex_;
  mutable std::shared_ptr<const LoadedObject> variables_;
  mutable std::map<std::string, std::span<std::byte>> named_variables_;
  mutable std::mutex preloaded_mutex_;
  mutable std::map<std::string, std::shared_ptr<const KernelCode>> preloaded_;  // By key.
};

}  // namespace

llvm::Expected<std::shared_ptr<const Program>> open_program(std::string binary, const ProgramSettings& settings) {
  auto program = std::make_shared<BinaryProgram>(std::move(binary), settings);
  if (auto error = program->open()) return error;
  return program;
}

}  // namespace weft::compiler

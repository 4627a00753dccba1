#include "compiler/program/builder.h"

#include <llvm/Linker/Linker.h>

#include "compiler/fields.h"
#include "compiler/frontend/frontend.h"
#include "compiler/frontend/references.h"
#include "compiler/jit/compiler_thread.h"
#include "compiler/jit/diagnostics.h"
#include "compiler/opencl_version.h"
#include "compiler/program/binary.h"
#include "compiler/program/listing.h"
#include "compiler/program/modules.h"
#include "compiler/spirv/spirv.h"

namespace weft::compiler {
namespace {

using Programs = std::span<const std::shared_ptr<const Program>>;

// What a build or link leaves.
struct Output {
  std::string log;
  std::string binary;  // Empty on failure.
};

llvm::StringRef as_text(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

std::string log_line(llvm::Error error) { return "error: " + llvm::toString(std::move(error)) + "\n"; }

BuildResult refusal(BuildStatus status, llvm::Error error) { return {status, log_line(std::move(error)), nullptr}; }

void package(llvm::Module& module, ProgramType type, Output& output) {
  ExecutableInfo info;
  if (type == ProgramType::executable) {
    if (auto error = finish_executable(module).moveInto(info)) {
      output.log += llvm::toString(std::move(error));
      return;
    }
  }
  output.binary = write_binary({type, std::move(info.kernels), info.global_variable_bytes, write_bitcode(module)});
}

// The included files are known only after a build, so they are in the entry and not in its key.
std::optional<Output> find_output(const DiskCache& cache, llvm::StringRef key) {
  const auto entry = cache.find(key);
  if (!entry) return std::nullopt;
  Output output;
  IncludedFiles files;
  FieldReader reader(*entry);
  reader.fields(output.log, output.binary);
  while (!reader.at_end()) {
    std::string path;
    reader.fields(path);
    reader.fields(files[path]);
  }
  const bool is_whole = reader.good() && !llvm::errorToBool(read_binary(output.binary).takeError());
  return is_whole && are_unchanged(files) ? std::optional(std::move(output)) : std::nullopt;
}

void store_output(const DiskCache& cache, llvm::StringRef key, const Output& output, const IncludedFiles& files) {
  FieldWriter entry;
  entry.fields(output.log, output.binary);
  for (const auto& [path, hash] : files) entry.fields(path, hash);
  cache.store(key, entry.bytes());
}

// LLVM's linker would refuse these too, but under our names for them.
llvm::Error check_definitions(const llvm::Module& linked, const llvm::Module& added) {
  const auto is_strong = [](const llvm::GlobalValue* value) {
    return value && !value->isDeclaration() && value->hasExternalLinkage();
  };
  for (const llvm::GlobalValue& value : added.global_values())
    if (is_strong(&value) && is_strong(linked.getNamedValue(value.getName())))
      return llvm::createStringError("'" + source_name(value) + "' is defined more than once");
  return llvm::Error::success();
}

llvm::Error link_programs(Programs inputs, ProgramType type, Output& output) {
  llvm::LLVMContext context;
  const Diagnostics& diagnostics = collect_diagnostics(context);
  std::unique_ptr<llvm::Module> linked;
  for (const auto& input : inputs) {
    if (input->type() == ProgramType::executable) return llvm::createStringError("an executable cannot be linked");
    auto module = read_whole_module(context, llvm::cantFail(read_binary(as_text(input->binary()))).bitcode);
    if (!module) return module.takeError();
    if (!linked) {
      linked = std::move(*module);
      continue;
    }
    if (auto error = check_definitions(*linked, **module)) return error;
    if (llvm::Linker::linkModules(*linked, std::move(*module))) return llvm::createStringError(diagnostics.errors);
  }
  if (!linked) return llvm::createStringError("there is nothing to link");
  package(*linked, type, output);
  return llvm::Error::success();
}

BuildResult run_build(const ProgramSettings& settings, llvm::function_ref<llvm::Error(Output&)> step) {
  Output output;
  if (auto error = run_on_compiler_thread([&] { return step(output); }))
    return {BuildStatus::failure, output.log + log_line(std::move(error)), nullptr};
  if (output.binary.empty()) return {BuildStatus::failure, output.log, nullptr};
  return {BuildStatus::success, output.log, llvm::cantFail(open_program(std::move(output.binary), settings))};
}

// `step` runs only if the cache does not have its output, and no other process is about to store it.
BuildResult run_cached_build(const ProgramSettings& settings, llvm::StringRef key,
                             llvm::function_ref<llvm::Error(Output&)> step) {
  return run_build(settings, [&](Output& output) -> llvm::Error {
    const auto find = [&] {
      std::optional<Output> cached = find_output(settings.cache, key);
      if (cached) output = std::move(*cached);
      return cached.has_value();
    };
    if (find()) return llvm::Error::success();
    const DiskCache::Claim claim = settings.cache.claim(key);
    return find() ? llvm::Error::success() : step(output);
  });
}

}  // namespace

ProgramBuilder::ProgramBuilder(const CacheSettings& cache, const std::string& dump_folder, const DebugSettings& debug)
    : settings_{DiskCache(dump_folder.empty() ? cache : CacheSettings()), dump_folder, debug} {}

BuildResult ProgramBuilder::build(const std::string& source, const std::string& options) {
  return from_source(ProgramType::executable, source, options, {});
}

BuildResult ProgramBuilder::compile(const std::string& source, const std::string& options,
                                    std::span<const EmbeddedHeader> headers) {
  return from_source(ProgramType::object, source, options, headers);
}

BuildResult ProgramBuilder::from_source(ProgramType type, const std::string& source, const std::string& options,
                                        std::span<const EmbeddedHeader> headers) {
  auto parsed = parse_build_options(options);
  if (!parsed) return refusal(BuildStatus::invalid_options, parsed.takeError());
  parsed->is_whole_program = type == ProgramType::executable;

  FieldWriter key;
  key.fields("source", type, checksum(source), options, opencl_minor_version());
  for (const EmbeddedHeader& header : headers) key.fields(header.name, checksum(header.text));
  return run_cached_build(settings_, key.bytes(), [&](Output& output) {
    llvm::LLVMContext context;
    collect_diagnostics(context);
    Translation translation = translate_source(context, source, *parsed, headers);
    output.log = std::move(translation.log);
    if (translation.module) package(*translation.module, type, output);
    if (!output.binary.empty() && !translation.reads_clock)
      store_output(settings_.cache, key.bytes(), output, translation.included_files);
    return llvm::Error::success();
  });
}

// Only a module that is valid has an entry in the cache.
SpirvInspection ProgramBuilder::inspect_spirv(const std::string& module) {
  FieldWriter key;
  key.fields("valid SPIR-V", checksum(module));
  SpirvInspection inspection;
  llvm::Error error = run_on_compiler_thread([&] {
    const bool is_known = settings_.cache.find(key.bytes()).has_value();
    inspection = spirv::inspect(module, is_known);
    if (!is_known && inspection.status == BuildStatus::success) settings_.cache.store(key.bytes(), "");
    return llvm::Error::success();
  });
  return error ? SpirvInspection{BuildStatus::failure, llvm::toString(std::move(error)), {}} : inspection;
}

BuildResult ProgramBuilder::build_spirv(ProgramType type, const std::string& module, const ConstantValues& constants,
                                        const std::string& options) {
  auto parsed = parse_build_options(options);
  if (!parsed) return refusal(BuildStatus::invalid_options, parsed.takeError());

  FieldWriter key;
  key.fields("SPIR-V", type, checksum(module), options);
  for (const auto& [id, value] : constants) key.fields(id, value);
  return run_cached_build(settings_, key.bytes(), [&](Output& output) -> llvm::Error {
    llvm::LLVMContext context;
    collect_diagnostics(context);
    auto translated = spirv::translate(context, module, constants, *parsed);
    if (!translated) return translated.takeError();
    package(**translated, type, output);
    if (!output.binary.empty()) store_output(settings_.cache, key.bytes(), output, {});
    return llvm::Error::success();
  });
}

BuildResult ProgramBuilder::link(Programs inputs, const std::string& options) {
  auto parsed = parse_link_options(options);
  if (!parsed) return refusal(BuildStatus::invalid_options, parsed.takeError());
  const ProgramType type = parsed->create_library ? ProgramType::library : ProgramType::executable;
  return run_build(settings_, [&](Output& output) { return link_programs(inputs, type, output); });
}

BuildResult ProgramBuilder::load(std::span<const std::byte> binary) {
  auto program = open_program(as_text(binary).str(), settings_);
  if (!program) return refusal(BuildStatus::invalid_binary, program.takeError());
  return {BuildStatus::success, "", std::move(*program)};
}

BuildResult ProgramBuilder::rebuild(const std::shared_ptr<const Program>& program, const std::string& options) {
  if (auto error = parse_build_options(options).takeError())
    return refusal(BuildStatus::invalid_options, std::move(error));
  return program->type() == ProgramType::executable ? load(program->binary()) : link({&program, 1}, "");
}

Listing ProgramBuilder::list(const Program& program, std::span<const KernelVariant> kernels, ListingFormat format) {
  Listing listing;
  const BinaryContents contents = llvm::cantFail(read_binary(as_text(program.binary())));
  if (auto error =
          run_on_compiler_thread([&] { return list_kernels(contents, kernels, format).moveInto(listing.bytes); }))
    listing.error = llvm::toString(std::move(error));
  return listing;
}

}  // namespace weft::compiler

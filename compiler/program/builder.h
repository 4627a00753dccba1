// The Compiler: builds, links and loads programs.
#pragma once

#include "compiler/compiler.h"
#include "compiler/program/program.h"

namespace weft::compiler {

class ProgramBuilder final : public Compiler {
 public:
  // With a dump folder there is no cache, so that every variant is compiled.
  ProgramBuilder(const CacheSettings& cache, const std::string& dump_folder, const DebugSettings& debug = {});

  BuildResult build(const std::string& source, const std::string& options) override;
  BuildResult compile(const std::string& source, const std::string& options,
                      std::span<const EmbeddedHeader> headers) override;
  SpirvInspection inspect_spirv(const std::string& module) override;
  BuildResult build_spirv(ProgramType type, const std::string& module, const ConstantValues& constants,
                          const std::string& options) override;
  BuildResult link(std::span<const std::shared_ptr<const Program>> inputs, const std::string& options) override;
  BuildResult load(std::span<const std::byte> binary) override;
  BuildResult rebuild(const std::shared_ptr<const Program>& program, const std::string& options) override;
  Listing list(const Program& program, std::span<const KernelVariant> kernels, ListingFormat format) override;

 private:
  BuildResult from_source(ProgramType type, const std::string& source, const std::string& options,
                          std::span<const EmbeddedHeader> headers);

  const ProgramSettings settings_;
};

}  // namespace weft::compiler

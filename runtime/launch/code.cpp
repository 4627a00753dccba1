#include "runtime/launch/code.h"

#include <string>
#include <utility>

#include "runtime/core/error.h"
#include "runtime/core/report.h"
#include "runtime/core/settings.h"
#include "runtime/trace/span.h"
#include "runtime/trace/summary.h"
#include "scheduler/clock.h"

namespace weft::launch {

std::shared_ptr<Code> KernelSource::compile(const compiler::Variant& variant) const {
  const trace::Span span("compile", "compile");
  span.note("kernel", info().name);
  const uint64_t start = scheduler::now_nanoseconds();
  compiler::KernelResult result = program->compile_kernel(index, variant);
  core::require(result.code != nullptr, CL_OUT_OF_RESOURCES, result.error);
  auto code = std::make_shared<Code>();
  code->variant = variant;
  code->kernel = std::move(result.code);
  code->compile_nanoseconds = scheduler::now_nanoseconds() - start;
  if (span) span.note("variant", describe_variant(info(), *code));
  if (core::settings().log_summary) trace::count_compile(info().name, code->compile_nanoseconds);
  log_variant(info(), *code,
              core::join("ready in ", code->compile_nanoseconds / 1'000'000, " ms\n  transformations:",
                         code->kernel->transformations.names(), "\n", code->kernel->remarks));
  return code;
}

std::string describe_variant(const compiler::KernelInfo& kernel, const Code& code) {
  const compiler::Variant& variant = code.variant;
  std::string text = core::join(abi::isa_name(variant.isa), ", width ", code.kernel->layout.width);
  if (variant.rows > 1) text += core::join(", ", variant.rows, " rows");
  if (variant.streams_output) text += ", streaming";
  if (variant.disjoint_buffers) text += ", disjoint buffers";
  const auto [x, y, z] = variant.local_size;
  if (x != 0 && y != 0 && z != 0) text += core::join(", local size ", x, "x", y, "x", z);
  for (const compiler::KnownArgument& known : variant.known_arguments) {
    const compiler::ArgumentInfo& argument = kernel.arguments[known.index];
    if (argument.kind == compiler::ArgumentKind::value) text += core::join(", ", argument.name, " = ", known.bits);
  }
  return text;
}

void log_variant(const compiler::KernelInfo& kernel, const Code& code, std::string_view event) {
  if (!core::settings().log_vectorizer) return;
  core::log_line(core::join("kernel ", kernel.name, " (", describe_variant(kernel, code), "): ", event));
}

}  // namespace weft::launch

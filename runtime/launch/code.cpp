#include "runtime/launch/code.h"

#include <string>
#include <utility>

#include "runtime/base/error.h"
#include "runtime/base/settings.h"
#include "runtime/watch/span.h"
#include "scheduler/clock.h"

namespace weft::launch {

namespace {

const char* giver_of_width() {
  if (settings().width != 0) return "as WEFT_WIDTH or WEFT_VECTORIZE asks";
  return settings().specialize == Specialize::random ? "drawn at random" : "the tuner's choice";
}

}  // namespace

std::shared_ptr<Code> KernelSource::compile(const compiler::Variant& variant, const compiler::Effort& effort,
                                            std::string_view purpose) const {
  watch::Span span(watch::Activity::compile, info().name.c_str());
  const uint64_t start = scheduler::now_nanoseconds();
  compiler::KernelResult result = program->compile_kernel(index, variant, effort);
  if (result.code ? result.code->is_from_cache : effort.only_cached) span.turn_into(watch::Activity::load);
  require(result.code != nullptr, CL_OUT_OF_RESOURCES, result.error);
  auto code = std::make_shared<Code>();
  code->variant = variant;
  code->kernel = std::move(result.code);
  if (!span) return code;
  span.note("variant", describe_variant(info(), *code));
  announce(info(), *code,
           join("ready in ", (scheduler::now_nanoseconds() - start) / 1'000'000, " ms, ",
                code->kernel->is_from_cache ? "loaded " : "compiled ", purpose, "\n  transformations:",
                code->kernel->transformations.names(), "\n", code->kernel->explanation(info().name, giver_of_width())));
  return code;
}

std::string describe_variant(const compiler::KernelInfo& kernel, const Code& code) {
  const compiler::Facts& facts = code.variant.facts;
  std::string text = join(code.variant.target->name, ", width ", code.kernel->layout.width);
  if (code.kernel->layout.rows > 1) text += join(", ", code.kernel->layout.rows, " rows");
  if (code.kernel->transformations.has(compiler::Transformation::streaming_stores)) text += ", streaming";
  if (code.kernel->layout.merged_group_size != 0) text += ", merged groups";
  if (facts.disjoint_buffers) text += ", disjoint buffers";
  const auto [x, y, z] = facts.local_size;
  if (x != 0 && y != 0 && z != 0) text += join(", local size ", x, "x", y, "x", z);
  for (const auto [index, value] : facts.values) {
    const compiler::ArgumentInfo& argument = kernel.arguments[index];
    if (argument.kind == compiler::ArgumentKind::value) text += join(", ", argument.name, " = ", value);
  }
  return text;
}

void announce(const compiler::KernelInfo& kernel, const Code& code, std::string_view event) {
  for (watch::Observer* observer : watch::observers())
    observer->variant_changed(kernel.name, describe_variant(kernel, code), event);
}

}  // namespace weft::launch

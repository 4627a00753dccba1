#include "runtime/launch/code.h"

#include <string>
#include <utility>

#include "runtime/base/error.h"
#include "runtime/watch/span.h"
#include "scheduler/clock.h"

namespace weft::launch {

std::shared_ptr<Code> KernelSource::compile(const compiler::Variant& variant, compiler::Goal goal) const {
  const watch::Span span(watch::Activity::compile, info().name.c_str());
  const uint64_t start = scheduler::now_nanoseconds();
  compiler::KernelResult result = program->compile_kernel(index, variant, goal);
  require(result.code != nullptr, CL_OUT_OF_RESOURCES, result.error);
  auto code = std::make_shared<Code>();
  code->variant = variant;
  code->goal = goal;
  code->kernel = std::move(result.code);
  code->compile_nanoseconds = scheduler::now_nanoseconds() - start;
  if (!span) return code;
  span.note("variant", describe_variant(info(), *code));
  announce(info(), *code,
           join("ready in ", code->compile_nanoseconds / 1'000'000,
                " ms\n  transformations:", code->kernel->transformations.names(), "\n", code->kernel->remarks));
  return code;
}

std::string describe_variant(const compiler::KernelInfo& kernel, const Code& code) {
  const auto& [target, checks, facts, choices] = code.variant;
  std::string text = join(target->name, ", width ", code.kernel->layout.width);
  if (choices.rows > 1) text += join(", ", choices.rows, " rows");
  if (choices.streams_output) text += ", streaming";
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

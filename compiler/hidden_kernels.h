// Kernels that the compiler makes for the runtime. They follow the application's in Program::kernels(), and no query
// tells of them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

#include "compiler/compiler.h"

namespace weft::compiler {

// For a program's variables. Neither has arguments.
inline constexpr std::string_view kConstructorKernel = "<constructors>";
inline constexpr std::string_view kDestructorKernel = "<destructors>";

inline bool is_hidden(const KernelInfo& kernel) { return kernel.name.starts_with('<'); }

inline std::span<const KernelInfo> visible_kernels(const Program& program) {
  const std::span<const KernelInfo> all = program.kernels();
  return {all.begin(), std::ranges::find_if(all, is_hidden)};
}

inline std::optional<size_t> find_kernel(const Program& program, std::string_view name) {
  const std::span<const KernelInfo> all = program.kernels();
  const auto found = std::ranges::find(all, name, &KernelInfo::name);
  return found == all.end() ? std::nullopt : std::optional<size_t>(found - all.begin());
}

}  // namespace weft::compiler

// The limits on a program's size and nesting, which keep a build within its thread's stack and a bounded time.
// docs/compiler.md lists them.
#pragma once

#include <cstddef>
#include <cstdint>

namespace clang {
class Preprocessor;
}  // namespace clang

namespace weft::compiler {

inline constexpr size_t kMaxSourceBytes = size_t{64} << 20;  // For the source and for each included file.
inline constexpr uint64_t kMaxTokens = uint64_t{1} << 24;    // With those that macros make along the way.
inline constexpr unsigned kMaxBracketDepth = 1024;
inline constexpr unsigned kMaxChainedOperators = 1 << 15;
inline constexpr unsigned kLogicalOperatorWeight = 16;  // Clang takes quadratic time over a chain of && or ||.
inline constexpr size_t kMaxParserStackBytes = size_t{16} << 20;
inline constexpr uint64_t kMaxVariableBytes = uint64_t{1} << 30;   // All program-scope variables together.
inline constexpr uint64_t kMaxFilledElements = uint64_t{1} << 24;  // Those that designators skip or repeat.
inline constexpr uint64_t kFunctionElementWeight = 8;              // In a function, each may become instructions.
inline constexpr uint64_t kMaxStringPaddingBytes = uint64_t{1} << 27;
inline constexpr unsigned kMaxArguments = 4096;
inline constexpr uint64_t kMaxArgumentBytes = uint64_t{1} << 20;
inline constexpr unsigned kMaxVectorElements = 64;  // Clang's attributes can make longer ones than OpenCL C has.

// The stack on which a program within the limits can be built.
inline constexpr size_t kCompilerStackBytes = size_t{128} << 20;

// Watches the tokens that go by, and ends the source with an error at the first that is past a limit.
void enforce_limits(clang::Preprocessor& preprocessor);

}  // namespace weft::compiler

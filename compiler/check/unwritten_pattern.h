// Finds the unwritten words of global memory, which hold abi::kUnwrittenPattern. Data may have those bits too, so the
// runtime hears where a kernel writes them, and has the last word on a read that finds them.
//
//   x = a[i];   =>   x = a[i];  if (x == pattern && report(pattern_read, &a[i])) { x = 0;  taint(x) = site; }
//   a[i] = x;   =>   if (x == pattern) report(pattern_written, &a[i]);  a[i] = x;
#pragma once

#include "compiler/check/accesses.h"

namespace weft::compiler {

bool may_reach_buffer(const CheckTable& table, const Access& access);

// Whether a load or store of the type is looked at.
bool can_show_pattern(const llvm::DataLayout& layout, llvm::Type* type);

struct Sifted {
  llvm::Value* value;  // With zeros where it is unwritten.
  llvm::Value* taint;
};

// Each of these emits code at the builder's place. The value is `within` bytes into the access.
Sifted sift_read(CheckBuilder& ir, const Access& access, llvm::Value* value, llvm::Value* within);
void note_write(CheckBuilder& ir, const Access& access, llvm::Value* value);
// After the copy. `source` is null for Weft's own memory.
void note_copy(CheckBuilder& ir, const Access& target, const Access* source);
// Before an atomic operation, whose result stays in memory even if the kernel drops it.
void require_written(CheckBuilder& ir, const Access& access);

}  // namespace weft::compiler

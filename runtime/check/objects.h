// Describes a launch's buffers and arrays to its checks, and gives them their shadow memory.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "abi/checks.h"
#include "abi/launch.h"
#include "compiler/check_table.h"
#include "compiler/kernel_info.h"
#include "runtime/base/arguments.h"
#include "runtime/check/shadow_memory.h"

namespace weft::check {

class Objects {
 public:
  // Throws as ShadowMemory does.
  Objects(const compiler::KernelInfo& kernel, const compiler::CheckTable& table, const Arguments& arguments,
          const abi::Launch& launch, unsigned threads);

  // Each thread has its own shadows of local memory.
  std::vector<abi::CheckedObject> for_thread(unsigned thread) const;
  // An argument that points into a freed allocation is described as having no bytes.
  std::optional<uint64_t> size_if_freed(uint32_t object) const;
  uint64_t first_time() const { return shadow_ ? shadow_->first_time() : 0; }
  unsigned phase_bits() const { return phase_bits_; }

 private:
  void describe_argument(uint32_t index);
  void share_shadows_of_buffers();
  uint64_t add_shadow(const compiler::CheckObject& object, uint64_t bytes, abi::CheckedObject& described);

  const compiler::KernelInfo& kernel_;
  const compiler::CheckTable& table_;
  const Arguments& arguments_;
  std::vector<abi::CheckedObject> objects_;  // With each shadow's offset in its part of `shadow_`, which is never 0.
  std::map<uint32_t, uint64_t> freed_bytes_;
  uint64_t global_bytes_ = abi::kScratchMargin;
  uint64_t local_bytes_ = abi::kScratchMargin;
  unsigned phase_bits_ = 0;
  std::optional<ShadowMemory> shadow_;
};

// Null for a null pointer, and for memory that Weft did not allocate.
const Storage* memory_of(const Arguments& arguments, uint32_t index);

}  // namespace weft::check

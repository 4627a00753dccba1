// Memory that the application names by its address: shared virtual memory (SVM), and Intel's unified shared memory
// (USM). On a CPU every kind is plain host memory. Weft keeps track of it to know what a pointer argument can reach.
#pragma once

#include <CL/cl_ext.h>

#include <cstddef>
#include <memory>

#include "runtime/core/memory.h"
#include "runtime/core/pending_commands.h"

namespace weft::core {

// How an allocation was asked for.
struct Sharing {
  cl_unified_shared_memory_type_intel usm_type = CL_MEM_TYPE_UNKNOWN_INTEL;  // Unknown for SVM.
  cl_bitfield flags = 0;                                                     // Of SVM, or of USM.
  std::shared_ptr<Device> device{};
  size_t alignment = 0;
};

class SharedAllocation final : public Memory {
 public:
  SharedAllocation(Context& context, size_t size, Sharing sharing);

  // It lives, and keeps its context alive, until free().
  static void* allocate(Context& context, size_t size, Sharing sharing);
  void free() const;

  // Of any context. Null if `address` is in none.
  static std::shared_ptr<SharedAllocation> containing(const void* address);

  const Sharing& sharing() const { return sharing_; }
  bool is_usm() const { return sharing_.usm_type != CL_MEM_TYPE_UNKNOWN_INTEL; }
  // Whether the host may look at it while a kernel runs.
  bool is_fine_grained() const;
  // From an address inside it to its end.
  size_t bytes_from(const void* address) const { return data() + size() - static_cast<const std::byte*>(address); }

  // The commands that name it. Null for SVM, which has no call that waits for them.
  const std::shared_ptr<PendingCommands>& users() const { return users_; }

 private:
  const Sharing sharing_;
  const std::shared_ptr<PendingCommands> users_;
};

}  // namespace weft::core

// A kernel object: one kernel of an executable, and the arguments set so far.
#pragma once

#include <bitset>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string_view>
#include <vector>

#include "compiler/kernel_info.h"
#include "runtime/base/arguments.h"
#include "runtime/core/memory.h"
#include "runtime/core/object.h"
#include "runtime/core/program.h"
#include "runtime/launch/code_store.h"

namespace weft::core {

class Kernel : public ContextObject<Kernel, _cl_kernel, Kind::kernel> {
 public:
  static constexpr cl_int kInvalid = CL_INVALID_KERNEL;
  static constexpr std::string_view kNoun = "kernel";

  // `executables` is from program.attach_kernel(), and `indices` from indices_of_kernel().
  Kernel(Program& program, std::shared_ptr<const Executables> executables, std::vector<size_t> indices);
  std::shared_ptr<Kernel> clone() const;

  Program& program() const { return *program_; }
  // Both throw CL_INVALID_PROGRAM_EXECUTABLE if neither the device nor an ancestor has a build.
  const std::shared_ptr<launch::Executable>& executable(const Device& device) const;
  launch::CodeStore& code_store(const Device& device) const;
  // The name and the arguments are the same for all devices. The rest may depend on each one's build options.
  const compiler::KernelInfo& info() const { return info_; }
  const compiler::KernelInfo& info(const Device& device) const;

  // The caller has checked each against the argument's kind and size.
  void set_bytes(size_t index, const void* bytes);
  void set_local(size_t index, size_t bytes);
  void set_memory(size_t index, Memory& memory);
  void set_pointer(size_t index, const void* pointer);

  // The USM that the kernel may reach besides its arguments: some allocations, or all of one of the three types.
  void set_indirect_pointers(std::vector<const void*> pointers);
  void set_indirect_access(size_t type, bool allowed);
  // The same for buffers with a device address.
  void set_indirect_addresses(std::vector<const void*> addresses);

  bool has_all_arguments() const;

  // The kernel's own local arrays, and its local arguments as they are now.
  uint64_t local_bytes(const Device& device) const;

  struct Binding {
    Arguments arguments;
    UserLists user_lists{};
    std::vector<std::shared_ptr<const Memory>> indirect_buffers{};  // The launch must keep them alive.
  };

  // The arguments as they are now. Throws CL_INVALID_KERNEL_ARGS.
  Binding bind() const;

 private:
  struct Slot {
    bool is_set = false;
    bool has_memory = false;
    bool has_pointer = false;
    size_t local_bytes = 0;
    std::weak_ptr<Memory> memory{};  // The specification forbids a kernel to keep its arguments alive.
  };

  size_t place_for(const Device& device) const;

  const std::shared_ptr<Program> program_;
  const std::shared_ptr<const Executables> executables_;
  const std::vector<size_t> indices_;
  const compiler::KernelInfo& info_;
  mutable std::mutex mutex_;
  std::vector<Slot> slots_;
  std::vector<std::byte> values_;
  std::vector<const void*> indirect_pointers_;
  std::vector<const void*> indirect_addresses_;
  std::bitset<3> indirect_access_;
};

}  // namespace weft::core

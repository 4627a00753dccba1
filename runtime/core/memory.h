// A memory object: a buffer, a sub-buffer, or the bytes of an image or a pipe. There is only ever one copy of the
// contents, so mapping is free and CL_MEM_USE_HOST_PTR uses the host's memory itself.
#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <set>
#include <string_view>
#include <vector>

#include "runtime/base/storage.h"
#include "runtime/core/allocation.h"
#include "runtime/core/context.h"
#include "runtime/core/destructor_callbacks.h"
#include "runtime/core/object.h"

namespace weft::core {

// How a memory object was asked for.
struct MemoryRequest {
  cl_mem_object_type type = CL_MEM_OBJECT_BUFFER;
  cl_mem_flags flags = 0;
  size_t size = 0;
  std::vector<cl_mem_properties> properties{};
  void* host_pointer = nullptr;    // With CL_MEM_USE_HOST_PTR.
  class Memory* parent = nullptr;  // Whose bytes it shares, from `offset` on.
  size_t offset = 0;
  size_t alignment = 0;  // Of bytes of its own: 0, or a power of two.
  bool has_device_address = false;
};

class Memory : public ContextObject<Memory, _cl_mem, Kind::memory> {
 public:
  static constexpr cl_int kInvalid = CL_INVALID_MEM_OBJECT;
  static constexpr std::string_view kNoun = "memory object";

  Memory(Context& context, MemoryRequest request);
  ~Memory();

  cl_mem_object_type type() const { return request_.type; }
  bool is_buffer() const { return type() == CL_MEM_OBJECT_BUFFER; }
  bool is_pipe() const { return type() == CL_MEM_OBJECT_PIPE; }
  bool is_image() const { return !is_buffer() && !is_pipe(); }
  cl_mem_flags flags() const { return request_.flags; }
  bool has(cl_mem_flags any) const { return (flags() & any) != 0; }
  size_t size() const { return request_.size; }
  const std::vector<cl_mem_properties>& properties() const { return request_.properties; }
  Memory* parent() const { return parent_.get(); }
  size_t offset() const { return request_.offset; }
  std::byte* data() const { return storage_.data; }
  // Keeps this object alive.
  std::shared_ptr<const Storage> storage() const { return {shared_from_this(), &storage_}; }
  static std::shared_ptr<const Storage> storage_of(std::shared_ptr<const Memory> memory) {
    const Storage* storage = &memory->storage_;
    return {std::move(memory), storage};
  }
  DestructorCallbacks& destructor_callbacks() { return destructor_callbacks_; }

  // The object that owns the bytes.
  const Memory& root() const { return parent_ ? parent_->root() : *this; }

  // cl_ext_buffer_device_address. The address is `data()` on every device.
  bool has_device_address() const { return root().request_.has_device_address; }
  // Lets launches find a new buffer by its address, if it has one.
  void publish_address() const;

  void add_mapping(const void* pointer);
  // False if `pointer` is not mapped.
  bool remove_mapping(const void* pointer);
  cl_uint map_count() const;

 private:
  bool is_found_by_address() const { return request_.has_device_address && allocation_.data() != nullptr; }

  const MemoryRequest request_;
  std::shared_ptr<Memory> parent_;
  Allocation allocation_;
  std::shared_ptr<const void> watched_allocation_;  // In its place, if observers may keep it.
  Storage storage_;
  mutable std::mutex mutex_;
  std::multiset<const void*> mappings_;
  DestructorCallbacks destructor_callbacks_;
};

}  // namespace weft::core

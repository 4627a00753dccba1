#include "runtime/core/memory.h"

#include <utility>

#include "runtime/watch/observer.h"

namespace weft::core {

Memory::Memory(Context& context, MemoryRequest request)
    : ContextObject(context.shared_from_this()),
      request_(std::move(request)),
      storage_{.size = size(), .is_read_only = has(CL_MEM_READ_ONLY)} {
  if (request_.parent != nullptr) {
    parent_ = request_.parent->shared_from_this();
    storage_.data = parent_->data() + request_.offset;
    storage_.is_the_hosts = parent_->storage_.is_the_hosts;
    storage_.whole = parent_->root().storage();
  } else if (has(CL_MEM_USE_HOST_PTR)) {
    storage_.data = static_cast<std::byte*>(request_.host_pointer);
    storage_.is_the_hosts = true;
  } else {
    allocation_ = Allocation(size(), request_.alignment);
    storage_.data = allocation_.data();
    if (watch::is_on() && is_buffer() && !has(CL_MEM_COPY_HOST_PTR)) {
      watched_allocation_ = std::make_shared<Allocation>(std::move(allocation_));
      for (watch::Observer* observer : watch::observers()) observer->allocated({data(), size()}, watched_allocation_);
    }
  }
}

Memory::~Memory() {
  if (is_found_by_address()) context().addressed_buffers().remove(data());
}

void Memory::publish_address() const {
  if (is_found_by_address()) context().addressed_buffers().add(data(), data() + size(), weak_from_this());
}

void Memory::add_mapping(const void* pointer) {
  const std::scoped_lock lock(mutex_);
  mappings_.insert(pointer);
}

bool Memory::remove_mapping(const void* pointer) {
  const std::scoped_lock lock(mutex_);
  return !mappings_.extract(pointer).empty();
}

cl_uint Memory::map_count() const {
  const std::scoped_lock lock(mutex_);
  return static_cast<cl_uint>(mappings_.size());
}

}  // namespace weft::core

#include "runtime/core/kernel.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "runtime/core/arithmetic.h"
#include "runtime/core/error.h"
#include "runtime/core/image.h"

namespace weft::core {

using compiler::ArgumentKind;

Kernel::Kernel(Program& program, std::shared_ptr<launch::Executable> executable, size_t index)
    : ContextObject(program.context().shared_from_this()),
      program_(program.shared_from_this()),
      executable_(std::move(executable)),
      index_(index),
      info_(executable_->kernels()[index]),
      slots_(info_.arguments.size()),
      values_(info_.argument_bytes) {}

std::shared_ptr<Kernel> Kernel::clone() const {
  auto copy = std::make_shared<Kernel>(*program_, executable_, index_);
  const std::scoped_lock lock(mutex_);
  copy->slots_ = slots_;
  copy->values_ = values_;
  return copy;
}

void Kernel::set_bytes(size_t index, const void* bytes) {
  const compiler::ArgumentInfo& argument = info_.arguments[index];
  const std::scoped_lock lock(mutex_);
  std::copy_n(static_cast<const std::byte*>(bytes), argument.size, values_.begin() + argument.offset);
  slots_[index] = {.is_set = true};
}

void Kernel::set_local(size_t index, size_t bytes) {
  const std::scoped_lock lock(mutex_);
  slots_[index] = {.is_set = true, .local_bytes = bytes};
}

void Kernel::set_memory(size_t index, Memory& memory) {
  const std::scoped_lock lock(mutex_);
  slots_[index] = {.is_set = true, .has_memory = true, .memory = memory.weak_from_this()};
}

uint64_t Kernel::local_bytes() const {
  const std::scoped_lock lock(mutex_);
  uint64_t total = info_.local_bytes;
  for (const Slot& slot : slots_) total = saturating_add(total, slot.local_bytes);
  return total;
}

launch::Arguments Kernel::bind() const {
  const std::scoped_lock lock(mutex_);
  launch::Arguments bound(values_);
  for (uint32_t index = 0; index < slots_.size(); ++index) {
    const Slot& slot = slots_[index];
    const compiler::ArgumentInfo& argument = info_.arguments[index];
    require(slot.is_set, CL_INVALID_KERNEL_ARGS, "argument ", index, " (", argument.name, ") is not set");
    if (argument.kind == ArgumentKind::local_pointer) {
      bound.store(argument.offset, bound.local_span);
      bound.local_span = saturating_add(bound.local_span, round_up(slot.local_bytes, abi::kMaxAlignment));
      bound.local_bytes = saturating_add(bound.local_bytes, slot.local_bytes);
    } else if (argument.kind == ArgumentKind::sampler) {
      bound.known.push_back({.index = index, .bits = bound.load(argument.offset)});
    } else if (slot.has_memory) {
      std::shared_ptr<const Memory> memory = slot.memory.lock();
      require(memory != nullptr, CL_INVALID_KERNEL_ARGS, "the memory object for argument ", index, " (", argument.name,
              ") has been released");
      const void* address = memory->data();
      if (argument.kind == ArgumentKind::image) {
        const abi::Image& image = static_cast<const Image&>(*memory).descriptor();
        bound.known.push_back({.index = index, .bits = image.format});
        address = &image;
      }
      bound.store(argument.offset, reinterpret_cast<uintptr_t>(address));
      bound.largest_memory_bytes = std::max(bound.largest_memory_bytes, memory->size());
      bound.memory.reserve(slots_.size());
      bound.memory.push_back({.index = index, .memory = std::move(memory)});
    }
  }
  return bound;
}

}  // namespace weft::core

#include "runtime/core/kernel.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "runtime/base/arithmetic.h"
#include "runtime/base/error.h"
#include "runtime/core/image.h"
#include "runtime/core/shared_allocation.h"

namespace weft::core {

using compiler::ArgumentKind;

namespace {

// The allocation that `address` is in, if any, which the launch then counts as using.
std::shared_ptr<SharedAllocation> use_allocation(Kernel::Binding& binding, const void* address) {
  std::shared_ptr<SharedAllocation> allocation = SharedAllocation::containing(address);
  if (allocation && allocation->users()) binding.user_lists.push_back(allocation->users());
  return allocation;
}

// Only now is it settled which allocation that is, since one may be freed and another take its address.
void bind_pointer(const Context& context, Kernel::Binding& binding, uint32_t index, const void* pointer) {
  Arguments& bound = binding.arguments;
  std::shared_ptr<SharedAllocation> allocation = use_allocation(binding, pointer);
  const bool is_fine_grained = allocation && allocation->is_fine_grained();
  std::shared_ptr<const Memory> memory =
      allocation ? std::move(allocation) : context.addressed_buffers().containing(pointer);
  bound.largest_memory_bytes = std::max(bound.largest_memory_bytes, memory ? memory->size() : kSaturated);
  if (!memory) {
    bound.has_system_pointer = true;
    return;
  }
  const bool may_be_copied = pointer == memory->data() && !is_fine_grained;
  bound.memory.push_back(
      {.index = index, .memory = Memory::storage_of(std::move(memory)), .may_be_copied = may_be_copied});
}

}  // namespace

Kernel::Kernel(Program& program, std::shared_ptr<const Executables> executables, std::vector<size_t> indices)
    : ContextObject(program.context().shared_from_this()),
      program_(program.shared_from_this()),
      executables_(std::move(executables)),
      indices_(std::move(indices)),
      info_(executables_->front().executable->kernels()[indices_.front()]),
      slots_(info_.arguments.size()),
      values_(info_.argument_bytes) {
  for (const auto& [device, executable] : *executables_)
    executable->construct_variables({device, &device->processor()});
  executables_->front().executable->code_store(indices_.front()).preload();
}

std::shared_ptr<Kernel> Kernel::clone() const {
  auto copy = std::make_shared<Kernel>(*program_, executables_, indices_);
  const std::scoped_lock lock(mutex_);
  copy->slots_ = slots_;
  copy->values_ = values_;
  copy->indirect_pointers_ = indirect_pointers_;
  copy->indirect_addresses_ = indirect_addresses_;
  copy->indirect_access_ = indirect_access_;
  return copy;
}

size_t Kernel::place_for(const Device& device) const {
  const size_t place = find_executable(*executables_, device);
  require(place < indices_.size(), CL_INVALID_PROGRAM_EXECUTABLE, "the kernel's program is not built for the device");
  return place;
}

const std::shared_ptr<launch::Executable>& Kernel::executable(const Device& device) const {
  return (*executables_)[place_for(device)].executable;
}

launch::CodeStore& Kernel::code_store(const Device& device) const {
  const size_t place = place_for(device);
  return (*executables_)[place].executable->code_store(indices_[place]);
}

const compiler::KernelInfo& Kernel::info(const Device& device) const {
  return find_executable(*executables_, device) < indices_.size() ? code_store(device).info() : info_;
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

void Kernel::set_pointer(size_t index, const void* pointer) {
  const std::scoped_lock lock(mutex_);
  std::memcpy(&values_[info_.arguments[index].offset], static_cast<const void*>(&pointer), sizeof pointer);
  slots_[index] = {.is_set = true, .has_pointer = pointer != nullptr};
}

void Kernel::set_indirect_pointers(std::vector<const void*> pointers) {
  const std::scoped_lock lock(mutex_);
  indirect_pointers_ = std::move(pointers);
}

void Kernel::set_indirect_access(size_t type, bool allowed) {
  const std::scoped_lock lock(mutex_);
  indirect_access_[type] = allowed;
}

void Kernel::set_indirect_addresses(std::vector<const void*> addresses) {
  const std::scoped_lock lock(mutex_);
  indirect_addresses_ = std::move(addresses);
}

bool Kernel::has_all_arguments() const {
  const std::scoped_lock lock(mutex_);
  return std::ranges::all_of(slots_, &Slot::is_set);
}

uint64_t Kernel::local_bytes(const Device& device) const {
  const std::scoped_lock lock(mutex_);
  uint64_t total = info(device).local_bytes;
  for (const Slot& slot : slots_) total = saturating_add(total, slot.local_bytes);
  return total;
}

Kernel::Binding Kernel::bind() const {
  const std::scoped_lock lock(mutex_);
  Binding binding{Arguments(values_)};
  Arguments& bound = binding.arguments;
  for (uint32_t index = 0; index < slots_.size(); ++index) {
    const Slot& slot = slots_[index];
    const compiler::ArgumentInfo& argument = info_.arguments[index];
    require(slot.is_set, CL_INVALID_KERNEL_ARGS, "argument ", index, " (", argument.name, ") is not set");
    if (argument.kind == ArgumentKind::local_pointer) {
      bound.add_local(argument.offset, slot.local_bytes);
    } else if (argument.kind == ArgumentKind::sampler) {
      bound.samplers.push_back({.index = index, .value = bound.load(argument.offset)});
    } else if (slot.has_pointer) {
      bind_pointer(context(), binding, index, reinterpret_cast<const void*>(bound.load(argument.offset)));
    } else if (slot.has_memory) {
      std::shared_ptr<const Memory> memory = slot.memory.lock();
      require(memory != nullptr, CL_INVALID_KERNEL_ARGS, "the memory object for argument ", index, " (", argument.name,
              ") has been released");
      const void* address = memory->data();
      if (argument.kind == ArgumentKind::image) {
        const abi::Image& image = static_cast<const Image&>(*memory).descriptor();
        bound.image_formats.push_back({.index = index, .value = image.format});
        address = &image;
      }
      bound.store(argument.offset, reinterpret_cast<uintptr_t>(address));
      bound.largest_memory_bytes = std::max(bound.largest_memory_bytes, memory->size());
      bound.memory.reserve(slots_.size());
      const auto shared = memory->has(CL_MEM_USE_HOST_PTR) ? use_allocation(binding, memory->data()) : nullptr;
      const bool may_be_copied = !shared || !shared->is_fine_grained();
      bound.memory.push_back(
          {.index = index, .memory = Memory::storage_of(std::move(memory)), .may_be_copied = may_be_copied});
    }
  }
  for (const void* pointer : indirect_pointers_) use_allocation(binding, pointer);
  for (const void* address : indirect_addresses_) {
    if (auto buffer = context().addressed_buffers().containing(address))
      binding.indirect_buffers.push_back(std::move(buffer));
  }
  if (indirect_access_.any()) binding.user_lists.push_back(context().indirect_users());
  return binding;
}

}  // namespace weft::core

// The command that calls a function of the application's: a native kernel.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <span>

#include "runtime/core/allocation.h"
#include "runtime/core/memory.h"
#include "runtime/core/queue.h"

namespace weft::core {

class NativeCall final : public Action {
 public:
  using Function = void(CL_CALLBACK*)(void* arguments);

  NativeCall(Function function, std::span<const std::byte> arguments) : function_(function) {
    if (!arguments.empty()) arguments_ = Allocation(arguments.size());
    std::ranges::copy(arguments, arguments_.data());
  }

  // Puts the buffer's address, or null, into the arguments.
  void pass_buffer(size_t offset, const Memory* buffer) {
    const void* address = buffer == nullptr ? nullptr : buffer->data();
    std::memcpy(arguments_.data() + offset, static_cast<const void*>(&address), sizeof address);
  }

 private:
  bool may_block() const override { return true; }
  void perform() override { function_(arguments_.data()); }

  const Function function_;
  Allocation arguments_;
};

}  // namespace weft::core

// Shared virtual memory. There is one copy of everything, so mapping and migrating only take their place in the queue.
#include <memory>
#include <utility>
#include <vector>

#include "runtime/api/entry.h"
#include "runtime/api/memory_flags.h"
#include "runtime/api/pointers.h"
#include "runtime/api/recorder.h"
#include "runtime/api/submission.h"

using namespace weft;
using namespace weft::api;
using core::SharedAllocation;

namespace {

using FreeFunction = void(CL_CALLBACK*)(cl_command_queue queue, cl_uint count, void** pointers, void* user_data);

class FreeAllocations final : public core::Action {
 public:
  FreeAllocations(const core::Context& context, std::span<void*> pointers) {
    for (const void* pointer : pointers) {
      if (pointer != nullptr) allocations_.push_back(allocation_at(context, pointer, false));
    }
  }

 private:
  void perform() override {
    for (const std::shared_ptr<SharedAllocation>& allocation : allocations_) allocation->free();
  }

  std::vector<std::shared_ptr<SharedAllocation>> allocations_;
};

class CallFreeFunction final : public core::Action {
 public:
  CallFreeFunction(FreeFunction function, core::Queue& queue, std::span<void*> pointers, void* user_data)
      : function_(function),
        queue_(queue.shared_from_this()),
        pointers_(pointers.begin(), pointers.end()),
        user_data_(user_data) {}

 private:
  bool may_block() const override { return true; }
  void perform() override { function_(queue_->handle(), pointers_.size(), pointers_.data(), user_data_); }

  const FreeFunction function_;
  const std::shared_ptr<core::Queue> queue_;
  std::vector<void*> pointers_;
  void* const user_data_;
};

void check_svm_flags(cl_svm_mem_flags flags) {
  constexpr cl_svm_mem_flags kAccess = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
  constexpr cl_svm_mem_flags kGrain = CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS;
  require((flags & ~(kAccess | kGrain)) == 0, CL_INVALID_VALUE, "the flags ", flags, " have a bit that is not for SVM");
  check_memory_flags(flags & kAccess);
  require((flags & kGrain) != CL_MEM_SVM_ATOMICS, CL_INVALID_VALUE,
          "CL_MEM_SVM_ATOMICS needs CL_MEM_SVM_FINE_GRAIN_BUFFER");
}

}  // namespace

void* clSVMAlloc(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
  return guarded(context, nullptr, [&] {
    auto& owner = object<core::Context>(context);
    check_svm_flags(flags);
    return allocate_shared(owner, size, alignment, {.flags = flags});
  });
}

void clSVMFree(cl_context context, void* pointer) {
  guarded(context, [&] {
    const auto& owner = object<core::Context>(context);
    if (pointer != nullptr) allocation_at(owner, pointer, false)->free();
  });
}

cl_int clEnqueueSVMFree(cl_command_queue queue, cl_uint count, void** list, FreeFunction function, void* user_data,
                        cl_uint wait_count, const cl_event* waits, cl_event* event) {
  return guarded(queue, [&] {
    Submission submission(queue, wait_count, waits, event);
    const std::span<void*> pointers = optional_list(list, count, "svm_pointers");
    std::unique_ptr<core::Action> action;
    if (function == nullptr) {
      action = std::make_unique<FreeAllocations>(submission.context(), pointers);
    } else {
      action = std::make_unique<CallFreeFunction>(function, object<core::Queue>(queue), pointers, user_data);
    }
    submission.enqueue(CL_COMMAND_SVM_FREE, std::move(action));
  });
}

cl_int clEnqueueSVMMemcpy(cl_command_queue queue, cl_bool blocking, void* target, const void* source, size_t bytes,
                          cl_uint wait_count, const cl_event* waits, cl_event* event) {
  return guarded(queue, [&] {
    Submission submission(queue, wait_count, waits, event);
    enqueue_pointer_copy(submission, CL_COMMAND_SVM_MEMCPY, target, source, bytes, blocking);
  });
}

cl_int khr::clCommandSVMMemcpyKHR(CommandBuffer commands, cl_command_queue queue, const cl_properties* properties,
                                  void* target, const void* source, size_t bytes, cl_uint wait_count,
                                  const SyncPoint* waits, SyncPoint* point, MutableCommand* command) {
  return guarded(commands, [&] {
    Recorder recorder(commands, queue, properties, wait_count, waits, point, command);
    enqueue_pointer_copy(recorder, CL_COMMAND_SVM_MEMCPY, target, source, bytes, CL_FALSE);
  });
}

cl_int clEnqueueSVMMemFill(cl_command_queue queue, void* target, const void* pattern, size_t pattern_bytes,
                           size_t bytes, cl_uint wait_count, const cl_event* waits, cl_event* event) {
  return guarded(queue, [&] {
    Submission submission(queue, wait_count, waits, event);
    enqueue_pointer_fill(submission, CL_COMMAND_SVM_MEMFILL, target, pattern, pattern_bytes, bytes);
  });
}

cl_int khr::clCommandSVMMemFillKHR(CommandBuffer commands, cl_command_queue queue, const cl_properties* properties,
                                   void* target, const void* pattern, size_t pattern_bytes, size_t bytes,
                                   cl_uint wait_count, const SyncPoint* waits, SyncPoint* point,
                                   MutableCommand* command) {
  return guarded(commands, [&] {
    Recorder recorder(commands, queue, properties, wait_count, waits, point, command);
    enqueue_pointer_fill(recorder, CL_COMMAND_SVM_MEMFILL, target, pattern, pattern_bytes, bytes);
  });
}

cl_int clEnqueueSVMMap(cl_command_queue queue, cl_bool blocking, cl_map_flags flags, void* pointer, size_t bytes,
                       cl_uint wait_count, const cl_event* waits, cl_event* event) {
  return guarded(queue, [&] {
    Submission submission(queue, wait_count, waits, event);
    check_pointer_range(pointer, bytes);
    require(bytes != 0, CL_INVALID_VALUE, "the size is 0");
    check_map_flags(flags);
    submission.will_use(pointer);
    submission.enqueue(CL_COMMAND_SVM_MAP, nullptr, blocking);
  });
}

cl_int clEnqueueSVMUnmap(cl_command_queue queue, void* pointer, cl_uint wait_count, const cl_event* waits,
                         cl_event* event) {
  return guarded(queue, [&] {
    Submission submission(queue, wait_count, waits, event);
    require(pointer != nullptr, CL_INVALID_VALUE, "svm_ptr is null");
    submission.will_use(pointer);
    submission.enqueue(CL_COMMAND_SVM_UNMAP);
  });
}

cl_int clEnqueueSVMMigrateMem(cl_command_queue queue, cl_uint count, const void** pointers, const size_t* sizes,
                              cl_mem_migration_flags flags, cl_uint wait_count, const cl_event* waits,
                              cl_event* event) {
  return guarded(queue, [&] {
    Submission submission(queue, wait_count, waits, event);
    required_list(pointers, count, "svm_pointers");
    for (cl_uint index = 0; index < count; ++index) {
      check_pointer_range(pointers[index], sizes == nullptr ? 0 : sizes[index]);
      submission.will_use(pointers[index]);
    }
    check_migration_flags(flags);
    submission.enqueue(CL_COMMAND_SVM_MIGRATE_MEM);
  });
}

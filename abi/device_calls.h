// What a kernel asks of the runtime for device-side enqueue. The runtime and the built-in library both compile this
// file. Queues and events are handles, of which 0 is the null one. A block is the index of its kernel in the program.
#pragma once

namespace weft::abi {

// OpenCL C's ndrange_t. A local size of zeros leaves the choice to Weft.
struct NdRange {
  unsigned dimensions;
  // NOLINTBEGIN(modernize-avoid-c-arrays): the built-in library has no std::array.
  unsigned long offset[3];
  unsigned long global_size[3];
  unsigned long local_size[3];
  // NOLINTEND(modernize-avoid-c-arrays)
};

// The CLK_* results of OpenCL C.
enum EnqueueResult : int {
  kEnqueued = 0,
  kOutOfResources = -5,
  kInvalidArgumentSize = -51,
  kInvalidWaitList = -57,
  kEventAllocationFailure = -100,
  kEnqueueFailure = -101,
  kInvalidQueue = -102,
  kInvalidRange = -160,
  kQueueFull = -161,
};

struct EnqueueRequest {
  unsigned long queue;
  unsigned wait_count;
  const unsigned long* waits;
  unsigned long* event;
  const NdRange* range = nullptr;  // Null for a marker, which has none of the rest either.
  unsigned long block = 0;
  const void* literal = nullptr;               // What the block has captured.
  const unsigned long* local_sizes = nullptr;  // One for each of its parameters.
};

enum class BlockQuery : unsigned { group_size, group_size_multiple, sub_group_count, sub_group_size };

// Called from any number of threads at once.
class DeviceCalls {
 public:
  virtual unsigned long default_queue() noexcept = 0;
  virtual EnqueueResult enqueue(const EnqueueRequest* request) noexcept = 0;
  // Only the sub-group count needs a range.
  virtual unsigned query(BlockQuery query, unsigned long block, const NdRange* range) noexcept = 0;

  virtual unsigned long create_user_event() noexcept = 0;
  virtual bool is_valid_event(unsigned long event) noexcept = 0;
  virtual void retain_event(unsigned long event) noexcept = 0;
  virtual void release_event(unsigned long event) noexcept = 0;
  virtual void set_event_status(unsigned long event, int status) noexcept = 0;
  virtual void capture_times(unsigned long event, unsigned long* times) noexcept = 0;

 protected:
  ~DeviceCalls() = default;
};

}  // namespace weft::abi

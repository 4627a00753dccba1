// Making pipes, and their queries. A pipe is a memory object that begins with an abi::Pipe.
#include "abi/pipe.h"

#include <algorithm>
#include <memory>

#include "runtime/api/answer.h"
#include "runtime/api/entry.h"
#include "runtime/api/memory_flags.h"
#include "runtime/base/limits.h"
#include "runtime/core/memory.h"

using namespace weft;
using namespace weft::api;
using core::Memory;

namespace {

constexpr cl_mem_flags kPipeFlags = CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS;

void answer_pipe(const abi::Pipe& pipe, cl_pipe_info name, const Answer& answer) {
  switch (name) {
    case CL_PIPE_PACKET_SIZE:
      return answer.value<cl_uint>(pipe.packet_bytes);
    case CL_PIPE_MAX_PACKETS:
      return answer.value<cl_uint>(pipe.capacity);
    case CL_PIPE_PROPERTIES:
      answer.reserve(0);
      return;
    default:
      Answer::unknown(name);
  }
}

}  // namespace

cl_mem clCreatePipe(cl_context context, cl_mem_flags flags, cl_uint packet_bytes, cl_uint capacity,
                    const cl_pipe_properties* properties, cl_int* error) {
  return guarded(context, error, [&] {
    auto& owner = object<core::Context>(context);
    require((flags & ~kPipeFlags) == 0, CL_INVALID_VALUE,
            "a pipe's flags can only be CL_MEM_READ_WRITE and CL_MEM_HOST_NO_ACCESS");
    require(properties == nullptr, CL_INVALID_VALUE, "properties must be null");
    require(packet_bytes != 0 && packet_bytes <= kMaxPipePacketBytes, CL_INVALID_PIPE_SIZE, "the packet size is ",
            packet_bytes, ", and must be from 1 to ", kMaxPipePacketBytes);
    require(capacity != 0, CL_INVALID_PIPE_SIZE, "pipe_max_packets is 0");
    const abi::Pipe header{.packet_bytes = packet_bytes, .capacity = capacity};
    const size_t limit = max_allocation_bytes(owner);
    require(header.bytes() <= limit, CL_MEM_OBJECT_ALLOCATION_FAILURE, "the pipe takes ", header.bytes(),
            " bytes, and the limit is ", limit);

    const auto memory = std::make_shared<Memory>(
        owner, core::MemoryRequest{
                   .type = CL_MEM_OBJECT_PIPE, .flags = flags == 0 ? kPipeFlags : flags, .size = header.bytes()});
    abi::Pipe* pipe = std::construct_at(reinterpret_cast<abi::Pipe*>(memory->data()), header);
    std::fill_n(pipe->turns(), capacity, 0);
    return memory->retain();
  });
}

cl_int clGetPipeInfo(cl_mem pipe, cl_pipe_info name, size_t room, void* place, size_t* size) {
  return guarded(pipe, [&] {
    const auto& memory = object<Memory>(pipe);
    require(memory.is_pipe(), CL_INVALID_MEM_OBJECT, "the memory object is not a pipe");
    answer_pipe(*reinterpret_cast<const abi::Pipe*>(memory.data()), name, {room, place, size});
  });
}

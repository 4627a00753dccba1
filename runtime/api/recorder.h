// What every clCommand* has in common: the command buffer, the sync points, and the parameters that must be null. It is
// a submission whose command goes into the buffer, so a recorded command has the very checks of an enqueued one.
#pragma once

#include <memory>
#include <span>

#include "runtime/api/submission.h"
#include "runtime/base/command_buffer_api.h"
#include "runtime/core/command_buffer.h"

namespace weft::api {

class Recorder final : public Submission {
 public:
  // Only a launch has properties and a handle, which its entry point sees to.
  Recorder(khr::CommandBuffer buffer, cl_command_queue queue, const cl_properties* properties, cl_uint wait_count,
           const khr::SyncPoint* waits, khr::SyncPoint* point, khr::MutableCommand* command);

  core::MutableCommand& record_launch(core::LaunchRequest request, core::RecordingProperties properties);

 private:
  void submit(cl_command_type type, std::unique_ptr<core::Action> action, cl_bool blocking) override;

  core::CommandBuffer& buffer_;
  const std::span<const khr::SyncPoint> sync_points_;
  khr::SyncPoint* const point_;
};

// A property's value, which may have only these bits.
cl_bitfield checked_bits(cl_properties name, cl_properties value, cl_bitfield known);

}  // namespace weft::api

// The threads of a team. Each crew is a oneTBB arena, in which threads of Weft's own wait for tasks: oneTBB's workers
// move between arenas, obey the host's limits, and cannot be given a part of their own. A crew's threads start when it
// is first called.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "abi/chunks.h"
#include "scheduler/seating.h"
#include "scheduler/workload.h"

namespace weft::scheduler {

// Does the current chunk, and those that follow it.
using RangeBody = std::function<void(abi::Chunks& chunks)>;

// What one thread did of a range.
struct Effort {
  uint64_t indices = 0;
  uint64_t nanoseconds = 0;
};

class Helpers {
 public:
  explicit Helpers(Seating seating);
  Helpers(const Helpers&) = delete;
  Helpers& operator=(const Helpers&) = delete;
  // Returns when the threads have ended. No range may be under way.
  ~Helpers();

  const Seating& seating() const { return seating_; }

  // Gives the caller's own effort, and passes on an exception from `body`. It waits for the chunks that others have
  // taken, but not for a thread that has yet to come.
  Effort share(const Workload& work, const Staffing& staffing, const RangeBody& body);

 private:
  class Arena;
  class Job;

  const Seating seating_;
  std::vector<std::unique_ptr<Arena>> arenas_;  // For each crew.
};

}  // namespace weft::scheduler

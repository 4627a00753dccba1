// One range while a team works on it: who takes which chunk, and who wakes whom. It knows no threads and no clock, so
// a model can run it for a machine of any size.
//
// A member takes its own part in ascending chunks, and then chunks of the nearest part that has any. The first members
// to arrive wake the next crews, so no thread wakes them all and none that is late holds up the others.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <vector>

#include "abi/chunks.h"
#include "scheduler/seating.h"
#include "scheduler/workload.h"

namespace weft::scheduler {

class SharedRange {
 public:
  class Member;

  // The lineup must outlive it.
  SharedRange(const Workload& work, const Lineup& lineup, uint64_t least_chunk);
  SharedRange(const SharedRange&) = delete;
  SharedRange& operator=(const SharedRange&) = delete;

 protected:
  ~SharedRange() = default;

 private:
  // Has each thread of the crew become a Member.
  virtual void wake(const Lineup::Call& call) noexcept = 0;

  // What is left of a part or of a cluster of parts, on a cache line of its own. A cluster has 1 until a member has
  // found all its children empty.
  struct alignas(128) Stock {
    std::atomic<uint64_t> next = 0;
    uint64_t end = 1;
  };

  const Lineup& lineup_;
  std::vector<Stock> stocks_;  // For the lineup's tree.
  uint64_t smallest_chunk_;
  uint64_t largest_chunk_;
  std::atomic<size_t> next_call_ = 0;
};

// One thread's way through the range. Every chunk that it is given, it must do.
class SharedRange::Member : public abi::Chunks {
 public:
  Member(SharedRange& range, unsigned part);

  // Takes the first chunk and wakes more crews. False if nothing is left.
  bool start();

  uint64_t indices_taken() const { return indices_taken_; }
  // How often it has looked at a part or a cluster in search of more.
  uint64_t probes() const { return probes_; }

 private:
  bool take_chunk();
  bool take_from(unsigned part);
  std::optional<unsigned> find_part(unsigned cluster);
  bool wake_next_crew();

  SharedRange& range_;
  const Lineup& lineup_;
  const unsigned own_part_;
  unsigned current_part_;
  bool is_done_ = false;
  uint64_t indices_taken_ = 0;
  uint64_t probes_ = 0;
};

}  // namespace weft::scheduler

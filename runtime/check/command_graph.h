// Finds commands that conflict on a memory object, and that the application has not ordered.
//
// One command precedes another through wait lists and the order of queues, or because the host knew that the first had
// ended before it enqueued the second, or set a user event that the second waits for. The host counts as one thread.
// When the commands really ran plays no part, so a run that happens to go well is reported too.
#pragma once

#include <CL/cl.h>

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <span>
#include <unordered_map>
#include <vector>

#include "runtime/watch/footprint.h"
#include "scheduler/stream.h"

namespace weft::check {

using watch::Footprint;
using watch::Touch;
using watch::Use;

class CommandGraph {
 public:
  struct Node;
  using NodePointer = std::shared_ptr<Node>;

  struct Side {
    cl_command_type type;
    std::string kernel;
    Touch touch;
  };
  struct Conflict {
    Side own;
    Side other;
    bool in_one_queue;
  };

  // In this order for each command, though it may start before it is named.
  NodePointer add(const scheduler::Stream& stream, cl_command_type type, Footprint footprint,
                  std::span<const std::shared_ptr<scheduler::Command>> waits, const scheduler::SubmitOptions& options);
  void name(const NodePointer& node, std::shared_ptr<scheduler::Command> command);
  std::vector<Conflict> start(const NodePointer& node, bool runs);

  // What the host does and learns.
  void open_gate(const scheduler::Command& gate);
  void see_end_of(const scheduler::Command& command);
  std::vector<NodePointer> last_in(const scheduler::Stream& stream);
  void see_end_of(std::vector<NodePointer> nodes);

 private:
  struct Lane {
    std::map<uint64_t, NodePointer> last;  // By time: the latest command that follows all, and those since.
    NodePointer fence;                     // The latest that precedes all.
  };
  struct Visit {
    NodePointer node;
    const Touch* touch;
  };

  NodePointer node_of(const std::shared_ptr<scheduler::Command>& command);
  void visit(const NodePointer& node, const Touch& touch, std::vector<Conflict>& conflicts);
  void retire(std::vector<NodePointer> pending);
  void forget_the_past();

  std::mutex mutex_;
  uint64_t clock_ = 0;
  std::unordered_map<const scheduler::Command*, NodePointer> nodes_;
  std::unordered_map<const scheduler::Stream*, Lane> lanes_;
  std::set<uint64_t> unstarted_;     // By time.
  std::deque<NodePointer> retired_;  // In that order.
  std::map<std::weak_ptr<const Storage>, std::deque<Visit>, std::owner_less<>> visits_;
};

}  // namespace weft::check

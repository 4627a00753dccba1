#include "runtime/check/command_graph.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

namespace weft::check {
namespace {

constexpr uint64_t kNever = ~uint64_t{0};
// For one memory object. It bounds the work for each command.
constexpr size_t kMaxVisits = 256;

}  // namespace

struct CommandGraph::Node {
  const scheduler::Stream* stream = nullptr;  // Null for a user event.
  cl_command_type type = CL_COMMAND_USER;
  scheduler::SubmitOptions options{};
  Footprint footprint{};
  std::vector<NodePointer> parents{};
  std::shared_ptr<scheduler::Command> command{};
  uint64_t time = 0;          // Of its enqueue.
  uint64_t released = 0;      // When the host did the last thing that it waits for.
  uint64_t retired = kNever;  // When the host first knew that it had ended.
  // For some streams, a time from which on all their commands follow this one.
  std::map<const scheduler::Stream*, uint64_t> followed_from{};

  bool plainly_precedes(const Node& later) const {
    if (later.stream == stream && later.time > time && (options.precedes_all || later.options.follows_all)) return true;
    const auto known = followed_from.find(later.stream);
    return &later == this || (known != followed_from.end() && later.time >= known->second);
  }

  bool precedes(const Node& later) {
    if (retired <= later.released || plainly_precedes(later)) return true;
    // Two threads that enqueue at once may get here in another order than their commands have.
    if (later.plainly_precedes(*this)) return true;
    std::vector<const Node*> pending = {&later};
    std::unordered_set<const Node*> seen;
    while (!pending.empty()) {
      const Node* node = pending.back();
      pending.pop_back();
      if (plainly_precedes(*node)) {
        if (later.options.precedes_all) followed_from.try_emplace(later.stream, later.time);
        return true;
      }
      for (const NodePointer& parent : node->parents) {
        if (parent->time >= time && seen.insert(parent.get()).second) pending.push_back(parent.get());
      }
    }
    return false;
  }
};

// A command that is unknown and has not ended is a user event's.
CommandGraph::NodePointer CommandGraph::node_of(const std::shared_ptr<scheduler::Command>& command) {
  if (const auto known = nodes_.find(command.get()); known != nodes_.end()) return known->second;
  if (command->phase() == scheduler::Phase::ended) return nullptr;
  return nodes_[command.get()] = std::make_shared<Node>(Node{.command = command});
}

CommandGraph::NodePointer CommandGraph::add(const scheduler::Stream& stream, cl_command_type type, Footprint footprint,
                                            std::span<const std::shared_ptr<scheduler::Command>> waits,
                                            const scheduler::SubmitOptions& options) {
  auto node = std::make_shared<Node>(Node{&stream, type, options, std::move(footprint)});
  const std::scoped_lock lock(mutex_);
  node->released = node->time = ++clock_;
  for (const std::shared_ptr<scheduler::Command>& wait : waits) {
    if (NodePointer parent = node_of(wait)) node->parents.push_back(std::move(parent));
  }
  Lane& lane = lanes_[&stream];
  if (lane.fence) node->parents.push_back(lane.fence);
  if (options.follows_all) {
    for (auto& [time, earlier] : std::exchange(lane.last, {})) node->parents.push_back(std::move(earlier));
  }
  lane.last.emplace(node->time, node);
  if (options.precedes_all) lane.fence = node;
  unstarted_.insert(node->time);
  return node;
}

void CommandGraph::name(const NodePointer& node, std::shared_ptr<scheduler::Command> command) {
  const std::scoped_lock lock(mutex_);
  if (node->retired != kNever) return;
  nodes_[command.get()] = node;
  node->command = std::move(command);
}

std::vector<CommandGraph::Conflict> CommandGraph::start(const NodePointer& node, bool runs) {
  const std::scoped_lock lock(mutex_);
  for (const NodePointer& parent : node->parents) node->released = std::max(node->released, parent->released);
  std::vector<Conflict> conflicts;
  if (runs) {
    for (const Touch& touch : node->footprint.touches) visit(node, touch, conflicts);
  }
  unstarted_.erase(node->time);
  return conflicts;
}

void CommandGraph::visit(const NodePointer& node, const Touch& touch, std::vector<Conflict>& conflicts) {
  std::deque<Visit>& visits = visits_[touch.root];
  std::erase_if(visits, [&](const Visit& earlier) {
    Node& other = *earlier.node;
    if (&other == node.get() || !touch.conflicts_with(*earlier.touch)) return false;
    if (other.precedes(*node)) return touch.covers(*earlier.touch);
    conflicts.push_back({{node->type, node->footprint.kernel, touch},
                         {other.type, other.footprint.kernel, *earlier.touch},
                         other.stream == node->stream});
    return false;
  });
  if (visits.size() == kMaxVisits) visits.pop_front();
  visits.push_back({node, &touch});
}

void CommandGraph::open_gate(const scheduler::Command& gate) {
  const std::scoped_lock lock(mutex_);
  const auto known = nodes_.find(&gate);
  if (known == nodes_.end() || known->second->retired != kNever) return;
  known->second->released = ++clock_;
  retire({known->second});
}

void CommandGraph::see_end_of(const scheduler::Command& command) {
  const std::scoped_lock lock(mutex_);
  if (const auto known = nodes_.find(&command); known != nodes_.end()) retire({known->second});
}

std::vector<CommandGraph::NodePointer> CommandGraph::last_in(const scheduler::Stream& stream) {
  const std::scoped_lock lock(mutex_);
  std::vector<NodePointer> nodes;
  if (const auto lane = lanes_.find(&stream); lane != lanes_.end()) {
    for (const auto& [time, node] : lane->second.last) nodes.push_back(node);
  }
  return nodes;
}

void CommandGraph::see_end_of(std::vector<NodePointer> nodes) {
  const std::scoped_lock lock(mutex_);
  retire(std::move(nodes));
}

void CommandGraph::retire(std::vector<NodePointer> pending) {
  ++clock_;
  while (!pending.empty()) {
    NodePointer node = std::move(pending.back());
    pending.pop_back();
    if (node->retired != kNever) continue;
    pending.insert(pending.end(), node->parents.begin(), node->parents.end());
    // Another thread's enqueue may not have reached its queue when a finish began.
    if (unstarted_.contains(node->time)) continue;
    node->retired = clock_;
    retired_.push_back(std::move(node));
  }
  forget_the_past();
}

// A command that retired before all that have yet to start were enqueued precedes them all.
void CommandGraph::forget_the_past() {
  const uint64_t horizon = unstarted_.empty() ? kNever : *unstarted_.begin();
  for (; !retired_.empty() && retired_.front()->retired < horizon; retired_.pop_front()) {
    const NodePointer& node = retired_.front();
    for (const Touch& touch : node->footprint.touches) {
      const auto visits = visits_.find(touch.root);
      if (visits == visits_.end()) continue;
      std::erase_if(visits->second, [&](const Visit& visit) { return visit.node == node; });
      if (visits->second.empty()) visits_.erase(visits);
    }
    if (const auto lane = lanes_.find(node->stream); lane != lanes_.end()) {
      lane->second.last.erase(node->time);
      if (lane->second.fence == node) lane->second.fence = nullptr;
      if (lane->second.last.empty() && !lane->second.fence) lanes_.erase(lane);
    }
    nodes_.erase(node->command.get());
    node->command = nullptr;
    node->parents.clear();
  }
}

}  // namespace weft::check

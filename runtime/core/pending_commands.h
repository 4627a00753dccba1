// The commands that may still use something, for a call that must wait for those and for no others.
#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "scheduler/command.h"

namespace weft::core {

class PendingCommands {
 public:
  void add(const std::shared_ptr<scheduler::Command>& command);
  // Returns when all that were added before the call have ended.
  void wait() const;

 private:
  mutable std::mutex mutex_;
  std::vector<std::weak_ptr<scheduler::Command>> commands_;
};

// Those of all the USM that a command may use.
using UserLists = std::vector<std::shared_ptr<PendingCommands>>;

}  // namespace weft::core

// Passes a thread's chunks on, and lists them for a span's note.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <utility>

#include "abi/chunks.h"
#include "runtime/base/error.h"

namespace weft::watch {

class NotedChunks : public abi::Chunks {
 public:
  explicit NotedChunks(abi::Chunks& source) : Chunks(source), source_(source), run_first_(first) {
    advance = [](Chunks* chunks) noexcept { return static_cast<NotedChunks*>(chunks)->go_on(); };
  }

  // Such as "0 to 511, 600 to 610".
  std::string text() const {
    std::string all;
    for (const auto [from, to] : std::span(runs_).first(std::min(ended_runs_, runs_.size())))
      all += join(from, " to ", to - 1, ", ");
    return join(all, ended_runs_ > runs_.size() ? "..., " : "", run_first_, " to ", end - 1);
  }

 private:
  bool go_on() {
    if (!source_.next()) return false;
    if (source_.first != end) {
      if (ended_runs_ < runs_.size()) runs_[ended_runs_] = {run_first_, end};
      ++ended_runs_;
      run_first_ = source_.first;
    }
    first = source_.first;
    end = source_.end;
    return true;
  }

  abi::Chunks& source_;
  uint64_t run_first_;
  std::array<std::pair<uint64_t, uint64_t>, 16> runs_{};
  size_t ended_runs_ = 0;
};

}  // namespace weft::watch

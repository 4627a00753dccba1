#include "target/target.h"

#include <algorithm>

namespace weft::target {

const Target* find(std::string_view name) {
  const auto found = std::ranges::find(all(), name, &Target::name);
  return found == all().end() ? nullptr : &*found;
}

std::string names() {
  std::string text(oldest().name);
  for (const Target& target : all().subspan(1))
    text.append(&target == &all().back() ? " or " : ", ").append(target.name);
  return text;
}

const Target* best_for_host(const Target* limit) {
  const Target* best = nullptr;
  for (const Target& target : all()) {
    if (!target.runs_here()) break;
    best = &target;
    if (best == limit) break;
  }
  return best;
}

}  // namespace weft::target

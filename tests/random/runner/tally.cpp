#include "tests/random/runner/tally.h"

#include <algorithm>
#include <iomanip>
#include <sstream>
#include <stdexcept>
#include <vector>

namespace weft::random {

using compiler::kTransformationNames;

void Tally::add(const std::string& names) {
  std::vector<size_t> fired;
  std::istringstream words(names);
  for (std::string name; words >> name;) {
    fired.push_back(std::ranges::find(kTransformationNames, name) - kTransformationNames.begin());
    if (fired.back() == kCount) throw std::runtime_error("the log names an unknown transformation, " + name);
  }
  ++variants_;
  for (const size_t one : fired) {
    for (const size_t other : fired) ++together_[one][other];
  }
}

bool Tally::has_seen_all() const {
  for (size_t i = 0; i < kCount; ++i) {
    if (together_[i][i] == 0) return false;
  }
  return true;
}

std::string Tally::report() const {
  constexpr int kNameWidth = 22;
  constexpr int kNumberWidth = 6;
  std::ostringstream text;
  std::string singles;
  std::string pairs;
  text << "Of " << variants_ << " variants that ran, so many had each transformation, and each pair:\n"
       << std::setw(3 + kNameWidth + kNumberWidth) << "all";
  for (size_t i = 1; i < kCount; ++i) text << std::setw(kNumberWidth) << "+" + std::to_string(i);
  for (size_t one = 0; one < kCount; ++one) {
    const std::string name(kTransformationNames[one]);
    text << '\n'
         << std::setw(2) << one + 1 << ' ' << std::left << std::setw(kNameWidth) << name << std::right
         << std::setw(kNumberWidth) << together_[one][one];
    if (together_[one][one] == 0) singles += " " + name;
    for (size_t other = 0; other < one; ++other) {
      text << std::setw(kNumberWidth) << together_[one][other];
      const bool both_fired = together_[one][one] > 0 && together_[other][other] > 0;
      if (both_fired && together_[one][other] == 0)
        pairs += " " + std::string(kTransformationNames[other]) + "+" + name;
    }
  }
  text << '\n';
  if (!singles.empty()) text << "never fired:" << singles << '\n';
  if (!pairs.empty()) text << "never together:" << pairs << '\n';
  return text.str();
}

}  // namespace weft::random

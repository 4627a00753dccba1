#include "compiler/check/source_places.h"

#include "compiler/ir_contract.h"

namespace weft::compiler {

using namespace llvm;

namespace {

// Generated source can be one huge line.
constexpr size_t kMaxExcerptBytes = 160;
constexpr size_t kMaxPlaces = 8;

}  // namespace

StringRef SourcePlaces::text_of(const DILocation& location) {
  const auto [lines, is_new] = lines_.try_emplace(location.getFile());
  if (is_new) location.getSource().value_or("").split(lines->second, '\n');
  return location.getLine() <= lines->second.size() ? lines->second[location.getLine() - 1].rtrim() : "";
}

std::vector<SourcePlace> SourcePlaces::leading_to(const DILocation* location) {
  std::vector<SourcePlace> places;
  for (; location && places.size() < kMaxPlaces; location = location->getInlinedAt()) {
    // The calls that Clang makes up have no column.
    if (location->getLine() == 0 || (location->getColumn() == 0 && !places.empty())) continue;
    const StringRef text = text_of(*location);
    const size_t column = std::min<size_t>(std::max(location->getColumn(), 1U) - 1, text.size());
    size_t start = text.size() > kMaxExcerptBytes ? column - std::min(column, kMaxExcerptBytes / 2) : 0;
    if (const StringRef mark = "\xEF\xBB\xBF"; start == 0 && text.starts_with(mark)) start = mark.size();
    StringRef file = location->getFilename();
    file.consume_front(kEmbeddedFolder);
    places.push_back({file.str(), location->getLine(), location->getColumn(),
                      text.substr(start, kMaxExcerptBytes).str(),
                      static_cast<uint32_t>(column - std::min(column, start))});
  }
  return places;
}

}  // namespace weft::compiler

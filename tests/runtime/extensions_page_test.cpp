// docs/extensions.md against the table that the device answers from.
#include <gmock/gmock.h>

#include <fstream>
#include <set>
#include <sstream>
#include <string>

#include "target/capabilities.h"

namespace weft::test {
namespace {

// The names in the first column of a section's tables.
std::multiset<std::string> listed_under(const std::string& heading) {
  std::ifstream page(WEFT_EXTENSIONS_PAGE);
  std::multiset<std::string> names;
  bool inside = false;
  for (std::string line; std::getline(page, line);) {
    if (line.starts_with('#')) inside = line == heading;
    if (!inside || !line.starts_with('|')) continue;
    std::istringstream cell(line.substr(0, line.find('|', 1)));
    for (std::string word; std::getline(cell, word, '`');) {
      if (word.starts_with("cl_")) names.insert(word);
    }
  }
  return names;
}

TEST(ExtensionsPage, ListsWhatTheDeviceHasAndCallsNoneOfItMissing) {
  std::multiset<std::string> offered;
  for (const target::Capability& extension : target::kExtensions) offered.emplace(extension.name);
  EXPECT_THAT(listed_under("## What Weft has"), ::testing::ContainerEq(offered));

  const std::multiset<std::string> lacking = listed_under("## What Intel's CPU device has and Weft lacks");
  EXPECT_FALSE(lacking.empty());
  for (const std::string& name : lacking) EXPECT_FALSE(offered.contains(name)) << name;
}

}  // namespace
}  // namespace weft::test

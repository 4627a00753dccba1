// weftc's inputs and outputs. Each path may be kStandardStream. A failure throws, naming the file and the cause.
#pragma once

#include <string>
#include <string_view>

namespace weft::weftc {

std::string read_input(const std::string& path);

// A file is replaced whole or not at all.
void write_output(const std::string& path, std::string_view bytes);

}  // namespace weft::weftc

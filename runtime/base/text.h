// Puts an application's text into the forms that logs and files need.
#pragma once

#include <string>
#include <string_view>

namespace weft {

// With its quotes. It is valid UTF-8, whatever the text is.
std::string json_string(std::string_view text);

// The text with each mangled C++ name in it spelt out, such as those of SYCL's kernels.
std::string demangled(std::string_view text);

}  // namespace weft

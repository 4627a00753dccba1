// weftc --diagnose: follows an application's way to a first result on Weft, and prints how each step went.
#pragma once

#include <string>

namespace weft::weftc {

// `loader` is the name or the path of an OpenCL loader. Returns whether no step failed.
bool diagnose(const std::string& loader);

}  // namespace weft::weftc

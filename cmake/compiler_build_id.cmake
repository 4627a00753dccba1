# Writes SOURCE, which defines the build id of the compiler LIBRARY for runtime/core/compiler_library.cpp.

execute_process(COMMAND ${READELF} --notes ${LIBRARY} OUTPUT_VARIABLE notes COMMAND_ERROR_IS_FATAL ANY)
if(NOT notes MATCHES "Build ID: ([0-9a-f]+)")
  message(FATAL_ERROR "${LIBRARY} has no build id")
endif()
string(REGEX REPLACE ".." "\\\\x\\0" bytes ${CMAKE_MATCH_1})
file(WRITE ${SOURCE} "#include <string_view>
namespace weft::core {
using namespace std::literals;
extern const std::string_view kCompilerBuildId = \"${bytes}\"sv;
}
")

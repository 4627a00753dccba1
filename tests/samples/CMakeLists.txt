find_package(PkgConfig REQUIRED)
pkg_check_modules(stb REQUIRED IMPORTED_TARGET stb)

weft_add_device_test(sample_tests SOURCES tone_mapping_test.cpp LIBRARIES PkgConfig::stb)
target_compile_definitions(sample_tests PRIVATE TONE_MAPPING="$<TARGET_FILE:ToneMapping>")
add_dependencies(sample_tests ToneMapping)

# LLVM and Clang as static libraries: a host process may already hold another version of either.

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)

add_library(weft_llvm_headers INTERFACE)
target_include_directories(weft_llvm_headers SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})

# Debian's LLVMExtensions names Polly, which is not installed with it.
set_target_properties(LLVMExtensions PROPERTIES INTERFACE_LINK_LIBRARIES LLVMSupport)

# It also names Z3, which Weft never calls, by a path that is wrong when building for another architecture.
get_target_property(support_needs LLVMSupport INTERFACE_LINK_LIBRARIES)
list(FILTER support_needs EXCLUDE REGEX libz3)
set_target_properties(LLVMSupport PROPERTIES INTERFACE_LINK_LIBRARIES "${support_needs}")

llvm_map_components_to_libnames(llvm_libraries orcjit ${WEFT_ARCHITECTURE}codegen passes linker irreader)
add_library(weft_llvm INTERFACE)
target_link_libraries(weft_llvm INTERFACE weft_llvm_headers ${llvm_libraries})

# By path, since Clang's imported targets depend on the shared LLVM.
set(clang_libraries CodeGen Frontend Driver Options Parse Serialization Sema Analysis AnalysisLifetimeSafety APINotes
                    Edit ASTMatchers AST Support Lex Basic)
list(TRANSFORM clang_libraries REPLACE "(.+)" "${LLVM_LIBRARY_DIR}/libclang\\1.a")
llvm_map_components_to_libnames(clang_needs coverage lto option frontendopenmp frontendhlsl frontenddriver
                                windowsdriver plugins)
add_library(weft_clang INTERFACE)
target_link_libraries(weft_clang INTERFACE ${clang_libraries} ${clang_needs} weft_llvm)

# What conda-forge's own pins, and a feedstock's, would give the recipe.
c_compiler_version: ["14"]
cxx_compiler_version: ["14"]
c_stdlib: [sysroot]
c_stdlib_version: ["2.28"]
libhwloc: ["2.12"]
tbb_devel: ["2022"]

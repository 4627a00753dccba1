# The conda package, for rattler-build. On conda-forge, `source` would name a release's archive and its checksum.
context:
  version: "0.2.0"

package:
  name: weft
  version: ${{ version }}

source:
  path: ../..

build:
  number: 0
  skip: not linux
  script:
    - >-
      cmake -B build -G Ninja ${CMAKE_ARGS} -D CMAKE_INSTALL_PREFIX="${PREFIX}" -D CMAKE_PREFIX_PATH="${PREFIX}"
      -D WEFT_BUILD_BENCHMARKS=OFF -D WEFT_BUILD_SAMPLES=OFF -D WEFT_BUILD_TESTS=OFF
    - cmake --build build --parallel "${CPU_COUNT}"
    - cmake --install build --strip
    # The environment's loader reads the environment's weft.icd.
    - rm "${PREFIX}/env.sh" "${PREFIX}/lib/weft/gather-vendors"

requirements:
  build:
    - ${{ compiler('c') }}
    - ${{ compiler('cxx') }}
    - ${{ stdlib('c') }}
    - cmake
    - lld 22.*
    - ninja
    - pkg-config
  host:
    - clangdev 22.1.*
    - libhwloc
    - libxml2-devel  # hwloc.pc names it.
    - llvmdev 22.1.*
    - ocl-icd
    - opencl-headers
    - sleef
    - spirv-headers
    - tbb-devel
    - zlib
    - zstd
  run:
    - llvm-spirv-19
    - ocl-icd
    - spirv-tools
  # LLVM and Clang are linked statically, since an application may hold other versions of them.
  ignore_run_exports:
    from_package:
      - clangdev
      - libxml2-devel
      - llvmdev

tests:
  - script:
      - weftc --diagnose | tee diagnosis
      - grep "^ok *A kernel runs" diagnosis
      - grep "^ok *Platforms.*Weft" diagnosis
      - grep "^ok *SPIR-V" diagnosis

about:
  summary: An OpenCL platform for CPUs
  description: |
    Weft runs OpenCL kernels in the SIMD lanes of all cores of a CPU. Applications find it through the environment's
    OpenCL loader. The package also has weftc, the offline compiler.
  license: Apache-2.0 AND Apache-2.0 WITH LLVM-exception
  license_file: LICENSE

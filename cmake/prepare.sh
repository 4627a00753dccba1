# What the scripts that build Weft share. They first set $root to the repository's folder.

packages_in() {
  for section; do sed -n "/^\[$section\]/,/^\[/ { /^[a-z]/p }" "$root/packages.txt"; done
}

# install_packages SECTION...: installs what is missing from those sections of packages.txt.
install_packages() {
  missing=
  for package in $(packages_in "$@"); do
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing="$missing $package"
  done
  [ -n "$missing" ] || return 0
  if ! command -v apt-get >/dev/null; then
    echo "This script needs Debian's apt-get. Elsewhere, install the like of packages.txt and run cmake yourself." >&2
    exit 1
  fi
  echo "Installing:$missing"
  as_root=sudo
  [ "$(id -u)" != 0 ] || as_root=
  $as_root apt-get update -qq
  $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $missing
}

# configure_in FOLDER [CMAKE_OPTION...]: sets up a build folder. One that exists keeps its compiler and generator.
configure_in() {
  CC=clang-22 CXX=clang++-22 CMAKE_GENERATOR=Ninja cmake -S "$root" --log-level=WARNING -B "$@"
}

configure() { configure_in "$root/build" "$@"; }

# The tests need more packages, so a new build leaves them to ./run-tests.
configure_without_new_tests() {
  if [ -f "$root/build/CMakeCache.txt" ]; then configure; else configure -DWEFT_BUILD_TESTS=OFF; fi
}

# build_in FOLDER [CMAKE_BUILD_OPTION...]: one job for each CPU, since files that include LLVM need much memory.
build_in() {
  CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)} cmake --build "$@"
}

build() { build_in "$root/build" "$@"; }

# What ./run-sample, ./run-tests and .ci/run share. They set $root to the repository's folder before reading this.

# install_packages SECTION: installs what is missing from packages.txt, up to the end of that section.
install_packages() {
  missing=
  for package in $(awk -v last="[$1]" '/^\[/ { if (done) exit; done = $1 == last } /^[a-z]/' "$root/packages.txt"); do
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

# configure [CMAKE_OPTION...]: sets up build/. One that exists keeps its compiler and generator.
configure() {
  CC=clang-22 CXX=clang++-22 CMAKE_GENERATOR=Ninja cmake -S "$root" -B "$root/build" --log-level=WARNING "$@"
}

# build [CMAKE_BUILD_OPTION...]: one job for each CPU, since files that include LLVM need much memory.
build() {
  cmake --build "$root/build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" "$@"
}

# What the benchmarks' commands share. They set $root to the repository's folder before reading this.
. "$root/cmake/prepare.sh"

# start MODULE [ARGUMENT...]: builds first, so that the Weft timed is never stale. Only results go to standard output.
start() {
  module=$1
  shift
  {
    install_packages build benchmarks
    [ -f "$root/build/CMakeCache.txt" ] || configure -DWEFT_BUILD_TESTS=OFF
    build --target weft weft-latency weft-launches weft-limits weft-model
  } >&2
  PYTHONPATH=$root exec /usr/bin/python3 -B -P -m "benchmarks.driver.$module" "$@"
}

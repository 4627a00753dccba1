"""Speed measurements of any OpenCL platform for CPUs; docs/benchmarks.md is their manual."""

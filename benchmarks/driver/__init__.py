"""Runs the benchmarks and reports their results."""

"""Compares what a platform gains from a second CPU with what a plain multiply-add loop gains at the same time."""

import argparse
import os
import sys
from contextlib import closing

from benchmarks.driver.limits import native_rate
from benchmarks.driver.platforms import add_platform_option, chosen_platforms
from benchmarks.driver.table import Table, add_markdown_option, cell
from benchmarks.driver.turns import Worker, add_workload_option, measure

COMPUTE_BOUND = ("black_scholes", "nbody", "tone_map", "waves_fp64", "hash_rounds", "matmul_naive", "mandelbrot")


def main() -> None:
    parser = argparse.ArgumentParser(prog="scaling", description=f"{__doc__} Only the first platform is timed.")
    add_platform_option(parser)
    add_workload_option(parser, COMPUTE_BOUND)
    add_markdown_option(parser)
    parser.add_argument("--floor", type=float, default=0, metavar="SHARE", help="fail if any share is under this")
    options = parser.parse_args()
    platform = chosen_platforms(options)[0]
    cpus = sorted(os.sched_getaffinity(0))
    if len(cpus) < 2:
        sys.exit("this needs two CPUs")
    on_one, on_two = ["taskset", "-c", f"{cpus[0]}"], ["taskset", "-c", f"{cpus[0]},{cpus[1]}"]

    table = Table(["Time in ms", "One CPU", "Two CPUs", "Gain", "Loop's gain", "Share"])
    faults = []
    with closing(Worker(platform, on_one)) as narrow, closing(Worker(platform, on_two)) as wide:
        for name in options.workloads:
            _, (one, two) = measure(name, [narrow, wide])
            loop_gain = native_rate("float", launcher=on_two) / native_rate("float", launcher=on_one)
            gain = one / two if one and two else None
            share = gain and gain / loop_gain
            times = [cell(time, "{:.2f}", 1e3) for time in (one, two)]
            table.add([name, *times, cell(gain, "{:.2f}x"), f"{loop_gain:.2f}x", cell(share, "{:.2f}")])
            if not share:
                faults.append(f"{name} failed")
            elif share < options.floor:
                faults.append(f"{name} is under {options.floor:g}")
    table.note(f"Share: {platform.label}'s gain over that of a plain multiply-add loop.")
    table.finish(options.markdown, faults)


if __name__ == "__main__":
    main()

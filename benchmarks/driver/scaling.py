"""Shows what a platform gains from more CPUs: for three kinds of launch beside a model of Weft's scheduler, or for
kernels beside a plain multiply-add loop."""

import argparse
import os
import sys
from contextlib import closing

from benchmarks.driver.cores import predict, tabulate
from benchmarks.driver.limits import native_rate
from benchmarks.driver.platforms import Platform, add_platform_option, chosen_platforms
from benchmarks.driver.table import Table, add_markdown_option, cell
from benchmarks.driver.turns import Worker, add_workload_option, measure

COMPUTE_BOUND = ("black_scholes", "nbody", "tone_map", "waves_fp64", "hash_rounds", "matmul_naive", "mandelbrot")


def compare_kernels(platform: Platform, options: argparse.Namespace) -> None:
    on_one = ["taskset", "-c", f"{min(os.sched_getaffinity(0))}"]
    table = Table(["Time in ms", "One CPU", "All CPUs", "Gain", "Loop's gain", "Share"])
    faults = []
    with closing(Worker(platform, on_one)) as narrow, closing(Worker(platform)) as wide:
        for name in options.workloads:
            _, (one, many) = measure(name, [narrow, wide])
            loop_gain = native_rate("float") / native_rate("float", launcher=on_one)
            gain = one / many if one and many else None
            share = gain and gain / loop_gain
            times = [cell(time, "{:.2f}", 1e3) for time in (one, many)]
            table.add([name, *times, cell(gain, "{:.2f}x"), f"{loop_gain:.2f}x", cell(share, "{:.2f}")])
            if not share:
                faults.append(f"{name} failed")
            elif share < options.floor:
                faults.append(f"{name} is under {options.floor:g}")
    table.note(f"Share: {platform.label}'s gain over that of a plain multiply-add loop.")
    table.finish(options.markdown, faults)


def main() -> None:
    parser = argparse.ArgumentParser(prog="scaling", description=f"{__doc__} Only the first platform is timed.")
    add_platform_option(parser)
    add_markdown_option(parser)
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument(
        "--model", metavar="MACHINE", help='only predict, for a machine such as "pack:2 numa:1 l3:16 core:8 pu:1"'
    )
    mode.add_argument("--kernels", action="store_true", help="time the workloads on one CPU and on all")
    add_workload_option(parser, COMPUTE_BOUND)
    parser.add_argument("--floor", type=float, default=0, metavar="SHARE", help="fail if a kernel's share is lower")
    options = parser.parse_args()
    platform = chosen_platforms(options)[0]
    if len(os.sched_getaffinity(0)) < 2:
        sys.exit("this needs two CPUs")
    if options.kernels or options.floor or options.workloads != COMPUTE_BOUND:
        compare_kernels(platform, options)
    else:
        tabulate(predict(options.model), None if options.model else platform).finish(options.markdown, [])


if __name__ == "__main__":
    main()

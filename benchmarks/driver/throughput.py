"""Times each workload on each platform, in turns, checks its result, and measures the machine's limits."""

import argparse
from contextlib import ExitStack, closing

from benchmarks.driver.comparison import Comparison, add_comparison_options
from benchmarks.driver.cost import Cost
from benchmarks.driver.limits import least_time, peak, sgemm_seconds
from benchmarks.driver.platforms import add_platform_option, chosen_platforms
from benchmarks.driver.table import Table, cell
from benchmarks.driver.turns import Worker, add_workload_option, measure
from benchmarks.workloads.dense import MATRIX_SIZE

LIMIT_HEADINGS = ("Mop", "MB", "Bound by", "Limit", "Reached")


def limit_cells(cost: Cost | None, seconds: float | None) -> list[str]:
    if not cost:
        return [""] * len(LIMIT_HEADINGS)
    least, bound = least_time(cost)
    mark = "≈" if cost.rough else ""
    return [
        f"{mark}{cost.operations / 1e6:.0f}",
        f"{(cost.bytes_read + cost.bytes_written) / 1e6:.1f}",
        bound,
        f"{least * 1e3:.2f}",
        cell(seconds and least / seconds, mark + "{:.0%}"),
    ]


def note_limits(table: Table, subject: str) -> None:
    table.note(
        "Limit: the time for the operations (Mop, millions) at peak, or for a plain loop to move the bytes (MB), "
        f"whichever is longer. Reached: that over {subject}'s time. ≈: the count is rough or leaves out much work."
    )
    table.note(
        f"Peaks in billions of operations a second: float {peak('float') / 1e9:.0f}, "
        f"double {peak('double') / 1e9:.0f}, integer {peak('integer') / 1e9:.0f}."
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="throughput", description=__doc__)
    add_platform_option(parser)
    add_workload_option(parser)
    add_comparison_options(parser)
    options = parser.parse_args()
    platforms = chosen_platforms(options)

    comparison = Comparison(options, platforms, "ms", LIMIT_HEADINGS)
    sgemm_times = []
    with ExitStack() as stack:
        workers = [stack.enter_context(closing(Worker(platform))) for platform in platforms]
        for name in options.workloads:
            cost, times = measure(name, workers)
            comparison.add(name, [time and time * 1e3 for time in times], limit_cells(cost, times[0]))
            if name.startswith("matmul"):
                sgemm_times.append(sgemm_seconds(MATRIX_SIZE))
    note_limits(comparison.table, platforms[0].label)
    if sgemm_times:
        comparison.table.note(f"OpenBLAS's sgemm takes {min(sgemm_times) * 1e3:.2f} ms for the matmul rows' product.")
    comparison.finish()


if __name__ == "__main__":
    main()

"""Times each tip of docs/fast-kernels.md: a kernel before following it, and after."""

import argparse
from contextlib import closing

from benchmarks.driver.job import TIPS
from benchmarks.driver.platforms import add_platform_option, chosen_platforms
from benchmarks.driver.table import Table, add_markdown_option, cell
from benchmarks.driver.turns import Worker, best_times


def main() -> None:
    parser = argparse.ArgumentParser(prog="tips", description=f"{__doc__} Only the first platform is timed.")
    add_platform_option(parser)
    add_markdown_option(parser)
    options = parser.parse_args()
    platform = chosen_platforms(options)[0]

    table = Table(["Time in ms", "Before", "After", "Gain"])
    faults = []
    with closing(Worker(platform)) as first, closing(Worker(platform)) as second:
        for name in TIPS:
            first.prepare(f"{name}_before")
            second.prepare(f"{name}_after")
            before, after = best_times([first, second])
            gain = before / after if before and after else None
            table.add([name, cell(before, "{:.2f}", 1e3), cell(after, "{:.2f}", 1e3), cell(gain, "{:.1f}x")])
            if not gain:
                faults.append(f"{name} failed")
    table.finish(options.markdown, faults)


if __name__ == "__main__":
    main()

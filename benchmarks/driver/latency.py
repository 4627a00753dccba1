"""Times start-up, the first result and small commands on each platform, in turns."""

import argparse
import random
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import median

from benchmarks.driver.comparison import Comparison, add_comparison_options
from benchmarks.driver.platforms import BUILD, Platform, add_platform_option, chosen_platforms

ROUNDS = 5
SECONDS_PER_RUN = 120


def one_round(platform: Platform, cache: Path, salt: int) -> dict[str, float]:
    """Microseconds by row. Each run of latency.cpp is a new process; the third finds the second's kernel on disk."""
    first_result = ["first-result", str(salt)]
    environment = platform.environment() | {"XDG_CACHE_HOME": str(cache)}
    times: dict[str, float] = {}
    for suffix, arguments in ("", ["start"]), ("_new", first_result), ("_again", first_result), ("", ["commands"]):
        command = [str(BUILD / "bin/weft-latency"), *arguments]
        try:
            output = subprocess.check_output(command, env=environment, text=True, timeout=SECONDS_PER_RUN)
        except subprocess.SubprocessError as error:
            sys.exit(f"{platform.label}: {error}")
        times |= {name + suffix: float(value) for name, value in map(str.split, output.splitlines())}
    return times


def main() -> None:
    parser = argparse.ArgumentParser(prog="latency", description=__doc__)
    add_platform_option(parser)
    add_comparison_options(parser)
    options = parser.parse_args()
    platforms = chosen_platforms(options)

    comparison = Comparison(options, platforms, "µs")
    times: dict[str, list[list[float]]] = defaultdict(lambda: [[] for _ in platforms])
    with tempfile.TemporaryDirectory() as scratch:
        for _ in range(ROUNDS):
            salt = random.randrange(1 << 30)
            for index, platform in enumerate(platforms):
                cache = Path(scratch, str(index))  # two columns may be the same platform
                cache.mkdir(exist_ok=True)
                for name, time in one_round(platform, cache, salt).items():
                    times[name][index].append(time)
    for name, row in times.items():
        medians = [median(column) if column else None for column in row]
        # Not every platform has command buffers, and a row needs something to compare.
        if medians[0] and (len(medians) == 1 or any(medians[1:])):
            comparison.add(name, medians)
    for way in "and_wait", "in_batch":
        if replays := times[f"replay_{way}"][0]:
            share = median(replay / launch for replay, launch in zip(replays, times[f"launch_{way}"][0], strict=True))
            comparison.table.note(f"On {platforms[0].label}, replay_{way} takes {share:.0%} of launch_{way}'s time.")
    comparison.finish()


if __name__ == "__main__":
    main()

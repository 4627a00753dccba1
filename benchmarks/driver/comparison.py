"""Compares the first platform's times with the others': ratios, their means, the chart and the verdict."""

import argparse
import sys
from collections.abc import Iterable, Sequence
from statistics import geometric_mean

from benchmarks.driver.chart import bar_chart
from benchmarks.driver.platforms import Platform
from benchmarks.driver.table import Table, add_markdown_option, cell, output_path

MOST_CREDIT = 10  # in a mean, no row counts for more than this ratio


def add_comparison_options(parser: argparse.ArgumentParser) -> None:
    add_markdown_option(parser)
    parser.add_argument("--svg", type=output_path, metavar="FILE", help="draw the speed ratios there")
    parser.add_argument("--need", type=float, metavar="RATIO", help="fail if their geometric mean is under this")
    parser.add_argument("--floor", type=float, metavar="RATIO", help="fail if any of them is under this")


class Comparison:
    def __init__(
        self, options: argparse.Namespace, platforms: Sequence[Platform], unit: str, more_headings: Sequence[str] = ()
    ) -> None:
        self._options = options
        self._subject, *self._others = labels = [platform.label for platform in platforms]
        if not self._others and (options.svg or options.need or options.floor):
            sys.exit("--svg, --need and --floor compare platforms, and there is only one")
        self._ratios: dict[str, dict[str, float]] = {}  # by row, then by the other platform
        self._faults: list[str] = []
        self.table = Table([f"Time in {unit}", *labels, *(["Speed ratio"] if self._others else []), *more_headings])

    def add(self, name: str, times: Sequence[float | None], more_cells: Sequence[str] = ()) -> None:
        """A time is in the table's unit, and None where the platform failed."""
        own, *others = times
        ratios = {label: time / own for label, time in zip(self._others, others, strict=True) if own and time}
        if ratios:
            self._ratios[name] = ratios
        elif self._others or not own:
            self._faults.append(f"{name} failed on {'every other platform' if own else self._subject}")
        speed = [cell(min(ratios.values(), default=None), "{:.2f}x")] if self._others else []
        self.table.add([name, *(cell(time, "{:.2f}") for time in times), *speed, *more_cells])

    def finish(self) -> None:
        if self._ratios:
            self._summarise()
        self.table.finish(self._options.markdown, self._faults)

    def _summarise(self) -> None:
        rival = f"the fastest of {', '.join(self._others)}" if len(self._others) > 1 else self._others[0]
        ratios = {name: min(row.values()) for name, row in self._ratios.items()}
        worst, mean = min(ratios, key=ratios.__getitem__), _mean(ratios.values())
        title = f"Speed of {self._subject} against {rival}"
        self.table.note(
            f"{title}: geometric mean {mean:.2f}x (no row counts for over {MOST_CREDIT}x), "
            f"worst {ratios[worst]:.2f}x on {worst}."
        )
        for label in self._others:
            against = [row[label] for row in self._ratios.values() if label in row]
            if not against:
                self._faults.append(f"nothing could be compared with {label}")
            elif len(self._others) > 1:
                self.table.note(f"Against {label} alone: {_mean(against):.2f}x.")
        if self._options.need and mean < self._options.need:
            self._faults.append(f"the mean is under {self._options.need:g}x")
        if self._options.floor and ratios[worst] < self._options.floor:
            self._faults.append(f"{worst} is under {self._options.floor:g}x")
        if self._options.svg:
            self._options.svg.write_text(bar_chart(title, ratios), "utf-8")


def _mean(ratios: Iterable[float]) -> float:
    return geometric_mean(min(ratio, MOST_CREDIT) for ratio in ratios)

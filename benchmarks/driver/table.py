"""A table of results: printed a row at a time, and saved as Markdown."""

import argparse
import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path

NAME_WIDTH = 19
LEAST_WIDTH = 9


def output_path(text: str) -> Path:
    """An option's type, so that a long run does not end with nowhere to write."""
    path = Path(text)
    if path.is_dir() or not path.parent.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
        raise argparse.ArgumentTypeError(f"cannot write {path}")
    return path


def add_markdown_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--markdown", type=output_path, metavar="FILE", help="also write the table there")


def cell(value: float | None, form: str, scale: float = 1) -> str:
    return "failed" if value is None else form.format(value * scale)


def machine() -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return f"{model[1] if model else 'Unknown model'}, CPUs used: {len(os.sched_getaffinity(0))}."


class Table:
    def __init__(self, headings: Sequence[str]) -> None:
        self._widths = [max(len(heading), LEAST_WIDTH) for heading in headings[1:]]
        self._rows: list[Sequence[str]] = []
        self._notes: list[str] = []
        self.add(headings)

    def add(self, row: Sequence[str]) -> None:
        self._rows.append(row)
        cells = (text.rjust(width) for text, width in zip(row[1:], self._widths, strict=True))
        print(row[0].ljust(NAME_WIDTH), *cells, sep="  ", flush=True)

    def note(self, text: str) -> None:
        self._notes.append(text)
        print(text)

    def finish(self, markdown: Path | None, faults: Sequence[str]) -> None:
        """Saves the table if asked to, and ends the program with the faults, if there are any."""
        self.note(machine())
        if markdown:
            headings, *rows = ([_escape(text) for text in row] for row in self._rows)
            rule = ["---", *["--:"] * len(self._widths)]
            lines = [f"| {' | '.join(row)} |" for row in (headings, rule, *rows)]
            markdown.write_text("\n".join([*lines, "", *(f"- {_escape(note)}" for note in self._notes), ""]), "utf-8")
        if faults:
            sys.exit("\n".join(faults))


def _escape(text: str) -> str:
    """An underscore inside a word is no markup."""
    return re.sub(r"[\\`*|<>\[\]&~]|\b_|_\b", r"\\\g<0>", " ".join(text.split()))

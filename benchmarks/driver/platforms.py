"""The platforms to compare, and the command-line option that names them."""

import argparse
import os
import subprocess
import sys
from dataclasses import dataclass, field, replace
from pathlib import Path

BUILD = Path(__file__).resolve().parents[2] / "build"
INSTALLED = Path("/etc/OpenCL/vendors")


@dataclass(frozen=True)
class Platform:
    label: str
    icd: Path
    settings: dict[str, str] = field(default_factory=dict)

    def environment(self) -> dict[str, str]:
        """That of a process which sees this platform alone."""
        return os.environ | self.settings | {"OCL_ICD_VENDORS": str(self.icd)}

    def has_cpu(self) -> bool:
        command = ["clinfo", "--raw", "--prop", "CL_DEVICE_TYPE"]
        listing = subprocess.run(command, env=self.environment(), stdout=subprocess.PIPE, check=False).stdout
        return b"CL_DEVICE_TYPE_CPU" in listing


def add_platform_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-p",
        "--platform",
        action="append",
        nargs="+",
        metavar=("LABEL PATH", "NAME=VALUE"),
        help="a platform to time: its column's label, an .icd file or a folder with one, and environment settings. "
        f"Repeat it; the first is compared with the rest (default: build/vendors, then all in {INSTALLED})",
    )


def chosen_platforms(options: argparse.Namespace) -> list[Platform]:
    """Ends the program if one is unusable."""
    platforms = [_named(words) for words in options.platform] if options.platform else _defaults()
    if len({platform.label for platform in platforms}) < len(platforms):
        sys.exit("each platform needs a label of its own")
    return platforms


def _named(words: list[str]) -> Platform:
    if len(words) < 2 or not all(word.find("=") > 0 for word in words[2:]):
        sys.exit(f"--platform takes LABEL PATH [NAME=VALUE ...], not: {' '.join(words)}")
    label, path = words[0], Path(words[1]).absolute()
    files = list(path.glob("*.icd")) if path.is_dir() else [path]
    if len(files) != 1 or files[0].suffix != ".icd" or not files[0].is_file():
        sys.exit(f"{path} is neither an .icd file nor a folder with exactly one")
    platform = Platform(label, files[0], dict(word.split("=", 1) for word in words[2:]))
    if not platform.has_cpu():
        sys.exit(f"{platform.icd} gives no CPU device")
    return platform


def _defaults() -> list[Platform]:
    platforms = [_named(["weft", str(BUILD / "vendors")])]
    for icd in sorted(INSTALLED.glob("*.icd")):
        platform = Platform(icd.stem, icd)
        if not platform.has_cpu():
            print(f"{icd} is left out: it gives no CPU device", file=sys.stderr)
        else:
            platforms.append(replace(platform, label="installed weft") if icd.stem == "weft" else platform)
    return platforms

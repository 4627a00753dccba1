"""Times a workload on several platforms in turns, so that a noisy machine treats them alike."""

import argparse
import json
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import benchmarks.workloads  # noqa: F401 (registers them)
from benchmarks.driver.cost import Cost
from benchmarks.driver.job import HABITS, WORKLOADS
from benchmarks.driver.platforms import Platform

ROUNDS = 4


def add_workload_option(parser: argparse.ArgumentParser, default: Sequence[str] = ()) -> None:
    parser.add_argument(
        "-w",
        "--workloads",
        nargs="+",
        choices=WORKLOADS | HABITS,
        default=default or list(WORKLOADS),
        metavar="NAME",
        help=f"the workloads to run (default: {', '.join(default or WORKLOADS)})",
    )
    parser.add_argument(
        "--habits",
        dest="workloads",
        action="store_const",
        const=list(HABITS),
        help=f"run kernels that do not suit plain vectorizing instead: {', '.join(HABITS)}",
    )


class Worker:
    """A worker.py process. If the platform crashes or hangs, that workload fails and the next gets a new process."""

    def __init__(self, platform: Platform, launcher: Sequence[str] = ()) -> None:
        self._command = [*launcher, sys.executable, "-B", "-P", "-W", "ignore", "-m", "benchmarks.driver.worker"]
        self._environment = platform.environment() | {"PYOPENCL_NO_CACHE": "1", "OPENBLAS_NUM_THREADS": "1"}
        self._process: subprocess.Popen[str] | None = None

    def prepare(self, name: str) -> Cost | None:
        self._process = self._process or subprocess.Popen(
            self._command, env=self._environment, text=True, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        cost = self._ask(f"prepare {name}")
        return Cost(**cost) if cost else None

    def time(self) -> float:
        return float(self._ask("time") or "inf")

    def is_right(self) -> bool:
        return bool(self._ask("check"))

    def close(self) -> None:
        if self._process:
            self._process.kill()
            self._process.communicate()
            self._process = None

    def _ask(self, request: str) -> Any:  # noqa: ANN401 (JSON)
        """None where the process has died."""
        if not (self._process and self._process.stdin and self._process.stdout):
            return None
        time.sleep(0.02)  # the previous platform's threads stop spinning
        with suppress(BrokenPipeError):
            print(request, file=self._process.stdin, flush=True)
        if answer := self._process.stdout.readline():
            return json.loads(answer)
        self.close()
        return None


def best_times(workers: Sequence[Worker]) -> list[float | None]:
    """Each prepared worker's best time in seconds, or None unless it gave the right answer."""
    rounds = [[worker.time() for worker in workers] for _ in range(ROUNDS)]
    return [min(times[i] for times in rounds) if worker.is_right() else None for i, worker in enumerate(workers)]


def measure(name: str, workers: Sequence[Worker]) -> tuple[Cost | None, list[float | None]]:
    """The workload's cost, and the workers' best times for it."""
    costs = [worker.prepare(name) for worker in workers]
    return next(filter(None, costs), None), best_times(workers)

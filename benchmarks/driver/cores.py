"""The speed-ups that the model of the scheduler expects on ever more CPUs, and those that this machine gives."""

import subprocess
from collections.abc import Sequence
from dataclasses import dataclass

from benchmarks.driver.platforms import BUILD, Platform
from benchmarks.driver.table import Table

LAUNCHES = ("20 µs", "1 ms", "1 ms, after a pause", "1 GiB")
SHORT_NANOSECONDS = 20e3
LONG_NANOSECONDS = 1e6
ITEMS_TO_CALIBRATE = 1 << 20
ROUND_ITEMS = 256
SECONDS_PER_RUN = 300


@dataclass(frozen=True)
class Prediction:
    costs: dict[str, float]
    nanoseconds: dict[str, list[float]]  # of each launch, by the list of CPUs; the first has one CPU


def predict(machine: str | None) -> Prediction:
    """For this machine, or one in hwloc's notation."""
    command = [str(BUILD / "bin/weft-model"), *([machine] if machine else [])]
    lines = [line.split() for line in subprocess.check_output(command, text=True).splitlines()]
    costs = {name: float(values[0]) for kind, name, *values in lines if kind == "cost"}
    times = {cpus: [float(value) for value in values] for kind, cpus, *values in lines if kind == "times"}
    return Prediction(costs, times)


def _time_launches(platform: Platform, cpus: str, items: Sequence[int]) -> list[float]:
    command = ["taskset", "-c", cpus, str(BUILD / "bin/weft-launches"), *map(str, items)]
    output = subprocess.check_output(command, env=platform.environment(), text=True, timeout=SECONDS_PER_RUN)
    return [float(word) for word in output.split()]


def _speed_ups(alone: Sequence[float], shared: Sequence[float]) -> list[str]:
    return [f"{one / many:.1f}x" for one, many in zip(alone, shared, strict=True)]


def tabulate(prediction: Prediction, platform: Platform | None) -> Table:
    """With a platform, each of the model's rows is followed by a measured one."""
    (first_cpu, expected_alone), *others = prediction.nanoseconds.items()
    if platform:
        each = _time_launches(platform, first_cpu, [ROUND_ITEMS, ITEMS_TO_CALIBRATE])[1] / ITEMS_TO_CALIBRATE
        items = [ROUND_ITEMS * round(time / each / ROUND_ITEMS) for time in (SHORT_NANOSECONDS, LONG_NANOSECONDS)]
        alone = _time_launches(platform, first_cpu, items)
    table = Table(["Speed-up", *LAUNCHES])
    for cpus, expected in others:
        count = cpus.count(",") + 1
        table.add([f"{count} CPUs, model", *_speed_ups(expected_alone, expected)])
        if platform:
            table.add([f"{count} CPUs, measured", *_speed_ups(alone, _time_launches(platform, cpus, items))])
    costs = ", ".join(f"{name} {value:.0f}" for name, value in prediction.costs.items())
    table.note(f"The model's costs in ns, and bandwidths in GB/s: {costs}.")
    return table

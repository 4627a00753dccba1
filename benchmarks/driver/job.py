"""What a workload is written in: arrays, launches, the right answer and the cost."""

import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyopencl as cl
from numpy.typing import ArrayLike, DTypeLike, NDArray

from benchmarks.driver.cost import Arithmetic, Cost

Array = NDArray[Any]
Sizes = tuple[int, ...]
Description = Callable[["Job"], None]
TipDescription = Callable[["Job", bool], None]  # told whether the tip is followed

KERNELS = Path(__file__).resolve().parents[1] / "kernels"
WORKLOADS: dict[str, Description] = {}
HABITS: dict[str, Description] = {}
TIPS: dict[str, TipDescription] = {}


def workload(describe: Description) -> Description:
    WORKLOADS[describe.__name__] = describe
    return describe


def habit(describe: Description) -> Description:
    """A workload that runs only when asked for."""
    HABITS[describe.__name__] = describe
    return describe


def tip(describe: TipDescription) -> TipDescription:
    """Makes two jobs, NAME_before and NAME_after."""
    TIPS[describe.__name__] = describe
    return describe


@dataclass(frozen=True)
class _Expectation:
    array: Array
    right: Callable[[], ArrayLike]
    tolerance: float
    absolute: float | None
    outliers: float


class Job:
    """One workload on one device. Python ints and floats are passed as 32-bit arguments."""

    _count: tuple[int, Arithmetic, bool] = (0, "float", True)

    def __init__(self, queue: cl.CommandQueue, name: str) -> None:
        self._queue = queue
        self._name = name
        self._random = np.random.default_rng(1)
        self._memory: dict[int, tuple[Array, cl.MemoryObject]] = {}  # by the array's id
        self._steps: list[Callable[[], object]] = []
        self._expected: list[_Expectation] = []
        if describe := (WORKLOADS | HABITS).get(name):
            self._build(describe.__module__)
            describe(self)
        else:
            tip_name, _, form = name.rpartition("_")
            self._build(TIPS[tip_name].__module__)
            TIPS[tip_name](self, form == "after")

    def uniform(self, shape: int | Sizes, low: float = 0, high: float = 1, dtype: DTypeLike = np.float32) -> Array:
        return self._random.uniform(low, high, shape).astype(dtype)

    def integers(self, shape: int | Sizes, high: int, dtype: DTypeLike = np.int32) -> Array:
        return self._random.integers(0, high, shape).astype(dtype)

    def output(self, shape: int | Sizes, dtype: DTypeLike = np.float32) -> Array:
        """Filled with a value that shows where nothing was written."""
        return np.full(shape, 113, dtype)

    def local(self, size: int) -> cl.LocalMemory:
        return cl.LocalMemory(size)

    def image(self, pixels: Array) -> cl.Image:
        """From rows of RGBA bytes."""
        layout = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.UNORM_INT8)
        image = cl.Image(self._queue.context, cl.mem_flags.COPY_HOST_PTR, layout, pixels.shape[1::-1], hostbuf=pixels)
        self._memory[id(pixels)] = (pixels, image)
        return image

    def clear(self, array: Array) -> None:
        buffer = self._argument(array)
        self._steps.append(lambda: cl.enqueue_fill_buffer(self._queue, buffer, np.uint8(0), 0, array.nbytes))

    def launch(self, global_size: Sizes, local_size: Sizes | None, *arguments: object) -> None:
        kernel = cl.Kernel(self._program, self._name)
        kernel.set_args(*map(self._argument, arguments))
        self._steps.append(lambda: cl.enqueue_nd_range_kernel(self._queue, kernel, global_size, local_size))

    def expect(
        self,
        array: Array,
        right: Callable[[], ArrayLike],
        *,
        tolerance: float = 2e-5,
        absolute: float | None = None,
        outliers: float = 0,
    ) -> None:
        """Integers must be exact and floats within `tolerance` of the largest value, unless `absolute` is given."""
        self._expected.append(_Expectation(array, right, tolerance, absolute, outliers))

    def count(self, operations: int, arithmetic: Arithmetic, *, rough: bool = False) -> None:
        """See Cost for what counts. The bytes follow from the arrays."""
        self._count = (int(operations), arithmetic, rough)

    def cost(self) -> Cost:
        written = sum(expectation.array.nbytes for expectation in self._expected)
        read = sum(array.nbytes for array, _ in self._memory.values()) - written
        return Cost(*self._count, read, written)

    def run(self) -> float:
        """Seconds from the first enqueue to the end of clFinish."""
        start = time.perf_counter()
        for step in self._steps:
            step()
        self._queue.finish()
        return time.perf_counter() - start

    def is_right(self) -> bool:
        """Wipes the outputs and runs once more, so that the code last timed is the code checked."""
        for expectation in self._expected:
            self._copy(self._argument(expectation.array), expectation.array, expectation.array)
        self.run()
        return all(map(self._matches, self._expected))

    def _build(self, module: str) -> None:
        source = KERNELS / f"{module.rpartition('.')[2]}.cl"
        self._program = cl.Program(self._queue.context, source.read_text()).build()

    def _matches(self, expectation: _Expectation) -> bool:
        array, absolute = expectation.array, expectation.absolute
        got, want = np.empty_like(array), np.asarray(expectation.right(), np.float64)
        self._copy(got, self._argument(array), array)
        if absolute is None:
            absolute = expectation.tolerance * abs(want).max() if array.dtype.kind == "f" else 0
        wrong = float(np.mean(~(abs(got - want) <= absolute)))  # a NaN is wrong
        if wrong > expectation.outliers:
            print(f"{self._name}: {wrong:.4%} of the values are wrong", file=sys.stderr)
        return wrong <= expectation.outliers

    def _copy(self, target: object, source: object, array: Array) -> None:
        is_image = isinstance(self._argument(array), cl.Image)
        extent = {"origin": (0, 0), "region": array.shape[1::-1]} if is_image else {}
        cl.enqueue_copy(self._queue, target, source, **extent)

    def _argument(self, value: object) -> object:
        if isinstance(value, np.ndarray):
            if id(value) not in self._memory:
                buffer = cl.Buffer(self._queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=value)
                self._memory[id(value)] = (value, buffer)
            return self._memory[id(value)][1]
        if isinstance(value, int):
            return np.int32(value)
        return np.float32(value) if isinstance(value, float) else value

"""The machine's limits, measured without OpenCL, and the least time in which they allow a workload to run."""

import ctypes
import subprocess
import time
import timeit
from collections.abc import Sequence
from functools import cache

import numpy as np

from benchmarks.driver.cost import Arithmetic, Cost
from benchmarks.driver.platforms import BUILD


def native_rate(*arguments: str, launcher: Sequence[str] = ()) -> float:
    """See limits.cpp."""
    return float(subprocess.check_output([*launcher, str(BUILD / "bin/weft-limits"), *arguments]))


@cache
def peak(arithmetic: Arithmetic) -> float:
    """Operations a second."""
    return native_rate(arithmetic)


@cache
def bandwidth(bytes_read: int, bytes_written: int) -> float:
    """Bytes a second for data of this size, which may fit in a cache."""
    return native_rate("traffic", str(bytes_read), str(bytes_written))


def least_time(cost: Cost) -> tuple[float, str]:
    """Seconds if arithmetic and traffic overlapped perfectly, and which of them takes longer.

    The limits are measurements too, so a workload may pass them by a little.
    """
    traffic = (cost.bytes_read + cost.bytes_written) / bandwidth(cost.bytes_read, cost.bytes_written)
    return max((cost.operations / peak(cost.arithmetic), str(cost.arithmetic)), (traffic, "memory"))


def sgemm_seconds(n: int) -> float:
    """OpenBLAS's best time for a product of n by n floats, on all CPUs. NumPy itself may use another BLAS."""
    sgemm = ctypes.CDLL("libopenblas.so.0").cblas_sgemm
    matrices = np.ones((3, n, n), np.float32)
    a, b, c = (ctypes.c_void_p(matrix.ctypes.data) for matrix in matrices)
    row_major, as_is, one, zero = 101, 111, ctypes.c_float(1), ctypes.c_float(0)
    times = timeit.repeat(
        lambda: sgemm(row_major, as_is, as_is, n, n, n, one, a, n, b, n, zero, c, n), repeat=50, number=1
    )
    time.sleep(0.2)  # its threads stop spinning
    return min(times)

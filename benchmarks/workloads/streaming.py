"""Kernels bound by memory traffic."""

import numpy as np

from benchmarks.driver.job import Job, workload


@workload
def triad(job: Job) -> None:
    n = 16_000_000
    b, c = job.uniform(n), job.uniform(n)
    a = job.output(n)
    job.launch((n,), None, a, b, c, 3.0, n)
    job.expect(a, lambda: b + 3 * c)
    job.count(2 * n, "float")


@workload
def grid_stride(job: Job) -> None:
    n = 8_000_000
    x, y = job.uniform(n), job.output(n)
    job.launch((16384,), (128,), y, x, 2.0, n)
    job.expect(y, lambda: 2 * x + 1)
    job.count(2 * n, "float")


@workload
def to_gray(job: Job) -> None:
    n = 3840 * 2160
    rgb, gray = job.integers((n, 3), 256, np.uint8), job.output(n, np.uint8)
    job.launch((n,), (64,), gray, rgb, n)
    job.expect(gray, lambda: rgb.astype(np.int32) @ np.array([77, 150, 29], np.int32) >> 8)
    job.count(6 * n, "integer", rough=True)  # 16-bit lanes would do; not the unpacking


@workload
def transpose(job: Job) -> None:
    n = 2000
    a, out = job.uniform((n, n)), job.output((n, n))
    job.launch((n, n), (16, 16), out, a, n)
    job.expect(out, lambda: a.T)
    job.count(0, "float")

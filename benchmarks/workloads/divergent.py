"""Kernels whose work-items take different paths or touch scattered memory."""

import numpy as np
from numpy.typing import ArrayLike

from benchmarks.driver.cost import FLOAT_FUNCTION
from benchmarks.driver.job import Job, workload


@workload
def mandelbrot(job: Job) -> None:
    n, limit = 768, 200
    out = job.output((n, n), np.int32)
    job.launch((n, n), None, out, n, limit)

    y, x = np.mgrid[:n, :n]
    c = (-2 + 2.5 * x / n + 1j * (-1.25 + 2.5 * y / n)).ravel()
    z, alive, steps = np.zeros_like(c), np.arange(n * n), np.zeros(n * n, int)
    for _ in range(limit):
        z = z * z + c[alive]
        steps[alive] += 1
        inside = abs(z) <= 2
        z, alive = z[inside], alive[inside]
    job.expect(out, lambda: steps.reshape(n, n), outliers=0.005)  # points on the set's edge depend on rounding
    job.count(8 * steps.sum(), "float")


@workload
def god_rays(job: Job) -> None:
    n, sun_x, sun_y = 512, 300, 100
    image, out = job.uniform((n, n, 4)), job.output((n, n, 4))
    job.launch((n, n), None, out, image, n, sun_x, sun_y)
    y, x = np.mgrid[:n, :n]
    steps = np.maximum(abs(sun_x - x), abs(sun_y - y)) // 8

    def right() -> ArrayLike:
        result = image.copy()
        for s in range(1, steps.max() + 1):
            c = image[y + ((sun_y - y) * s / 64).astype(int), x + ((sun_x - x) * s / 64).astype(int)]
            result += c * ((s <= steps) & (c[..., 3] > 0.5))[..., None] * np.float32(0.1 * 0.96 ** (s - 1))
        return result

    job.expect(out, right)
    job.count(9 * steps.sum(), "float", rough=True)  # half the samples are added; not the gathers


@workload
def rare_branch(job: Job) -> None:
    n = 2_000_000
    x, y = job.uniform(n), job.output(n)
    job.launch((n,), None, y, x)
    rare = x > np.float32(0.98)

    def right() -> ArrayLike:
        result = x * x + 1
        v = x[rare].astype(np.float64)
        for _ in range(20):
            v = np.cos(v)
        result[rare] = v
        return result

    job.expect(y, right)
    job.count(2 * n + rare.sum() * 20 * FLOAT_FUNCTION, "float", rough=True)


@workload
def spmv_csr(job: Job) -> None:
    rows = 1 << 18
    start = np.concatenate([[0], np.cumsum(job.integers(rows, 30) + 1)]).astype(np.int32)
    owner = np.repeat(np.arange(rows), np.diff(start))
    column = ((owner + job.integers(len(owner), 4000)) % rows).astype(np.int32)
    value, x, y = job.uniform(len(owner)), job.uniform(rows), job.output(rows)
    job.launch((rows,), (128,), y, start, column, value, x)
    job.expect(y, lambda: np.add.reduceat(value * x[column], start[:-1]))
    job.count(2 * len(owner), "float", rough=True)  # not the gathers


@workload
def lower_bound(job: Job) -> None:
    n, queries = 100_000, 1 << 19
    table, keys = np.sort(job.integers(n, 1 << 30)), job.integers(queries, 1 << 30)
    out = job.output(queries, np.int32)
    job.launch((queries,), None, out, table, n, keys)
    job.expect(out, lambda: np.searchsorted(table, keys))
    job.count(queries * n.bit_length() * 5, "integer", rough=True)  # not the gathers

"""Kernels whose vectors lie along another dimension, across groups, in a loop or in a call, or are hard to find."""

import numpy as np

from benchmarks.driver.job import Array, Job, habit
from benchmarks.workloads.tips import N, iterate

WIDTH = 2000


@habit
def swapped_dimensions(job: Job) -> None:
    x, out = job.uniform((WIDTH, WIDTH)), job.output((WIDTH, WIDTH))
    job.launch((WIDTH, WIDTH), (16, 16), out, x, WIDTH)
    job.expect(out, lambda: 2 * x + 1)
    job.count(2 * x.size, "float")


@habit
def flat_grid(job: Job) -> None:
    x, out = job.uniform((WIDTH, WIDTH)), job.output((WIDTH, WIDTH))
    job.launch((x.size,), (64,), out, x, WIDTH)
    job.expect(out, lambda: np.diff(x, prepend=x[:, :1]))
    job.count(x.size, "float")


def run_iterations(job: Job, group: int) -> None:
    x, out = job.uniform(N), job.output(N)
    job.launch((N,), (group,), out, x)
    job.expect(out, lambda: iterate(x))
    job.count(150 * N, "float")


@habit
def groups_of_one(job: Job) -> None:
    run_iterations(job, group=1)


@habit
def kept_call(job: Job) -> None:
    run_iterations(job, group=64)


@habit
def own_row(job: Job) -> None:
    matrix, vector, out = job.uniform((2048, WIDTH)), job.uniform(WIDTH), job.output(2048)
    job.launch((2048,), (64,), out, matrix, vector, WIDTH)
    job.expect(out, lambda: matrix.astype(np.float64) @ vector)
    job.count(2 * matrix.size, "float")


@habit
def own_stretch(job: Job) -> None:
    x, out = job.uniform(4 * N), job.output(4 * N)
    job.launch((16,), (1,), out, x, x.size // 16)
    job.expect(out, lambda: np.sqrt(x) + 1)
    job.count(2 * x.size, "float", rough=True)


@habit
def single_task(job: Job) -> None:
    x, out = job.integers(N, 1 << 32, np.uint32), job.output(N, np.uint32)
    job.launch((1,), (1,), out, x, N)
    job.expect(out, lambda: x * x ^ x >> 7)
    job.count(3 * N, "integer")


@habit
def long_vectors(job: Job) -> None:
    def right(x: Array) -> Array:
        for _ in range(16):
            x = (x << 7 | x >> 25) + np.minimum(x, 1 << 30)
        return x

    x, out = job.integers(4 * N, 1 << 32, np.uint32), job.output(4 * N, np.uint32)
    job.launch((x.size // 16,), (64,), out, x)
    job.expect(out, lambda: right(x))
    job.count(80 * x.size, "integer")


@habit
def sum_in_memory(job: Job) -> None:
    count = 30_000
    x, sums = job.uniform(count), job.output((count, 4))
    job.clear(sums)
    job.launch((30_720,), (128,), sums, x, count)
    job.expect(sums, lambda: x[:256].sum() * np.stack([x, np.ones(count), 0 * x, 0 * x], axis=1))
    job.count(3 * 256 * count, "float")


@habit
def inverse_roots(job: Job) -> None:
    x, out = job.uniform(N // 4, dtype=np.float64), job.output(N // 4, np.float64)
    job.launch((x.size,), (64,), out, x)
    job.expect(out, lambda: sum((x + j) ** -0.5 for j in range(1, 33)), tolerance=1e-14)
    job.count(32 * 12 * x.size, "double", rough=True)


@habit
def uncommon_math(job: Job) -> None:
    x, out = job.uniform(N), job.output(N)
    job.launch((N,), (64,), out, x)
    job.expect(out, lambda: np.arcsin(x) + np.arctan2(x, 0.5) + np.tanh(x) + np.cbrt(x) + np.log1p(x))
    job.count(150 * N, "float", rough=True)


@habit
def large_switch(job: Job) -> None:
    def right(x: Array) -> Array:
        for _ in range(8):
            case = x >> 27
            x = x * (2 * case + 3) + case * case
        return x

    x, out = job.integers(N // 4, 1 << 32, np.uint32), job.output(N // 4, np.uint32)
    job.launch((x.size,), (64,), out, x)
    job.expect(out, lambda: right(x))
    job.count(24 * x.size, "integer", rough=True)


@habit
def float_bins(job: Job) -> None:
    which, weights, bins = job.integers(N, 10_000), job.uniform(N), job.output(10_000)
    job.clear(bins)
    job.launch((N,), (64,), bins, which, weights)
    job.expect(bins, lambda: np.bincount(which, weights, bins.size))
    job.count(N, "float", rough=True)

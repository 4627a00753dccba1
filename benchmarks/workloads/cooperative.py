"""Kernels with barriers, local memory and atomics."""

import numpy as np

from benchmarks.driver.job import Job, workload


@workload
def tree_sum(job: Job) -> None:
    n = 1 << 23
    x, out = job.uniform(n), job.output(n // 256)
    job.launch((n,), (256,), out, x, job.local(1024))
    job.expect(out, lambda: x.reshape(-1, 256).sum(1))
    job.count(n, "float")


@workload
def group_scan(job: Job) -> None:
    n = 1 << 22
    x, out = job.integers(n, 100), job.output(n, np.int32)
    job.launch((n,), (256,), out, x, job.local(1024))
    job.expect(out, lambda: x.reshape(-1, 256).cumsum(1).ravel())
    job.count(n * 8, "integer")


@workload
def group_sort(job: Job) -> None:
    n = 1 << 20
    x, out = job.integers(n, 1 << 32, np.uint32), job.output(n, np.uint32)
    job.launch((n,), (256,), out, x)
    job.expect(out, lambda: np.sort(x.reshape(-1, 256)).ravel())
    job.count(n * 36, "integer", rough=True)  # a minimum or maximum in each stage; not the exchanges


@workload
def histogram(job: Job) -> None:
    n = 1 << 23
    data, total = job.integers(n, 256, np.uint8), job.output(256, np.uint32)
    job.clear(total)
    job.launch((256 * 64,), (256,), total, data, n)
    job.expect(total, lambda: np.bincount(data, minlength=256))
    job.count(n, "integer", rough=True)  # scattered increments do not run in lanes


@workload
def count_above(job: Job) -> None:
    n = 1 << 21
    x, count = job.uniform(n), job.output(1, np.int32)
    job.clear(count)
    job.launch((n,), None, count, x, 0.75)
    job.expect(count, lambda: np.array([(x > 0.75).sum()]))
    job.count(n * 2, "integer")

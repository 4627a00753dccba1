"""The tips of docs/fast-kernels.md. Each runs the kernel NAME_before or NAME_after, and both give the same result."""

import numpy as np

from benchmarks.driver.job import Array, Job, tip

N = 1 << 20


def iterate(x: Array, steps: Array | int = 50) -> Array:
    for step in range(np.max(steps)):
        x = np.where(step < steps, 0.3 * x * x + 0.1, x)
    return x


def run_iterations(job: Job, work_items: int = N) -> None:
    x, out = job.uniform(N), job.output(N)
    job.launch((work_items,), (64,), out, x)
    job.expect(out, lambda: iterate(x))


@tip
def fields(job: Job, after: bool) -> None:
    particles, out = job.uniform((4 * N, 8)), job.output(4 * N)
    mass, charge = particles[:, 6].copy(), particles[:, 7].copy()
    job.launch((4 * N,), (64,), out, *((mass, charge) if after else (particles,)))
    job.expect(out, lambda: mass * charge)


@tip
def like_work(job: Job, after: bool) -> None:
    x, out = job.uniform(N), job.output(N)
    steps = np.where(job.uniform(N) < 0.1, 200, 5).astype(np.int32)
    if after:
        steps.sort()
    job.launch((N,), (64,), out, x, steps)
    job.expect(out, lambda: iterate(x, steps))


@tip
def shared_sum(job: Job, _after: bool) -> None:
    x, total = job.uniform(N), job.output(1)
    job.clear(total)
    job.launch((N,), (256,), total, x)
    job.expect(total, lambda: x.sum(dtype=np.float64), tolerance=1e-3)


@tip
def literals(job: Job, _after: bool) -> None:
    run_iterations(job)


@tip
def native_math(job: Job, _after: bool) -> None:
    x, out = job.uniform(N, 0.01), job.output(N)
    job.launch((N,), (64,), out, x)
    job.expect(out, lambda: x**2.2 * np.sin(x), tolerance=1e-3)


@tip
def own_vectors(job: Job, after: bool) -> None:
    run_iterations(job, work_items=N // 4 if after else N)

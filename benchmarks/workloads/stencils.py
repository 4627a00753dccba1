"""Neighbourhood operations on grids."""

import numpy as np
from numpy.typing import ArrayLike

from benchmarks.driver.job import Job, workload


@workload
def convolve(job: Job) -> None:
    w, h, r = 1920, 1088, 2
    image, taps, out = job.uniform((h, w)), job.uniform((5, 5)), job.output((h, w))
    job.launch((w, h), (16, 16), out, image, taps, r, w, h)

    def right() -> ArrayLike:
        padded = np.pad(image, r, mode="edge")
        return sum(padded[j : j + h, i : i + w] * taps[j, i] for j in range(5) for i in range(5))

    job.expect(out, right)
    job.count(2 * w * h * taps.size, "float")


@workload
def heat3d_fp64(job: Job) -> None:
    n = 160
    u, out = job.uniform((n, n, n), dtype=np.float64), job.output((n, n, n), np.float64)
    job.launch((n, n, n), None, out, u, n)

    def right() -> ArrayLike:
        inner, result = (slice(1, -1),) * 3, u.copy()
        around = sum(np.roll(u, step, axis) for step in (-1, 1) for axis in range(3))
        result[inner] = (0.4 * u + 0.1 * around)[inner]
        return result

    job.expect(out, right, tolerance=1e-12)
    job.count(8 * (n - 2) ** 3, "double")


@workload
def shallow_water(job: Job) -> None:
    n, dt = 1000, 0.01
    q, out = job.uniform((n, n, 4), 1, 2), job.output((n, n, 4))
    job.launch((n, n), None, out, q, n, dt)

    def right() -> ArrayLike:
        h, hu, hv = q[..., 0], q[..., 1], q[..., 2]
        state = np.stack([h, hu, hv, 0 * h], -1)
        fx = np.stack([hu, hu * hu / h + 4.9 * h * h, hu * hv / h, 0 * h], -1)
        fy = np.stack([hv, hu * hv / h, hv * hv / h + 4.9 * h * h, 0 * h], -1)
        mean = sum(np.roll(state, step, axis) for step in (-1, 1) for axis in (0, 1)) / 4
        flow = np.roll(fx, -1, 1) - np.roll(fx, 1, 1) + np.roll(fy, -1, 0) - np.roll(fy, 1, 0)
        return mean - 0.5 * dt * flow

    job.expect(out, right)
    job.count(n * n * 58, "float", rough=True)  # eight of them are divisions

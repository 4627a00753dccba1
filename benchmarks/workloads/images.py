"""Sampled images."""

import numpy as np
from numpy.typing import ArrayLike

from benchmarks.driver.job import Job, workload


@workload
def upscale_image(job: Job) -> None:
    n = 512
    pixels, out = job.integers((n, n, 4), 256, np.uint8), job.output((2 * n, 2 * n, 4), np.uint8)
    job.launch((2 * n, 2 * n), None, job.image(out), job.image(pixels))

    def right() -> ArrayLike:
        at = (np.arange(2 * n) + 0.5) / 2 - 0.5
        low, part = np.floor(at).astype(int), at - np.floor(at)
        a, b = low.clip(0, n - 1), (low + 1).clip(0, n - 1)
        rows = pixels[a] * (1 - part[:, None, None]) + pixels[b] * part[:, None, None]
        return rows[:, a] * (1 - part[:, None]) + rows[:, b] * part[:, None]

    job.expect(out, right, absolute=1)
    job.count(out.size * 9, "float", rough=True)  # three blends a channel; not the gathers or conversions

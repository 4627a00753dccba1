"""Kernels bound by arithmetic and by the built-in functions."""

import math

import numpy as np
from numpy.typing import ArrayLike

from benchmarks.driver.cost import DOUBLE_FUNCTION, FLOAT_FUNCTION
from benchmarks.driver.job import Array, Job, workload


def normal_cdf(x: Array) -> Array:
    return np.fromiter(map(math.erfc, (x / -math.sqrt(2)).tolist()), np.float64) / 2


@workload
def black_scholes(job: Job) -> None:
    n, rate, sigma = 2_000_000, 0.02, 0.3
    spot, strike, years = job.uniform(n, 5, 30), job.uniform(n, 1, 100), job.uniform(n, 0.25, 10)
    call = job.output(n)
    job.launch((n,), None, call, spot, strike, years, rate, sigma)

    def right() -> ArrayLike:
        spread = sigma * np.sqrt(years)
        d1 = (np.log(spot / strike) + (rate + sigma**2 / 2) * years) / spread
        return spot * normal_cdf(d1) - strike * np.exp(-rate * years) * normal_cdf(d1 - spread)

    job.expect(call, right, absolute=2e-4)
    job.count(n * (4 * FLOAT_FUNCTION + 50), "float", rough=True)


@workload
def nbody(job: Job) -> None:
    n = 4096
    body, accel = job.uniform((n, 4)), job.output((n, 4))
    job.launch((n,), (128,), accel, body, n)

    def right() -> ArrayLike:
        result = np.zeros((n, 4))
        for i in range(n):
            d = np.subtract(body[:, :3], body[i, :3], dtype=np.float64)
            result[i, :3] = (body[:, 3] * ((d * d).sum(1) + 0.01) ** -1.5) @ d
        return result

    job.expect(accel, right, absolute=0.05)
    job.count(n * n * 19, "float")


@workload
def tone_map(job: Job) -> None:
    n = 1280 * 720
    hdr, out = job.uniform((n, 4), 0.001, 4), job.output((n, 4), np.uint8)
    job.launch((n,), None, out, hdr, 1.5, 1 / 2.2)

    def right() -> ArrayLike:
        c = hdr * 1.5
        luma = c[:, :3] @ [0.2126, 0.7152, 0.0722]
        return (255 * (c / (1 + luma[:, None])) ** (1 / 2.2)).clip(0, 255)

    job.expect(out, right, absolute=0.51)
    job.count(n * (4 * 2 * FLOAT_FUNCTION + 18), "float", rough=True)


@workload
def waves_fp64(job: Job) -> None:
    n = 1_000_000
    x, y = job.uniform(n, 0, 100, np.float64), job.output(n, np.float64)
    job.launch((n,), None, y, x)
    job.expect(y, lambda: np.sin(x) * np.exp(-0.01 * x) + np.log(1 + x) * np.cos(3 * x), tolerance=1e-14)
    job.count(n * (4 * DOUBLE_FUNCTION + 6), "double", rough=True)


@workload
def hash_rounds(job: Job) -> None:
    n, rounds = 1 << 19, 64
    out = job.output(n, np.uint32)
    job.launch((n,), (64,), out, rounds)

    def right() -> ArrayLike:
        ids = np.arange(n, dtype=np.uint32)
        s = [ids.copy(), ids * np.uint32(0x9E3779B9), np.full_like(ids, 0x243F6A88), np.full_like(ids, 0xB7E15162)]
        for r in range(rounds):
            for k in range(4):
                s[k] += s[(k + 1) % 4] + np.uint32(r)
                mixed, by = s[(k + 3) % 4] ^ s[k], 7 + 3 * k
                s[(k + 3) % 4] = mixed << np.uint32(by) | mixed >> np.uint32(32 - by)
        return s[0] ^ s[1] ^ s[2] ^ s[3]

    job.expect(out, right)
    job.count(n * rounds * 4 * 6, "integer")  # a rotation counts as three, as it is before AVX-512

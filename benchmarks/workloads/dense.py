"""Dense linear algebra: one product written three ways, and a matrix-vector product."""

import numpy as np

from benchmarks.driver.job import Job, Sizes, workload

MATRIX_SIZE = 768


def matmul(job: Job, global_size: Sizes, local_size: Sizes | None) -> None:
    n = MATRIX_SIZE
    a, b, c = job.uniform((n, n)), job.uniform((n, n)), job.output((n, n))
    job.launch(global_size, local_size, c, a, b, n)
    job.expect(c, lambda: a @ b)
    job.count(2 * n**3, "float")


@workload
def matmul_naive(job: Job) -> None:
    matmul(job, (MATRIX_SIZE, MATRIX_SIZE), None)


@workload
def matmul_tiled(job: Job) -> None:
    matmul(job, (MATRIX_SIZE, MATRIX_SIZE), (32, 32))


@workload
def matmul_tiled_rows(job: Job) -> None:
    matmul(job, (MATRIX_SIZE, MATRIX_SIZE // 8), (32, 4))


@workload
def matvec_fp64(job: Job) -> None:
    n = 3008
    a, x = job.uniform((n, n), dtype=np.float64), job.uniform(n, dtype=np.float64)
    y = job.output(n, np.float64)
    job.launch((n,), (64,), y, a, x, n)
    job.expect(y, lambda: a @ x, tolerance=1e-12)
    job.count(2 * n * n, "double")

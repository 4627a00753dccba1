"""The workloads. A function in workloads/X.py describes the kernel of the same name in kernels/X.cl."""

from benchmarks.workloads import arithmetic, cooperative, dense, divergent, habits, images, stencils, streaming, tips

__all__ = ["arithmetic", "cooperative", "dense", "divergent", "habits", "images", "stencils", "streaming", "tips"]

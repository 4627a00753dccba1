"""The least work that a workload needs, however it is compiled."""

from dataclasses import dataclass
from typing import Literal

Arithmetic = Literal["float", "double", "integer"]

# Rough: about the operations in a vector library's exp, log, sin or cos. pow counts as two such calls.
FLOAT_FUNCTION = 20
DOUBLE_FUNCTION = 40


@dataclass(frozen=True)
class Cost:
    """Each input is read once and each output written once; local memory and re-reads are taken to be free.

    Operations are those on data, not on indices. A multiply-add counts as two; a division or a square root counts as
    one, though it takes longer. `rough` marks a count that is an estimate, or that leaves out much of the real work
    (gathers, atomics, conversions): no code could reach the limit that follows from it.
    """

    operations: int
    arithmetic: Arithmetic
    rough: bool
    bytes_read: int
    bytes_written: int

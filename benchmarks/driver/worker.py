"""A process that holds one platform open, and answers each line with one of JSON: prepare NAME, time or check."""

import gc
import json
import os
import resource
import signal
import sys
import time
from dataclasses import asdict

import pyopencl as cl

import benchmarks.workloads  # noqa: F401 (registers them)
from benchmarks.driver.job import Job

MEMORY_CAP = 6 << 30
SECONDS_PER_REQUEST = 120
WARM_UP_SECONDS = 1.0  # for a tiered compiler to settle
TURN_SECONDS = 0.15


def best_time(job: Job, seconds: float) -> float:
    """Runs the job at least twice, and until `seconds` have passed."""
    end = time.perf_counter() + seconds
    best = min(job.run(), job.run())
    while time.perf_counter() < end:
        best = min(best, job.run())
    return best


def main() -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
    answers = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)  # whatever a platform prints stays out of the answers
    # Intel's runtime no longer answers for a context that only a queue refers to.
    context = cl.Context(cl.get_platforms()[0].get_devices(cl.device_type.CPU)[:1])
    queue = cl.CommandQueue(context)
    job: Job | None = None
    for line in sys.stdin:
        signal.alarm(SECONDS_PER_REQUEST)  # ends a platform that hangs
        answer: object
        match line.split():
            case ["prepare", name]:
                job = None
                gc.collect()  # the last job's buffers
                job = Job(queue, name)
                job.run()
                best_time(job, WARM_UP_SECONDS)
                answer = asdict(job.cost())
            case ["time"] if job:
                answer = best_time(job, TURN_SECONDS)
            case ["check"] if job:
                answer = job.is_right()
            case _:
                sys.exit(f"unexpected request: {line}")
        signal.alarm(0)
        print(json.dumps(answer), file=answers)


if __name__ == "__main__":
    main()

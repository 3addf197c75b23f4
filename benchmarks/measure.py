"""What a piece of work costs, and the table that sets it beside its peer."""

import os
import subprocess
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from statistics import median
from typing import NamedTuple

import psutil

MOST_RUNS = 5
PATIENCE = 3.0  # seconds, after which a piece of work is not run again
HEADER = (
    "| Work | SDx | Peer | Its cost | Time ratio | Memory ratio | Target |\n|---|---|---|---|---|---|---|"
)


class Cost(NamedTuple):
    seconds: float
    megabytes: float | None = None

    def __str__(self) -> str:
        memory = "" if self.megabytes is None else f", {self.megabytes:,.{int(self.megabytes < 10)}f} MB"
        return f"{self.seconds:.{3 if self.seconds < 0.1 else 2 if self.seconds < 10 else 1}f} s{memory}"


class Row(NamedTuple):
    """The limits are on SDx's cost divided by the peer's."""

    work: str
    ours: Cost
    peer: str
    theirs: Cost
    time_limit: float | None = None
    memory_limit: float | None = None

    def __str__(self) -> str:
        ratios = {"time": (self.ours.seconds / self.theirs.seconds, self.time_limit)}
        if self.ours.megabytes and self.theirs.megabytes:
            ratios["memory"] = (self.ours.megabytes / self.theirs.megabytes, self.memory_limit)
        shown = [f"{ratios[name][0]:.2f}" if name in ratios else "" for name in ("time", "memory")]
        verdicts = [
            f"{name} {limit:.2g}: {'met' if ratio <= limit else '**missed**'}"
            for name, (ratio, limit) in ratios.items()
            if limit
        ]
        cells = (self.work, self.ours, self.peer, self.theirs, *shown, "; ".join(verdicts))
        return f"| {' | '.join(map(str, cells))} |"


def typical(costs: list[Cost]) -> Cost:
    """The median time and the highest peak."""
    peaks = [cost.megabytes for cost in costs if cost.megabytes is not None]
    return Cost(median(cost.seconds for cost in costs), max(peaks, default=None))


def repeated(run: Callable[[], Cost]) -> Cost:
    costs = [run()]
    while len(costs) < MOST_RUNS and sum(cost.seconds for cost in costs) < PATIENCE:
        costs.append(run())
    return typical(costs)


def resident(process: psutil.Process) -> float:
    """Megabytes; 0 once it has ended."""
    with suppress(psutil.NoSuchProcess):
        return process.memory_info().rss / 1e6
    return 0


def run_once(*command: object) -> Cost:
    """A whole process, from start to exit. Its resident memory, with its workers', is sampled every 5 ms."""
    with tempfile.TemporaryFile() as errors:
        start, peak = time.perf_counter(), 0.0
        process = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=errors)
        workers, samples = [], count()
        while process.poll() is None:
            if not next(samples) % 50:  # listing them means reading every process on the machine
                with suppress(psutil.NoSuchProcess):
                    workers = process.children()
            peak = max(peak, sum(map(resident, (process, *workers))))
            time.sleep(0.005)
        seconds = time.perf_counter() - start
        if process.returncode:
            errors.seek(0)
            raise RuntimeError(f"{command[:5]} failed:{os.linesep}{errors.read().decode(errors='replace')}")
    return Cost(seconds, peak)


def run(*command: object) -> Cost:
    return repeated(lambda: run_once(*command))


def seconds(work: Callable[[], object]) -> Cost:
    """A call in this process."""

    def once() -> Cost:
        start = time.perf_counter()
        work()
        return Cost(time.perf_counter() - start)

    return repeated(once)


def call(work: Callable[[], object]) -> Cost:
    """With the most that Python and NumPy hold for it at once, from a further run, as tracing is slow."""
    cost = seconds(work)
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return Cost(cost.seconds, peak / 1e6)

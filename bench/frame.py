# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""What a benchmark is made of.

Each module in bench/parts/ defines PARTS, a dictionary from a name to a function that takes a
Bench and yields Rows. `make bench ONLY=NAME` runs the parts whose names begin with NAME.
"""

import os
import statistics
import subprocess
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from tests.lib.process import run

T = TypeVar("T")

PERF_RECORD = ["perf", "record", "-q", "-B", "-N", "--no-bpf-event", "-g"]


class Unfair(Exception):
    """The two sides did not do the same work, so their figures must not be compared."""


@dataclass
class Row:
    """One measure, in which less is better."""

    measure: str
    gator: float
    peer: float | None = None  # `perf record -z`, or perf's own way to do the job
    plain: float | None = None  # `perf record` without compression
    target: float | None = None  # the highest allowed gator / peer; with no peer, gator itself

    @property
    def ratio(self) -> float | None:
        return self.gator / self.peer if self.peer else None

    @property
    def missed(self) -> bool:
        return self.target is not None and (self.ratio or self.gator) > self.target


@dataclass
class Bench:
    scratch: Path  # an empty folder for this part
    rounds: int

    def alternate(self, sides: Mapping[str, Callable[[], T]]) -> dict[str, list[T]]:
        """Runs the sides in turn, round after round, so that drift falls on all alike."""
        results: dict[str, list[T]] = {name: [] for name in sides}
        for _ in range(self.rounds):
            for name, side in sides.items():
                results[name].append(side())
        return results


Part = Callable[[Bench], Iterable[Row]]


def median(results: Iterable[T], figure: Callable[[T], float]) -> float:
    return statistics.median(map(figure, results))


def check_same(what: str, figures: Mapping[str, float], tolerance: float = 0.1) -> None:
    """Raises Unfair unless the sides' figures, such as sample counts, agree and are not zero."""
    low, high = min(figures.values()), max(figures.values())
    if low <= 0 or high > low * (1 + tolerance):
        raise Unfair(f"the sides differ in {what}: {dict(figures)}")


@dataclass
class Usage:
    wall_s: float
    cpu_s: float
    peak_bytes: int


def measure(command: Sequence[object], output: Path = Path(os.devnull)) -> Usage:
    """Runs a command, which must succeed, with its standard output sent to a file."""
    # A child of this process would start with Python's own peak, so a small parent stands between.
    words = ["/usr/bin/time", "-f", "%U %S %M", *map(str, command)]
    with open(output, "wb") as file:
        start = time.perf_counter()
        done = subprocess.run(words, stdout=file, stderr=subprocess.PIPE, text=True, check=False)
        wall = time.perf_counter() - start
    assert done.returncode == 0, f"{' '.join(words)} failed:\n{done.stderr}"
    user, system, kilobytes = done.stderr.split()[-3:]
    return Usage(wall, float(user) + float(system), int(kilobytes) * 1024)


def perf_samples(data: Path) -> int:
    """Counts the sample records in a perf.data, which must have lost none."""
    counts: dict[str, int] = {}
    for line in run(["perf", "report", "--stats", "-f", "-i", data]).stdout.splitlines():
        words = line.split()
        if words[1:2] == ["events:"]:
            counts.setdefault(words[0], int(words[2]))
    if counts.get("LOST") or counts.get("LOST_SAMPLES"):
        raise Unfair(f"perf lost samples in {data}")
    return counts.get("SAMPLE", 0)

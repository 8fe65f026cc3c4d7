# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Unwinding by tables at 1 kHz, beside `perf record -z --call-graph dwarf`."""

import functools
import os
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from bench.frame import PERF_RECORD, Bench, Part, Row, check_same, median
from bench.native import Work, with_gator
from tests.lib.paths import GATOR, ROOT
from tests.lib.process import run
from tests.lib.programs import SOURCES

SECONDS = 5
RATE = 1000
TABLES = ["--unwind", "tables", "-k"]
PYTHON = ["/usr/bin/python3", SOURCES / "mixed.py"]
WORKLOADS: dict[str, Sequence[object]] = {
    "compiler": ["sh", "-c", 'while gcc -O2 -D_GNU_SOURCE -I"$0" -S "$0/protocol/apc.c" -o /dev/null;'
                 " do :; done", ROOT],
    "python": PYTHON,
}
# Both sides are held to the same test of a complete stack: it has one of these.
ROOTS = ("__libc_start_main", "_start", "_dl_start", "start_thread")


@dataclass
class Profile:
    samples: int
    complete: int
    rate: float
    extra_s: float  # from the recorder's start to the stacks, less the workload's own time
    size: int


def profile(work: Work, stacks: Callable[[], list[tuple[str, int]]]) -> Profile:
    start = time.perf_counter()
    counts = stacks()
    extra_s = time.perf_counter() - start - work.seconds
    samples = sum(count for _, count in counts)
    whole = sum(count for stack, count in counts if any(root in stack for root in ROOTS))
    return Profile(samples, whole, samples / work.cpu_s(), extra_s, 0)


def gator_profile(work: Work) -> Profile:
    capture = work.scratch / "unwind.apc"

    def stacks() -> list[tuple[str, int]]:
        run([GATOR, "record", "-o", capture, "--force", "-r", RATE, "-C", "none", *TABLES, "--",
             *work.words()])
        folded = run([GATOR, "export", capture, "--format", "folded", "--no-inline"]).stdout
        return [(line, int(line.rpartition(" ")[2])) for line in folded.splitlines()]

    result = profile(work, stacks)
    sent = with_gator(work, RATE, TABLES)
    result.size = sent.size * result.samples // sent.samples
    return result


def perf_profile(work: Work) -> Profile:
    data = work.scratch / "perf.data"

    def stacks() -> list[tuple[str, int]]:
        run([*PERF_RECORD, "-z", "--call-graph", "dwarf", "-e", "cpu-clock:u", "-F", RATE,
             "-o", data, "--", *work.words()])
        script = run(["perf", "script", "-i", data, "--no-inline", "-F", "comm,ip,sym"]).stdout
        return [(sample, 1) for sample in script.split("\n\n") if sample.strip()]

    result = profile(work, stacks)
    result.size = data.stat().st_size
    data.unlink()
    return result


def workload(name: str, bench: Bench) -> Iterator[Row]:
    work = Work(WORKLOADS[name], SECONDS, bench.scratch)
    # This puts every image that the command maps in the host's cache.
    run([GATOR, "record", "-o", bench.scratch / "warm.apc", "--keep-stacks", *TABLES, "--",
         *Work(WORKLOADS[name], 2, bench.scratch).words()])
    results = bench.alternate({"gator": lambda: gator_profile(work),
                               "perf": lambda: perf_profile(work)})
    check_same("samples for each second of the command's CPU time",
               {side: median(profiles, lambda p: p.rate) for side, profiles in results.items()})

    def row(measure: str, figure: Callable[[Profile], float], target: float) -> Row:
        return Row(measure, median(results["gator"], figure), median(results["perf"], figure),
                   target=target)

    yield row("samples for each complete stack",
              lambda p: p.samples / max(p.complete, 1), 1)
    yield row("bytes a sample", lambda p: p.size / p.samples, 0.5)
    yield row("seconds to folded stacks, beyond the workload's", lambda p: p.extra_s, 0.5)


def every_cpu(bench: Bench) -> Iterator[Row]:
    cpus = len(os.sched_getaffinity(0))
    command = ["sh", "-c", f'for _ in $(seq {cpus}); do "$@" & done; wait', "sh", *PYTHON]
    recordings = [with_gator(Work(command, SECONDS, bench.scratch), RATE, TABLES)
                  for _ in range(bench.rounds)]
    yield Row(f"samples kept with all {cpus} CPUs busy", sum(r.samples for r in recordings))
    yield Row("samples lost", sum(r.lost for r in recordings), target=0)


PARTS: dict[str, Part] = {
    **{f"unwind/{name}": functools.partial(workload, name) for name in WORKLOADS},
    "unwind/every-cpu": every_cpu,
}

# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""What recording a command through the perf source costs on this machine."""

import functools
import os
from collections.abc import Callable, Iterator, Sequence

from bench.frame import Bench, Part, Row, check_same, median
from bench.native import Recording, Work, with_gator, with_perf
from tests.lib.process import run
from tests.lib.programs import SOURCES, build

SECONDS = 5
RATE = 10_000
ENDLESS = 1_000_000  # millions of instructions
MEGABYTE = 1e6


def again(script: str, *arguments: object) -> list[object]:
    return ["sh", "-c", f"while {script}; do :; done", "sh", *arguments]


WORKLOADS: dict[str, Callable[[], Sequence[object]]] = {
    "deep": lambda: [build("deep"), ENDLESS],
    "node": lambda: ["node", SOURCES / "mixed.js"],
    "interpreter": lambda: [build("interpreter"), ENDLESS, 1_000_000],
    "python": lambda: ["/usr/bin/python3", SOURCES / "mixed.py"],
    "tar": lambda: again("tar cf /dev/zero /usr/include"),
    "find": lambda: again("find /usr/include /usr/share -size +1M >/dev/null"),
    "switches": lambda: again('"$1"', build("switches")),
}


def compare(bench: Bench, command: Sequence[object], rate: int,
            plain: bool = False) -> dict[str, list[Recording]]:
    work = Work(command, SECONDS, bench.scratch)
    sides = {"gator": lambda: with_gator(work, rate), "zstd": lambda: with_perf(work, rate, "-z")}
    if plain:
        sides["plain"] = lambda: with_perf(work, rate)
    run(Work(command, 1, bench.scratch).words())  # so that its files are in memory
    return bench.alternate(sides)


def row(measure: str, results: dict[str, list[Recording]], figure: Callable[[Recording], float],
        target: float | None = None) -> Row:
    figures = {side: median(recordings, figure) for side, recordings in results.items()}
    return Row(measure, figures["gator"], figures["zstd"], figures.get("plain"), target)


def bytes_a_sample(recording: Recording) -> float:
    return recording.size / recording.samples


def steady_ns_a_sample(recording: Recording) -> float:
    return recording.steady_cpu_s * 1e9 / recording.samples


def workload(name: str, bench: Bench) -> Iterator[Row]:
    command = WORKLOADS[name]()
    # gator records every context switch and `perf record -g` none, so that one has no targets.
    alike = name != "switches"

    fast = compare(bench, command, RATE, plain=True)
    slow = compare(bench, command, RATE // 10)
    for results in (fast, slow) if alike else ():
        check_same("samples for each second of the command's CPU time",
                   {side: median(recordings, lambda r: r.rate)
                    for side, recordings in results.items()})
    yield row("samples compared", fast, lambda r: r.samples)
    yield row("context switches recorded with them", fast, lambda r: r.switches)
    yield row("bytes a sample", fast, bytes_a_sample, 0.4 if alike else None)
    yield row("bytes a sample at 1 kHz", slow, bytes_a_sample)
    yield row(f"agent CPU, ms a second, over a capture of {SECONDS} s", fast,
              lambda r: r.cpu_s * 1e3 / SECONDS, 0.5 if alike else None)
    yield row("agent CPU, ns a sample, without start and stop", fast, steady_ns_a_sample,
              0.5 if alike else None)
    yield row("agent resident MB, with rings", fast, lambda r: r.resident / MEGABYTE, 0.33)
    yield Row("samples lost", sum(r.lost for r in fast["gator"]), target=0)


def every_cpu(bench: Bench) -> Iterator[Row]:
    cpus = len(os.sched_getaffinity(0))
    command = ["sh", "-c", f'for _ in $(seq {cpus}); do "$@" & done; wait', "sh",
               *WORKLOADS["interpreter"]()]
    recordings = [with_gator(Work(command, SECONDS, bench.scratch), RATE)
                  for _ in range(bench.rounds)]
    yield Row(f"samples kept with all {cpus} CPUs busy", sum(r.samples for r in recordings))
    yield Row("samples lost", sum(r.lost for r in recordings), target=0)


def endless(bench: Bench) -> Iterator[Row]:
    command = again('"$1" 20 1000000', build("interpreter"))
    short, long = (with_gator(Work(command, seconds, bench.scratch), RATE).resident
                   for seconds in (SECONDS, 10 * SECONDS))
    yield Row(f"agent resident MB after {SECONDS} s of new stacks and processes", short / MEGABYTE)
    yield Row("growth over ten times as long, percent", 100 * (long / short - 1), target=5)


def crowd(bench: Bench) -> Iterator[Row]:
    costs = []
    for count in (1, 5000):
        work = Work([build("crowd"), ENDLESS, count, count], SECONDS, bench.scratch)
        recordings = [with_gator(work, RATE) for _ in range(bench.rounds)]
        costs.append(Row(f"agent CPU, ns a sample; threads and mappings: {count:,}",
                         median(recordings, steady_ns_a_sample)))
        yield costs[-1]
    yield Row("the second over the first", costs[1].gator / costs[0].gator, target=1.25)


PARTS: dict[str, Part] = {
    **{f"native/{name}": functools.partial(workload, name) for name in WORKLOADS},
    "native/every-cpu": every_cpu,
    "native/endless": endless,
    "native/crowd": crowd,
}

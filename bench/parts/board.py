# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""What recording through the module costs on the emulated Cortex-A53, in instructions."""

import functools
import statistics
from collections.abc import Callable, Iterator

from bench import emulated
from bench.emulated import TIMED, Cost
from bench.frame import Bench, Part, Row, check_same
from tests.lib.board import Board
from tests.lib.paths import BUILD
from tests.lib.tools import Gator

LENGTHS = (300, 1500)
# While its PMU counts, QEMU is many times slower at each entry to the kernel.
KERNEL_LENGTHS = (100, 400)
# The kernel's own work varies by millions of instructions, too much to share among 300 samples.
SYSCALL_LENGTHS_1KHZ = (100, 2100)
MILLION = 1e6
COUNTERS = {"two counters": True, "no counters": False}

# With the ratio that each must reach. gator records every context switch and `perf record -g`
# none, so the last compares unlike things; board/switch compares like with like.
WORKLOADS = {"deep": 0.5, "interpreter": 0.5, "syscalls": 0.5, "switches": None}


def check_samples(costs: dict[str, Cost], rate: int) -> None:
    """A slower recorder lengthens the run, so each must have taken as many samples as were due."""
    due = {name: cost.samples - cost.added * rate / 1e9 for name, cost in costs.items()}
    check_same("samples, after allowing for the time that each added", due, 0.03)


def sampling(workload: str, rate: int, bench: Bench) -> Iterator[Row]:
    """Plain perf, the local capture and TCP are measured at the high rate only, to save time."""
    target, in_full = WORKLOADS[workload], rate == 10000
    recorders = {}
    with emulated.receiver() as port:
        for label, counters in COUNTERS.items():
            recorders[f"gator, {label}"] = emulated.stream(rate, counters)
            recorders[f"zstd, {label}"] = emulated.perf(rate, counters, "-z")
            if in_full:
                recorders[f"plain, {label}"] = emulated.perf(rate, counters)
        if in_full:
            recorders.update(local=emulated.local(rate, True), tcp=emulated.stream(rate, True, port))
        lengths = KERNEL_LENGTHS if workload in ("syscalls", "switches") else LENGTHS
        if workload == "syscalls" and not in_full:
            lengths = SYSCALL_LENGTHS_1KHZ
        costs = emulated.compare(bench, workload + " {}", lengths, recorders)
    check_samples(costs, rate)

    def row(measure: str, figure: Callable[[Cost], float], label: str = "two counters",
            ours: str | None = None, goal: float | None = None) -> Row:
        plain = figure(costs[f"plain, {label}"]) if in_full else None
        return Row(f"{measure}, {label}", figure(costs[ours or f"gator, {label}"]),
                   figure(costs[f"zstd, {label}"]), plain, goal)

    for label in COUNTERS:
        yield row("instructions a sample", lambda cost: cost.per_sample, label, goal=target)
    yield row("bytes a sample", lambda cost: cost.bytes_per_sample, "no counters")
    yield row("samples compared", lambda cost: cost.samples)
    if not in_full:
        return
    yield row("gatord -o: instructions a sample", lambda cost: cost.per_sample, ours="local",
              goal=target)
    yield Row("instructions a sample that TCP adds",
              costs["tcp"].per_sample - costs["gator, two counters"].per_sample)
    if workload == "deep":
        yield row("million instructions to start and stop", lambda cost: cost.fixed / MILLION,
                  goal=0.1)
        yield Row("the same for gatord -o, with its symbols and images",
                  costs["local"].fixed / MILLION)


def context_switch(bench: Bench) -> Iterator[Row]:
    bounces = (5_000, 25_000)
    switches = 2 * (bounces[1] - bounces[0])
    # At 100 Hz, samples come to about one instruction a switch.
    costs = emulated.compare(bench, "switches 1 {}", bounces, {
        "counters": emulated.stream(100, True), "gator": emulated.stream(100, False),
        "zstd": emulated.perf(100, False, "--switch-events", "-z"),
        "plain": emulated.perf(100, False, "--switch-events")})
    each = {name: cost.added / switches for name, cost in costs.items()}
    yield Row("instructions a context switch", each["gator"], each["zstd"], each["plain"], 0.5)
    yield Row("the same, reading two counters too (perf reads none)", each["counters"],
              each["zstd"], each["plain"], 0.5)


def crowd(bench: Bench) -> Iterator[Row]:
    for count in (1, 5000):
        costs = emulated.compare(bench, f"crowd {{}} {count} {count}", LENGTHS, {
            "gator": emulated.stream(10000, True),
            # With its usual ring, perf loses samples while it waits its turn behind the crowd.
            "zstd": emulated.perf(10000, True, "-z", "-m", "16M")})
        check_samples(costs, 10000)
        yield Row(f"instructions a sample, threads and mappings: {count:,}",
                  costs["gator"].per_sample, costs["zstd"].per_sample, target=0.5)


def idle_module(bench: Bench) -> Iterator[Row]:
    work = f"{TIMED} /tmp/switches 300"
    # Random layouts change the cost of a fork, and loading leaves work behind for a moment.
    lines = ["echo 0 >/proc/sys/kernel/randomize_va_space", "/tmp/switches 300"]
    lines += ["sleep 1", work, f"{TIMED} insmod /gator.ko", "sleep 1", work,
              "rmmod gator"] * bench.rounds
    times, _ = emulated.run_timed(bench, lines, "switches")
    without, load, loaded = (statistics.median(times[start::3]) for start in range(3))
    yield Row("percent that an idle module adds to forks and switches",
              100 * (loaded / without - 1), target=0.1)
    yield Row("million instructions to load the module", load / MILLION)


def first_fetch(bench: Bench) -> Iterator[Row]:
    """gatord's CPU time is read as each capture starts, so a difference spans a whole session."""
    script = ("for pid in $(pidof gatord); do cut -d' ' -f14,15 /proc/$pid/stat; done | "
              "xargs >>/mnt/ticks; /mnt/syscalls 30")
    with Board("arm64", bench.scratch).serve(["syscalls"], icount=True) as boot:
        for index in range(3):
            Gator()("record", boot.address, "-o", bench.scratch / f"{index}.apc", "--",
                    "sh", "-c", script)
    ticks = [sum(map(int, line.split())) for line in boot.text("ticks").splitlines()]
    first, cached = ticks[1] - ticks[0], ticks[2] - ticks[1]
    yield Row("million instructions for the first fetch of symbols", 10 * (first - cached))


def size(_: Bench) -> Iterator[Row]:
    yield Row("megabytes of the static arm64 gatord",
              (BUILD / "arm64/gatord").stat().st_size / MILLION, target=1.5)


PARTS: dict[str, Part] = {
    **{f"board/{rate // 1000}kHz/{workload}": functools.partial(sampling, workload, rate)
       for rate in (10000, 1000) for workload in WORKLOADS},
    "board/switch": context_switch,
    "board/crowd": crowd,
    "board/idle": idle_module,
    "board/fetch": first_fetch,
    "board/size": size,
}

# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Reports and exports of a large capture, beside perf's on its own recording of the same run."""

import contextlib
import functools
import subprocess
from collections.abc import Iterator
from pathlib import Path

from bench.frame import PERF_RECORD, Bench, Row, Unfair, check_same, measure, median
from tests.lib.paths import GATOR
from tests.lib.process import run
from tests.lib.programs import SOURCES
from tests.lib.tools import Gator

WORKLOAD = ["node", "--perf-basic-prof", str(SOURCES / "mixed.js")]
EXPORTS = ("pprof", "trace-json", "csv")


def record(folder: Path, samples: int, rate: int) -> int:
    """Both tools sample one Node.js process at once, for as long as it takes."""
    with contextlib.ExitStack() as stack:
        def start(*command: object) -> "subprocess.Popen[bytes]":
            process = stack.enter_context(subprocess.Popen(
                list(map(str, command)), cwd=folder, stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL))
            stack.callback(process.terminate)
            return process

        # The kernel ends the workload when it has had the CPU time for that many samples, and
        # for what it does before the recorders have started.
        work = start("prlimit", f"--cpu={samples // rate + 2}", *WORKLOAD)
        recorders = [start(*PERF_RECORD, "-z", "-e", "cpu-clock", "-F", rate, "-p", work.pid,
                           "-o", "perf.data"),
                     start(GATOR, "record", "-C", "none", "-r", rate, "-i", work.pid, "-o", "x.apc",
                           "--unwind", "fp")]
        work.wait()
        for recorder in recorders:
            recorder.wait()
    return work.pid


def kept_by_perf(data: Path) -> int:
    """perf loses a few samples as it attaches, which does not matter for reading the rest."""
    stats = run(["perf", "report", "--stats", "-f", "-i", data]).stdout
    return int(stats.partition(" SAMPLE events:")[2].split()[0])


def compare(samples: int, rate: int, bench: Bench) -> Iterator[Row]:
    capture, data = bench.scratch / "x.apc", bench.scratch / "perf.data"
    jit_map = Path(f"/tmp/perf-{record(bench.scratch, samples, rate)}.map")
    perf = ["perf", "report", "-f", "-i", data, "--stdio"]
    commands: dict[str, list[object]] = {
        "table": [GATOR, "report", capture, "--by", "function", "-n", "0"],
        "perf table": [*perf, "--no-children", "-g", "none"],
        "folded": [GATOR, "export", capture, "--format", "folded"],
        "perf folded": [*perf, "-g", "folded"],
        "info": [GATOR, "info", capture],
        "HTML": [GATOR, "report", capture, "--html", bench.scratch / "x.html"],
        **{name: [GATOR, "export", capture, "--format", name] for name in EXPORTS}}
    try:
        taken = Gator().info(capture)["samples"]
        check_same("samples", {"gator": taken, "perf": kept_by_perf(data)})
        if taken < 0.9 * samples:
            raise Unfair(f"only {taken} of {samples} samples were taken")
        runs = bench.alternate({name: functools.partial(measure, command)
                                for name, command in commands.items()})
    finally:
        jit_map.unlink(missing_ok=True)

    seconds = {name: median(each, lambda usage: usage.cpu_s) for name, each in runs.items()}
    megabytes = {name: median(each, lambda usage: usage.peak_bytes / 1e6)
                 for name, each in runs.items()}
    yield Row(f"Function table of {taken:,} samples, CPU s", seconds["table"], seconds["perf table"],
              target=0.5)
    yield Row("Function table, MB", megabytes["table"], megabytes["perf table"], target=0.5)
    yield Row("Folded stacks, CPU s", seconds["folded"], seconds["perf folded"], target=0.25)
    yield Row("Folded stacks, MB", megabytes["folded"], megabytes["perf folded"])
    for name in ("info", *EXPORTS, "HTML"):
        yield Row(f"{name}, CPU s", seconds[name])
        yield Row(f"{name}, MB", megabytes[name])


PARTS = {"reading-small": functools.partial(compare, 300_000, 10_000),
         "reading-large": functools.partial(compare, 3_000_000, 30_000)}

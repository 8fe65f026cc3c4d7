# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Counts what a recorder adds to a workload on the arm64 board, where one instruction takes 1 ns.

Each recorder runs the workload at two lengths. Its excess over an unrecorded run is a line in the
number of samples: the slope is the cost of a sample, and the intercept the fixed cost.
"""

import contextlib
import queue
import shlex
import socketserver
import statistics
import threading
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from bench.frame import PERF_RECORD, Bench, Unfair, perf_samples
from tests.lib.board import Board
from tests.lib.paths import BUILD
from tests.lib.process import run
from tests.lib.tools import Gator

TOOLS = [BUILD / "arm64/bench/timed", BUILD / "arm64/bench/stream_host"]
TIMED = "/tmp/timed /tmp/times"
OUTPUT = "/tmp/out.apc"  # one name for all, with the ending that gatord wants


@dataclass
class Recorder:
    command: Callable[[str], str]  # from a workload to a line that times it and writes OUTPUT
    samples: Callable[[Path], int]


@dataclass
class Run:
    instructions: int
    samples: int
    size: int


@dataclass
class Cost:
    added: float  # instructions that the longer run adds beyond the shorter one's
    samples: float  # likewise
    per_sample: float
    fixed: float
    bytes_per_sample: float


def stream_samples(stream: Path) -> int:
    with open(stream, "rb") as file:
        samples, _, gaps = map(int, run([BUILD / "bench/count_stream"], stdin=file).stdout.split())
    if gaps:
        raise Unfair("gator lost records")
    return samples


def capture_samples(capture: Path) -> int:
    info = Gator().info(capture)
    if info["loss"]["buffer_full"] or info["loss"]["events"]:
        raise Unfair("gator lost records")
    return int(info["samples"])


def perf(rate: int, counters: bool, *flags: str) -> Recorder:
    event = "{cpu-clock,cycles,instructions}:S" if counters else "cpu-clock"
    words = shlex.join([*PERF_RECORD, *flags, "-a", "-F", str(rate), "-e", event, "-o", OUTPUT])
    return Recorder(lambda work: f"{TIMED} {words} {work}", perf_samples)


def counter_list(counters: bool) -> str:
    return "cycles,instructions" if counters else "none"


def stream(rate: int, counters: bool, port: int = 0) -> Recorder:
    """The compact stream, written to a file, or else over TCP to a port of receiver()."""
    def command(work: str) -> str:
        arguments = " ".join(f"argument={word}" for word in work.split())
        line = (f"{TIMED} /tmp/stream_host source=module rate={rate} system-wide=yes "
                f"stop-on-exit=yes counters={counter_list(counters)} {arguments}")
        if not port:
            return f"{line} >{OUTPUT}"
        connect = f"nc 10.0.2.2 {port} -e sh -c 'echo {uuid.uuid4()}"
        return f"{connect}; {line}'; {connect}; cat >{OUTPUT}'"
    return Recorder(command, stream_samples)


def local(rate: int, counters: bool) -> Recorder:
    flags = f"--source module -r {rate} -C {counter_list(counters)} -S yes -o {OUTPUT}"
    return Recorder(lambda work: f"{TIMED} gatord {flags} -A {work}", capture_samples)


class Keeper(socketserver.StreamRequestHandler):
    """Takes a line with a key and then a stream, and gives the stream back for the same key."""

    server: "Receiver"

    def handle(self) -> None:
        key = self.rfile.readline()
        if key in self.server.streams:
            self.wfile.write(self.server.streams[key].get())
        else:
            self.server.streams[key] = queue.Queue()
            self.server.streams[key].put(self.rfile.read())


class Receiver(socketserver.ThreadingTCPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Keeper)
        self.streams: dict[bytes, queue.Queue[bytes]] = {}


@contextlib.contextmanager
def receiver() -> Iterator[int]:
    with Receiver() as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server.socket.getsockname()[1]
        server.shutdown()


def run_timed(bench: Bench, lines: Sequence[str], program: str,
              with_perf: bool = False) -> tuple[list[int], Path]:
    """Runs lines from memory, and returns the times that they took and the shared folder."""
    script = ["cp /mnt/* /tmp", "cd /tmp", "sleep 3", *lines, "cp /tmp/times /mnt"]
    boot = Board("arm64", bench.scratch).run("\n".join(script), [*TOOLS, program], icount=True,
                                            perf=with_perf, timeout=7200)
    return [int(time) for time in boot.text("times").split()], boot.folder


def fit(rounds: Sequence[Sequence[Run]]) -> Cost:
    added = statistics.median(long.instructions - short.instructions for short, long in rounds)
    samples = statistics.median(long.samples - short.samples for short, long in rounds)
    per_sample = added / max(samples, 1)
    fixed = statistics.median(run.instructions - per_sample * run.samples for run, _ in rounds)
    size = statistics.median(run.size / max(run.samples, 1) for _, run in rounds)
    return Cost(added, samples, per_sample, fixed, size)


def run_round(bench: Bench, works: Sequence[str],
              recorders: Mapping[str, Recorder]) -> dict[str, list[Run]]:
    """Boots once, and runs each of the works alone and then under each recorder in turn."""
    lines = ["insmod /gator.ko"]
    # A recorder's first run after boot costs more, and is left out.
    for recorder in (perf(1000, True, "-z"), stream(1000, True)):
        lines += [recorder.command("/bin/true"), f"rm -r {OUTPUT} /tmp/times"]
    for index, work in enumerate(works):
        lines.append(f"{TIMED} /tmp/{work}")
        for name, recorder in recorders.items():
            lines += [recorder.command(f"/tmp/{work}"), f"mv {OUTPUT} '/mnt/{name}-{index}.apc'"]

    all_times, folder = run_timed(bench, lines, works[0].split()[0], with_perf=True)
    times = iter(all_times)
    runs: dict[str, list[Run]] = {name: [] for name in recorders}
    for index in range(len(works)):
        alone = next(times)
        for name, recorder in recorders.items():
            path = folder / f"{name}-{index}.apc"
            runs[name].append(Run(next(times) - alone, recorder.samples(path), path.stat().st_size))
    return runs


def compare(bench: Bench, workload: str, lengths: tuple[int, int],
            recorders: Mapping[str, Recorder]) -> dict[str, Cost]:
    """workload is a test program and its arguments, with {} for its length."""
    works = [workload.format(length) for length in lengths]
    # The counts do not depend on how busy this machine is, so the rounds run side by side.
    with ThreadPoolExecutor() as pool:
        rounds = list(pool.map(lambda _: run_round(bench, works, recorders), range(bench.rounds)))
    return {name: fit([runs[name] for runs in rounds]) for name in recorders}

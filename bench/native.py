# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Records a command on this machine with gatord or perf, and measures the recorder from outside."""

import contextlib
import os
import re
import socket
import struct
import subprocess
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from bench.frame import PERF_RECORD, Unfair, perf_samples
from tests.lib.paths import BUILD
from tests.lib.tools import Gator, Gatord

END_MARKER = b"\x03\0\0\0\0"
POLL_S = 0.05
PERF_TRIES = 4


@dataclass
class Recording:
    samples: int
    switches: int  # which perf -g does not record
    rate: float  # samples for each second of the command's CPU time
    lost: int
    size: int  # bytes sent or written
    cpu_s: float  # from the recorder's start to the end of the data
    steady_cpu_s: float  # the same, had it always run as in the middle of the capture
    resident: int


@dataclass
class Work:
    """A command that would run for ever, and the time for which it may."""

    command: Sequence[object]
    seconds: int
    scratch: Path

    def words(self) -> list[str]:
        return [str(word) for word in (BUILD / "bench/limit", self.seconds, self.scratch / "cpu",
                                       *self.command)]

    def cpu_s(self) -> float:
        return float((self.scratch / "cpu").read_text())


class Watch:
    """Follows the CPU time and the memory of a process, until stop()."""

    def __init__(self, pid: int) -> None:
        self.folder = Path(f"/proc/{pid}")
        self.points: list[tuple[float, float]] = []
        self.peak = 0
        self.rings = 0
        self.stopping = threading.Event()
        self.thread = threading.Thread(target=self._follow, daemon=True)
        self.thread.start()

    def _follow(self) -> None:
        while not self.stopping.wait(POLL_S):
            try:
                self._look()
            except (FileNotFoundError, ProcessLookupError):
                pass  # one of its threads has just ended

    def _look(self) -> None:
        nanoseconds = sum(int(path.read_text().split()[0])
                          for path in self.folder.glob("task/*/schedstat"))
        self.points.append((time.monotonic(), nanoseconds / 1e9))
        for kilobytes in re.findall(r"VmHWM:\s*(\d+)", (self.folder / "status").read_text()):
            self.peak = max(self.peak, 1024 * int(kilobytes))
        # Newer kernels leave the rings out of the resident size.
        rings = re.findall(r"\[perf_event\]\nSize:\s*(\d+).*?\nRss:\s*(\d+)",
                           (self.folder / "smaps").read_text(), re.DOTALL)
        self.rings = max(self.rings, sum(1024 * (int(size) - int(rss)) for size, rss in rings))

    def stop(self) -> None:
        self.stopping.set()
        self.thread.join()
        self._look()

    def recording(self, work: Work, size: int, samples: int, switches: int = 0,
                  lost: int = 0) -> Recording:
        end, cpu_s = self.points[-1]
        middle = [point for point in self.points if 0.1 < (end - point[0]) / work.seconds < 0.75]
        share = (middle[-1][1] - middle[0][1]) / (middle[-1][0] - middle[0][0])
        return Recording(samples, switches, samples / work.cpu_s(), lost, size, cpu_s,
                         share * work.seconds, self.peak + self.rings)


def with_perf(work: Work, rate: int, *flags: str) -> Recording:
    """Now and then perf falls behind and loses samples. Such a run is made again."""
    for _ in range(PERF_TRIES - 1):
        with contextlib.suppress(Unfair):
            return with_perf_once(work, rate, *flags)
    return with_perf_once(work, rate, *flags)


def with_perf_once(work: Work, rate: int, *flags: str) -> Recording:
    data = work.scratch / "perf.data"
    data.unlink(missing_ok=True)
    words = [*PERF_RECORD, *flags, "-e", "cpu-clock", "-F", str(rate), "-o", str(data), "--"]
    with subprocess.Popen(words + work.words()) as perf:
        watch = Watch(perf.pid)
        os.waitid(os.P_PID, perf.pid, os.WEXITED | os.WNOWAIT)
        watch.stop()
    assert perf.returncode == 0, f"perf or {work.command[0]} failed"
    return watch.recording(work, data.stat().st_size, perf_samples(data))


def copy(source: socket.socket, sink: socket.socket) -> None:
    while data := source.recv(65536):
        sink.sendall(data)
    sink.shutdown(socket.SHUT_WR)


def relay(host: socket.socket, agent: socket.socket, watch: Watch) -> int:
    """Passes a session on. Returns the bytes sent up to the end marker. The watch stops there."""
    commands = threading.Thread(target=copy, args=(host, agent), daemon=True)
    commands.start()
    size = 0
    with agent.makefile("rb") as responses:
        message = responses.readline()
        while message != END_MARKER:
            size += len(message)
            host.sendall(message)
            header = responses.read(len(END_MARKER))
            assert header, "gatord sent no end marker"
            message = header + responses.read(struct.unpack("<xI", header)[0])
        watch.stop()
        while message:
            host.sendall(message)
            message = responses.read1()
    host.shutdown(socket.SHUT_WR)
    commands.join()
    return size + len(END_MARKER)


def with_gator(work: Work, rate: int, flags: Sequence[str] = ("--unwind", "fp")) -> Recording:
    capture = work.scratch / "native.apc"
    gatord = Gatord("--source", "perf", "--allow-command")
    with gatord, socket.create_server(("127.0.0.1", 0)) as listener:
        watch = Watch(gatord.pid)
        with Gator().start("record", f"127.0.0.1:{listener.getsockname()[1]}", "-o", capture,
                           "--force", "--no-symbols", "-r", rate, "-C", "none", *flags, "--",
                           *work.words()) as gator:
            listener.settimeout(60)
            with (listener.accept()[0] as host,
                  socket.create_connection(("127.0.0.1", gatord.port)) as agent):
                size = relay(host, agent, watch)
            assert gator.wait() == 0, gator.output
    info = Gator().info(capture)
    return watch.recording(work, size, info["samples"], info["switches"],
                           info["loss"]["buffer_full"])

# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""What the tests of `gator record` share."""

import contextlib
import socket
import threading
from collections import Counter
from pathlib import Path

from tests.lib.observe import is_alive
from tests.lib.process import wait_until

# Millions of instructions for `split` that no test waits out.
ENDLESS = 4000000
AWKWARD_WORDS = ["two words", "", "'", '"', "$HOME", "`id`", "*", "a\\b", "-o", "--", "new\nline",
                 "é;&|<>", "\x01"]


def totals(gator, capture) -> Counter[str]:
    """Counts, for each name, the samples that have it in their stack."""
    counts: Counter[str] = Counter()
    for stack, count in gator.folded(capture).items():
        counts.update(dict.fromkeys(stack, count))
    return counts


def wait_for_samples(gator, capture: Path) -> None:
    """Returns once a growing capture has samples, and knows an image's build ID."""
    wait_until(lambda: (capture / "images.txt").exists() and gator.info(capture)["samples"] > 50,
               "samples")


def descendants(pid: int) -> dict[int, str]:
    """The processes below pid, with their names."""
    parents = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            head, _, tail = stat.read_text(errors="replace").rpartition(") ")
            parents[int(stat.parent.name)] = int(tail.split()[1]), head.partition("(")[2]
    found, wanted = {}, [pid]
    while wanted:
        parent = wanted.pop()
        children = {child: name for child, (above, name) in parents.items() if above == parent}
        found.update(children)
        wanted += children
    return found


def wait_until_gone(pids) -> None:
    assert pids
    wait_until(lambda: not any(map(is_alive, pids)), f"the end of {pids}")


class Relay:
    """Passes one loopback connection on to a port, counts what comes back, and can fail."""

    def __init__(self, port: int) -> None:
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        self.address = f"127.0.0.1:{self.port}"
        self.received = 0
        self.silent = False
        self.deaf = False  # only what the host sends is dropped
        self.ends: list[socket.socket] = []
        threading.Thread(target=self._serve, args=(port,), daemon=True).start()

    def _serve(self, port: int) -> None:
        self.ends = [self.listener.accept()[0], socket.create_connection(("127.0.0.1", port))]
        threading.Thread(target=self._copy, args=self.ends, daemon=True).start()
        self._copy(*reversed(self.ends))

    def _copy(self, source: socket.socket, sink: socket.socket) -> None:
        with contextlib.suppress(OSError):
            while data := source.recv(65536):
                self.received += len(data) * (source is self.ends[1])
                if not self.silent and not (self.deaf and source is self.ends[0]):
                    sink.sendall(data)
            if not self.silent:
                sink.shutdown(socket.SHUT_WR)

    def cut(self) -> None:
        for end in self.ends:
            with contextlib.suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def __enter__(self) -> "Relay":
        return self

    def __exit__(self, *_: object) -> None:
        self.cut()
        for end in [self.listener, *self.ends]:
            end.close()

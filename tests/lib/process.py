# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Running programs, and waiting for conditions instead of for time."""

import os
import signal
import socket
import subprocess
import threading
import time
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

T = TypeVar("T")

# Seconds. Reached only when something is wrong, so it is generous.
LIMIT = 600


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def wait_until(condition: Callable[[], T], what: str = "a condition", limit: float = 120) -> T:
    """Polls until condition() is true, and returns its value."""
    deadline = time.monotonic() + limit
    while not (value := condition()):
        assert time.monotonic() < deadline, f"waited {limit} s for {what}"
        time.sleep(0.02)
    return value


def run(command: Sequence[object], status: int | None = 0,
        **options: Any) -> "subprocess.CompletedProcess[str]":
    """Runs a command with its output captured. It must exit with status, unless that is None."""
    words = [str(word) for word in command]
    options = {"timeout": LIMIT, "text": True, **options}
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    done = subprocess.run(words, capture_output=True, check=False, **options)
    assert status in (None, done.returncode), (
        f"{' '.join(words)} exited with {done.returncode}\n{done.stdout[-4000:]}\n{done.stderr}")
    return done


class Background:
    """A program in its own process group, with both of its outputs gathered in `output`."""

    def __init__(self, command: Sequence[object], **options: Any) -> None:
        options.setdefault("stdin", subprocess.DEVNULL)
        self.process = subprocess.Popen(
            [str(word) for word in command], stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
            text=True, errors="replace", start_new_session=True, **options)
        self.pid = self.process.pid
        self.output = ""
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self) -> None:
        assert self.process.stdout
        with self.process.stdout as lines:
            for line in lines:
                self.output += line

    def wait_for(self, text: str, count: int = 1) -> None:
        """Returns once the output holds text count times."""
        wait_until(lambda: self.output.count(text) >= count or not self._reader.is_alive(),
                   repr(text), LIMIT)
        assert self.output.count(text) >= count, f"ended without {text!r}:\n{self.output}"

    def wait(self, limit: float | None = LIMIT) -> int:
        status = self.process.wait(limit)
        self._reader.join(10)
        return status

    def stop(self) -> None:
        """Ends the whole group, politely at first."""
        if self.process.poll() is None:
            os.killpg(self.pid, signal.SIGTERM)
            try:
                self.process.wait(20)
            except subprocess.TimeoutExpired:
                os.killpg(self.pid, signal.SIGKILL)
        self.wait()

    def __enter__(self) -> "Background":
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

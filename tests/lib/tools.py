# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""gator and gatord on this machine."""

import json
import os
import shutil
import subprocess
from collections import Counter
from pathlib import Path
from typing import Any

from tests.lib.paths import GATOR, GATORD
from tests.lib.process import Background, free_port, run


class Gator:
    """Runs the host tool. The options are those of process.run()."""

    def __init__(self, path: Path = GATOR, **options: Any) -> None:
        self.path = path
        self.options = options

    def __call__(self, *arguments: object, **options: Any) -> "subprocess.CompletedProcess[str]":
        return run([self.path, *arguments], **{**self.options, **options})

    def start(self, *arguments: object, **options: Any) -> Background:
        return Background([self.path, *arguments], **{**self.options, **options})

    def info(self, capture: object) -> Any:
        return json.loads(self("info", capture, "--json").stdout)

    def folded(self, capture: object, *arguments: object) -> Counter[tuple[str, ...]]:
        """Counts samples by (process, root frame, ..., leaf frame)."""
        stacks: Counter[tuple[str, ...]] = Counter()
        for line in self("export", capture, "--format", "folded", *arguments).stdout.splitlines():
            stack, count = line.rsplit(" ", 1)
            stacks[tuple(stack.split(";"))] += int(count)
        return stacks


class Gatord(Background):
    """An agent that is ready on a free loopback port."""

    def __init__(self, *arguments: object, path: Path = GATORD, **options: Any) -> None:
        self.port = free_port()
        self.address = f"127.0.0.1:{self.port}"
        super().__init__([path, "-p", self.port, *arguments], **options)
        try:
            self.wait_for("Gator ready")
        except BaseException:
            self.stop()
            raise


class User:
    """A user who is not root, with a home that holds copies of both programs.

    The checkout may be closed to that user. When the tests do not run as root, it is their own.
    """

    def __init__(self, home: Path) -> None:
        self.home = home
        self.options: dict[str, Any] = {
            "cwd": home, "env": {"HOME": str(home), "PATH": "/usr/local/bin:/usr/bin:/bin"}}
        self.uid = os.getuid() or 65534
        if os.getuid() == 0:
            self.options.update(user=self.uid, group=self.uid, extra_groups=[])
            os.chown(home, self.uid, self.uid)
        self.gatord_path = self.give(GATORD)
        self.gator = Gator(self.give(GATOR), **self.options)

    def give(self, path: Path) -> Path:
        copy = Path(shutil.copy(path, self.home))
        os.chown(copy, self.uid, -1)
        return copy

    def run(self, *command: object, **options: Any) -> "subprocess.CompletedProcess[str]":
        return run(command, **{**self.options, **options})

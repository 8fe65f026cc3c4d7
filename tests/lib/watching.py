# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""`gator live`, `gator serve`, and a workload for them to watch."""

import re
import subprocess
import urllib.error
import urllib.request
from pathlib import Path
from typing import Any

from tests.lib import programs
from tests.lib.paths import GATOR
from tests.lib.process import LIMIT, Background


def fetch(address: str, **headers: str) -> tuple[int, bytes]:
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        with opener.open(urllib.request.Request(address, headers=headers), timeout=LIMIT) as reply:
            return reply.status, reply.read()
    except urllib.error.HTTPError as refusal:
        with refusal:
            return refusal.code, refusal.read()


class Stage(Background):
    """tests/programs/stage.c"""

    PAGES = 10000

    def __init__(self) -> None:
        super().__init__([programs.build("stage")], stdin=subprocess.PIPE)
        self.cues = 0
        self.cue("ready")

    def __enter__(self) -> "Stage":
        return self

    def cue(self, marker: str) -> None:
        assert self.process.stdin
        print(marker, file=self.process.stdin, flush=True)
        self.cues += 1
        self.wait_for("done", self.cues)


class Live(Background):
    def __init__(self, *arguments: object, **options: Any) -> None:
        super().__init__([GATOR, "live", *arguments], **options)
        self.wait_for("?token=")
        self.address: str = re.findall(r"http://\S+", self.output)[0]

    def __enter__(self) -> "Live":
        return self


class Serve(Background):
    def __init__(self, folder: Path, *arguments: object, **options: Any) -> None:
        self.token_file = folder / "token"
        super().__init__([GATOR, "serve", "--listen", 0, "--token-file", self.token_file,
                          *arguments], **options)
        self.wait_for("serving ")
        self.host: str = re.findall(r"http://([^/]+)", self.output)[0]
        self.token = self.token_file.read_text().strip()

    def __enter__(self) -> "Serve":
        return self

    def get(self, path: str) -> tuple[int, bytes]:
        return fetch(f"http://{self.host}{path}", Authorization=f"Bearer {self.token}")

    def values(self, name: str, **labels: str) -> list[float]:
        """Of the series of one metric that have these labels."""
        status, body = self.get("/metrics")
        assert status == 200, body
        return [float(line.rsplit(" ", 1)[1]) for line in body.decode().splitlines()
                if line.startswith(name + "{")
                and all(f'{label}="{value}"' in line for label, value in labels.items())]

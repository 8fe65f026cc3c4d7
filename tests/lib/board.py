# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Runs scripts on the emulated boards."""

import contextlib
import shutil
import socket
import tempfile
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from tests.lib import programs
from tests.lib.paths import ROOT
from tests.lib.process import LIMIT, Background, free_port


@dataclass
class Boot:
    """One boot. `folder` is /mnt on the board, and `sysroot` holds it under that name."""

    sysroot: Path
    folder: Path
    console: Background
    port: int = 0

    @property
    def address(self) -> str:
        return f"127.0.0.1:{self.port}"

    @property
    def output(self) -> str:
        return self.console.output

    def text(self, name: str) -> str:
        return (self.folder / name).read_text(errors="replace")

    def finish(self, status: int | None = 0) -> None:
        ended = self.console.wait(limit=None)  # the runner has its own
        assert status in (None, ended), f"the board exited with {ended}:\n{self.output[-12000:]}"


class Board:
    """Keyword options are those of tests/board/run: smp=1, icount=True, module=["rigged"]."""

    def __init__(self, name: str, scratch: Path) -> None:
        self.name = name
        self.kind = name.removesuffix("-debug")  # the ordinary board that it is like
        self.scratch = scratch

    def program(self, name: str, link: str | None = None, flags: Sequence[str] = ()) -> Path:
        return programs.build(name, self.name, link, flags)

    @contextlib.contextmanager
    def start(self, script: str, files: Sequence[Path | str] = (),
              **options: object) -> Iterator[Boot]:
        """Starts script under `set -e`. A file is a path, or the name of a test program."""
        sysroot = Path(tempfile.mkdtemp(dir=self.scratch, prefix=f"{self.name}-"))
        folder = sysroot / "mnt"
        folder.mkdir()
        for file in files:
            shutil.copy(self.program(file) if isinstance(file, str) else file, folder)
        (folder / "run.sh").write_text("set -e\n" + textwrap.dedent(script))

        command: list[object] = [ROOT / "tests/board/run", self.name, folder]
        options.setdefault("timeout", 10 * LIMIT if self.name.endswith("-debug") else LIMIT)
        for key, value in options.items():
            flag = "--" + key.replace("_", "-")
            for item in value if isinstance(value, list) else [value]:
                if item:
                    command += [flag] if item is True else [flag, item]
        with Background(command) as console:
            yield Boot(sysroot, folder, console)

    def run(self, script: str, files: Sequence[Path | str] = (), status: int | None = 0,
            **options: object) -> Boot:
        """Runs script to its end, which must be the given status and a sound kernel."""
        with self.start(script, files, **options) as boot:
            boot.finish(status)
        return boot

    @contextlib.contextmanager
    def serve(self, files: Sequence[Path | str] = (), before: str = "insmod /gator.ko",
              arguments: str = "--allow-command", after: str = "",
              **options: object) -> Iterator[Boot]:
        """Keeps gatord serving at boot.address for the length of a `with` block."""
        port = free_port()
        # The board waits on a connection to the host, since not every board shares a folder.
        with socket.create_server(("127.0.0.1", 0)) as leash:
            leash.settimeout(LIMIT)
            script = "\n".join([
                textwrap.dedent(before), f"gatord --allow 10.0.2.2 {arguments} &", "agent=$!",
                f"nc 10.0.2.2 {leash.getsockname()[1]} -e sh -c 'read -r _' || true",
                "kill $agent", "wait $agent || true", textwrap.dedent(after)])
            with self.start(script, files, port=port, **options) as boot:
                boot.port = port
                try:
                    boot.console.wait_for("Gator ready")
                    with leash.accept()[0] as held:
                        yield boot
                        held.sendall(b"\n")
                except BaseException:
                    print(boot.output[-12000:])
                    raise
                boot.finish()

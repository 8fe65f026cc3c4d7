# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Writes captures whose right answers are known, and reads reports back."""

import re
import struct
from collections.abc import Sequence
from pathlib import Path

from tests.lib.process import run

MS = 1_000_000
KERNEL, ANONYMOUS = 0, -1
CUT = (ANONYMOUS, 0)
SLEEP, PREEMPT, IO = range(3)
TAKEN, LOST, MISSED, LOST_EVENTS = 3, 5, 7, 9
ACCOUNTS = {TAKEN: "gator_samples_taken", LOST: "gator_lost_samples",
            MISSED: "gator_missed_samples", LOST_EVENTS: "gator_lost_events"}
KERNEL_BASE = -1 << 40

Entry = tuple[int, int]


def pack(*values: int | str | bytes) -> bytes:
    """Packed integers, and strings with their lengths."""
    out = bytearray()
    for value in values:
        if not isinstance(value, int):
            text = value.encode() if isinstance(value, str) else value
            out += pack(len(text)) + text
            continue
        while not -64 <= value < 64:
            out.append(value & 0x7F | 0x80)
            value >>= 7
        out.append(value & 0x7F)
    return bytes(out)


class MadeCapture:
    """Each message is a frame of its own. Keywords become gator.NAME attributes, unless None."""

    def __init__(self, **attributes: object) -> None:
        self.attributes = {f"gator.{name}": str(value) for name, value in
                           {"source": "module", "rate": 1000, **attributes}.items()
                           if value is not None}
        self.frames: list[bytes] = []
        self.files: dict[str, bytes] = {"format": b"gator capture 1\n", "complete": b""}
        self.cookies = 1
        self.functions: dict[str, int] = {}
        self.pids: dict[int, int] = {0: 0}
        for key, name in ACCOUNTS.items():
            self.counter(key, name)

    def add(self, *fields: int | str | bytes) -> None:
        self.frames.append(pack(*fields))

    def append(self, name: str, line: str) -> None:
        self.files[name] = self.files.get(name, b"") + line.encode() + b"\n"

    def counter(self, key: int, name: str, event: int | None = None) -> int:
        self.attributes[f"gator.key.{key}"] = name
        if event is not None:
            self.attributes[f"gator.event.{key}"] = hex(event)
        return key

    def cookie(self, name: str | bytes, image_id: str | None = None) -> int:
        self.cookies += 1
        self.add(3, 0, 1, self.cookies, name)
        if image_id:
            self.append("images.txt", f"{self.cookies} {image_id}")
        return self.cookies

    def kernel_stack(self, path: str) -> list[Entry]:
        """Makes up kernel functions for "root;...;leaf", which need no compiler."""
        if not self.functions:
            self.append("kernel.txt", f"[kernel] abcd {KERNEL_BASE % (1 << 64):x} 0")
        for name in path.split(";"):
            if name not in self.functions:
                self.functions[name] = 0x100 * (len(self.functions) + 1)
                self.append("symbols/abcd", f"{self.functions[name]:x} T {name}")
        return [(KERNEL, KERNEL_BASE + self.functions[name] + 8) for name in path.split(";")[::-1]]

    def thread(self, time: int, tid: int, name: str | bytes, pid: int | None = None) -> None:
        self.pids[tid] = pid or tid
        self.add(13, 1, time, -1, self.pids[tid], tid)
        self.add(3, 0, 2, time, tid, name)

    def exit(self, time: int, tid: int) -> None:
        self.add(7, 0, 2, time, tid)

    def switch(self, time: int, tid: int, reason: int = SLEEP, cpu: int = 0) -> None:
        self.add(7, cpu, 1, time, tid, reason)

    def values(self, time: int, values: dict[int, int], cpu: int = 0) -> None:
        self.add(5, cpu, 0, time, *(field for pair in values.items() for field in pair))

    def sample(self, time: int, tid: int, stack: str | Sequence[Entry], cpu: int = 0) -> None:
        entries = self.kernel_stack(stack) if isinstance(stack, str) else stack
        self.add(2, cpu, time, -1, self.pids.get(tid, tid), tid,
                 *(field for entry in entries for field in entry), 1)

    def annotate(self, time: int, tid: int, data: bytes) -> None:
        self.add(6, 0, tid, time, data)

    def summary(self, *more_clocks: int) -> bytes:
        return pack(1, 1, "1\n2\r\n3\r4\n\r5", 1_700_000_000 * 10**9, 5 * 10**9, 5 * 10**9,
                    *more_clocks, *(text for pair in self.attributes.items() for text in pair), "")

    def data(self, *more_clocks: int) -> bytes:
        return b"".join(struct.pack("<I", len(frame)) + frame
                        for frame in [self.summary(*more_clocks), *self.frames])

    def write(self, folder: Path, *more_clocks: int) -> Path:
        for name, content in {**self.files, "0000000000": self.data(*more_clocks)}.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        return folder


class Image:
    """An ELF file's symbols and segments, as binutils see them."""

    def __init__(self, path: Path) -> None:
        self.path = path
        text = run(["readelf", "-W", "-h", "-l", "-s", "-n", path]).stdout
        self.segments = [[int(field, 16) for field in match] for match in
                         re.findall(r"LOAD +(\S+) (\S+) \S+ (\S+)", text)]
        self.symbols = {name: (int(value, 16), int(size, 0)) for value, size, name in
                        re.findall(r"\d+: (\w+) +(\w+) \w+ +\w+ +\w+ +\d+ (\S+)", text)}
        self.thumb_bit = bool(re.search(r"Machine: +ARM$", text, re.M))
        self.build_id = next(iter(re.findall(r"Build ID: (\w+)", text)), None)

    def offset_of(self, address: int) -> int:
        return next(address - start + offset for offset, start, size in self.segments
                    if start <= address < start + size)

    def offset(self, name: str) -> int:
        """Of a symbol in the file, without the Thumb bit."""
        return self.offset_of(self.symbols[name][0] & ~int(self.thumb_bit))


def table(report: str, heading: str) -> list[dict[str, str]]:
    """The rows of a report's section, cut at its titles: by the right edge for numbers."""
    lines = next(part for part in report.split("\n\n") if part.startswith(heading)).splitlines()
    titles = list(re.finditer(r"\S+(?: \S+)*", lines[1]))
    return [{title[0]: cell[0] for title in titles for cell in re.finditer(r"\S+(?: \S+)*", line)
             if cell.start() == title.start() or cell.end() == title.end()} for line in lines[2:]]


def by(rows: list[dict[str, str]], title: str) -> dict[str, dict[str, str]]:
    return {row[title]: row for row in rows if title in row}

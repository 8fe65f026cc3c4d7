# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Compiles tests/programs/ for this machine or for a board."""

import fcntl
import hashlib
import platform
from collections.abc import Sequence
from pathlib import Path

from tests.lib.paths import BUILD, ROOT
from tests.lib.process import run

SOURCES = ROOT / "tests" / "programs"
TOOLCHAINS = {row[0]: row[4]
              for row in map(str.split, (ROOT / "tools/board/boards.txt").read_text().splitlines())
              if row[0] != "#"}
LINKING = {"static": ["-static"], "pie": ["-fPIE", "-pie"], "fixed": ["-fno-pie", "-no-pie"],
           "shared": ["-fPIC", "-shared"]}


def frame_pointer_flags(machine: str) -> list[str]:
    # GCC's Thumb frames form no chain, and its 32-bit Arm port has no option for leaves.
    special = "-marm" if machine.startswith("arm") else "-mno-omit-leaf-frame-pointer"
    return ["-fno-omit-frame-pointer", "-fno-optimize-sibling-calls", special]


def build(name: str, board: str | None = None, link: str | None = None,
          flags: Sequence[str] = ()) -> Path:
    """Returns tests/programs/NAME.c (or .cc) built with -O2 -g and frame pointers.

    link is a key of LINKING: by default static for a board, and pie for this machine. A shared
    library is named libNAME.so. flags come last, so they can undo the usual ones.
    """
    source = next(path for path in (SOURCES / f"{name}.c", SOURCES / f"{name}.cc") if path.exists())
    link = link or ("static" if board else "pie")
    prefix = f"{TOOLCHAINS[board]}-" if board else ""
    command = [prefix + ("gcc" if source.suffix == ".c" else "g++"), "-O2", "-g", "-pthread",
               "-D_GNU_SOURCE", f"-I{ROOT}", f"-I{ROOT}/include",
               *frame_pointer_flags(prefix or platform.machine()), *LINKING[link], str(source),
               *flags]
    folder = BUILD / "programs" / hashlib.sha256(repr(command).encode()).hexdigest()[:12]
    folder.mkdir(parents=True, exist_ok=True)
    program = folder / (f"lib{name}.so" if link == "shared" else name)
    inputs = [source, *SOURCES.glob("*.h"), *ROOT.glob("include/**/*.h"),
              *ROOT.glob("protocol/*.h")]
    with open(folder / "lock", "w", encoding="ascii") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not program.exists() or any(path.stat().st_mtime > program.stat().st_mtime
                                       for path in inputs):
            run([*command, "-o", program], cwd=ROOT)
    return program

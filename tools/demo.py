# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Records a program on the emulated Cortex-A53 board, through gator.ko and over TCP."""

import shlex
import shutil
import subprocess
import sys

from tests.lib.board import Board
from tests.lib.paths import BUILD, GATOR, ROOT

FOLDER = BUILD / "demo"
CAPTURE = FOLDER.relative_to(ROOT) / "demo.apc"
PAGE = CAPTURE.with_suffix(".html")


def gator(*arguments: object) -> None:
    words = [str(word) for word in (GATOR.relative_to(ROOT), *arguments)]
    print(f"\n$ {shlex.join(words)}", flush=True)
    status = subprocess.call(words, cwd=ROOT)
    if status:
        sys.exit(status)


def main() -> None:
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir(parents=True)
    print("Booting an emulated Cortex-A53 board, which loads gator.ko and starts gatord.", flush=True)
    with Board("arm64", FOLDER).serve(["split"], icount=True) as boot:
        print("The program spends 60, 30 and 10% of its instructions in three functions.")
        gator("record", boot.address, "-o", CAPTURE, "-r", 10000, "--", "/mnt/split", 1000)
    gator("report", CAPTURE)
    gator("report", CAPTURE, "--html", PAGE)
    print(f"\nFor the timeline and the flame graph, open {(ROOT / PAGE).as_uri()}")


main()

# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Draining and sending instruction trace, and decoding it beside Arm's lister."""

import shutil
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from bench.frame import Bench, Part, Row, measure, median
from tests.lib.paths import BUILD, GATOR, SHARED_DATA

SAMPLES = SHARED_DATA / "coresight"
BARRIER = b"\xff\xff\xff\x7f" * 4
COPIES = 32


def send_rate(trace: Path, stream: Path) -> float:
    with open(stream, "wb") as file:
        return float(subprocess.run([BUILD / "bench/trace_rate", trace], stdout=file,
                                    stderr=subprocess.PIPE, check=True).stderr)


def rows(bench: Bench, name: str) -> Iterator[Row]:
    trace = SAMPLES / name / "cstrace.bin"
    rates = [send_rate(trace, bench.scratch / "stream") for _ in range(bench.rounds)]
    yield Row(f"{name}: ms to drain and send 50 MB", 50e9 / median(rates, float), target=1000)

    snapshot = bench.scratch / name
    shutil.copytree(SAMPLES / name, snapshot, copy_function=shutil.copyfile)
    (snapshot / "cstrace.bin").write_bytes(BARRIER.join([trace.read_bytes()] * COPIES))
    lister = ["trc_pkt_lister", "-ss_dir", snapshot, "-decode_only", "-logfilename", "/dev/null"]
    times = bench.alternate({"gator": partial(measure, [GATOR, "trace", snapshot]),
                             "lister": partial(measure, lister)})
    ours, theirs = (1000 * median(side, lambda usage: usage.wall_s) for side in times.values())
    yield Row(f"{name}: ms to decode {COPIES} copies, beside trc_pkt_lister", ours, theirs, target=1)


def both(bench: Bench) -> Iterator[Row]:
    if not SAMPLES.is_dir():
        print(f"skipped: the sample traces in {SAMPLES} are absent", file=sys.stderr)
        return
    for name in ("juno", "tc2"):
        yield from rows(bench, name)


PARTS: dict[str, Part] = {"trace": both}

# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Runs the benchmarks and prints their rows."""

import argparse
import importlib
import os
import sys
import tempfile
from pathlib import Path

from bench.frame import Bench, Part, Row, Unfair

LAYOUT = "{:<58} {:>11} {:>11} {:>6} {:>11} {:>9} {}"
LONG = "long/"  # these parts take an hour, and run only when named


def find_parts() -> dict[str, Part]:
    parts: dict[str, Part] = {}
    for path in sorted((Path(__file__).parent / "parts").glob("*.py")):
        parts.update(importlib.import_module(f"bench.parts.{path.stem}").PARTS)
    return parts


def number(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def line(row: Row) -> str:
    ratio = "" if row.ratio is None else f"{row.ratio:.2f}"
    verdict = "" if row.target is None else "MISSED" if row.missed else "met"
    return LAYOUT.format("  " + row.measure, number(row.gator), number(row.peer), ratio,
                         number(row.plain), number(row.target), verdict).rstrip()


def run_part(part: Part, rounds: int) -> bool:
    """Returns whether the part could measure. A missed target is a result, and no failure."""
    with tempfile.TemporaryDirectory(prefix="gator-bench-") as scratch:
        os.environ["XDG_CACHE_HOME"] = f"{scratch}/.cache"
        try:
            for row in part(Bench(Path(scratch), rounds)):
                print(line(row), flush=True)
        except (Unfair, AssertionError) as error:
            print(f"  FAILED: {error}", flush=True)
            return False
    return True


def main() -> int:
    parts = find_parts()
    parser = argparse.ArgumentParser(prog="bench", epilog="parts: " + " ".join(parts))
    parser.add_argument("only", nargs="*", help="run the parts whose names begin so")
    parser.add_argument("--rounds", type=int, default=3, help="runs of each side (3)")
    options = parser.parse_args()
    for prefix in options.only:
        if not any(name.startswith(prefix) for name in parts):
            parser.error(f"no part begins with '{prefix}'; there are: {' '.join(parts)}")

    print(LAYOUT.format(f"Medians of {options.rounds}", "gator", "perf -z", "ratio", "plain perf",
                        "target", "").rstrip())
    sound = True
    for name, part in parts.items():
        if name.startswith(tuple(options.only)) if options.only else not name.startswith(LONG):
            print(name, flush=True)
            sound &= run_part(part, options.rounds)
    return 0 if sound else 1


sys.exit(main())

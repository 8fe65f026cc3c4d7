# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Each fuzzer survives its seeds, its past findings and a short run from a fixed random seed."""

import subprocess
from pathlib import Path

import pytest

FUZZ = Path(__file__).parents[1] / "fuzz"
NAMES = sorted(path.stem.removeprefix("fuzz_") for path in FUZZ.glob("fuzz_*.c"))
RUNS = 500


@pytest.mark.parametrize("name", NAMES)
def test_short_run(name, tmp_path):
    run = subprocess.run([FUZZ / "run", name, tmp_path, "-seed=1", f"-runs={RUNS}"],
                         capture_output=True, text=True, errors="replace", check=False)
    assert run.returncode == 0, run.stderr
    assert f"number_of_executed_units: {RUNS}" in run.stderr

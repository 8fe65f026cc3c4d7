# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""gatord under ThreadSanitizer. Its second thread syncs a local capture to the disk."""

import os
import resource

import pytest

from tests.lib.paths import BUILD
from tests.lib.process import run

# The sanitizer cannot find room for its shadow where addresses are as random as in newer kernels.
SANITIZED = ["setarch", "-R", BUILD / "tsan/gatord"]
OPTIONS = {**os.environ, "TSAN_OPTIONS": "halt_on_error=1 exitcode=66 verbosity=1"}


def record(capture, *arguments, status=0, **options):
    done = run([*SANITIZED, "-o", capture, *arguments], status, env=OPTIONS, **options)
    assert "Running under ThreadSanitizer" in done.stderr


@pytest.mark.parametrize("flags", [[], ["--ring", 1]], ids=["plain", "flight"])
def test_a_local_capture_has_no_race(gator, program, tmp_path, flags):
    record(tmp_path / "x.apc", *flags, "-t", 2, "-A", program("deep"), 10**9)
    assert gator.info(tmp_path / "x.apc")["complete"]


def test_nor_has_one_that_fails(gator, program, tmp_path):
    record(tmp_path / "x.apc", "-r", "high", "-A", program("deep"), 10**9, status=1,
           preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2 << 20, 2 << 20)))
    assert not gator.info(tmp_path / "x.apc")["complete"]

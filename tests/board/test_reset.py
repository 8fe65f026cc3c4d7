# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""A board that resets in the middle of a capture."""

import pytest

from tests.lib.host680 import Frames
from tests.lib.process import LIMIT, free_port, wait_until
from tests.lib.recording import ENDLESS, totals

pytestmark = pytest.mark.boards("arm64")

# The module is taken by the host's capture, so the local one goes through perf.
SCRIPT = f"""
    insmod /gator.ko
    cp split /tmp
    gatord --allow 10.0.2.2 --allow-command &
    gatord -o /mnt/local.apc --source perf -A /tmp/split {ENDLESS} >/dev/null 2>&1 &
    until [ -e reset ]; do sleep 0.1; done
    cut -d' ' -f1 /proc/uptime >reset
    echo b >/proc/sysrq-trigger
"""


def uptime_at_start(capture):
    data, frames = (capture / "0000000000").read_bytes(), Frames()
    frames.feed(data[4:4 + int.from_bytes(data[:4], "little")])
    return frames.uptime


def test_both_kinds_of_capture_lack_at_most_the_last_second(board, gator, tmp_path):
    port, remote = free_port(), tmp_path / "remote.apc"
    with board.start(SCRIPT, ["split"], port=port, icount=True) as boot:
        boot.console.wait_for("Gator ready")
        with gator.start("record", f"127.0.0.1:{port}", "-o", remote, "--", "/tmp/split",
                         ENDLESS) as recorder:
            captures = remote, boot.folder / "local.apc"
            for capture in captures:
                wait_until(lambda: capture.exists() and gator.info(capture)["duration_ns"] > 2e9,
                           "two seconds of it", LIMIT)
            (boot.folder / "reset").touch()
            assert recorder.wait() == 1, recorder.output
        boot.finish(1)
    for capture in captures:
        info = gator.info(capture)
        assert not info["complete"] and not info["damaged_frames"]
        last = (uptime_at_start(capture) + info["duration_ns"]) / 1e9
        assert abs(float(boot.text("reset")) - last) < 1
        assert totals(gator, capture)["split"]

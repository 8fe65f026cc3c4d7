# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The flight recorder."""

import signal

import pytest

from tests.lib import network
from tests.lib.host680 import Frames
from tests.lib.paths import GATORD
from tests.lib.process import Background, run

TAKEN, LOST, MISSED = 3, 5, 7


@pytest.fixture(autouse=True)
def own_annotation_socket():
    with network.inside(None):
        yield


def check(gator, capture):
    """Returns the capture's frames and its functions."""
    frames = Frames.from_file((capture / "0000000000").read_bytes())
    assert frames.total(TAKEN) == len(frames.samples) + frames.total(LOST) + frames.total(MISSED)
    assert gator.info(capture)["complete"]
    stacks = gator.folded(capture)
    assert any(b"long_ago" in image.read_bytes() for image in (capture / "images").iterdir())
    assert {stack[0] for stack in stacks} == {"incident"}
    return frames, {name for stack in stacks for name in stack}


@pytest.mark.parametrize("tool", ["gatord", "gator"])
def test_an_annotation_saves_the_time_around_it(gator, program, tmp_path, tool):
    capture = tmp_path / "x.apc"
    flags = ["-o", capture, "--ring", "0.7", "--trigger", "disk on fire", "--after", "0.9", "--"]
    run([*([GATORD] if tool == "gatord" else [gator.path, "record"]), *flags, program("incident")])
    frames, functions = check(gator, capture)
    assert {"before", "after"} <= functions and "long_ago" not in functions
    assert frames.last_time >= 1.5e9

    # The counter was defined before the window, on a connection that opened before it.
    (stream,) = frames.external.values()
    assert stream.startswith(b"ANNOTATE") and b"phase" in stream and b"all is well" not in stream
    assert "disk on fire" in gator("report", capture).stdout


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGUSR1])
def test_a_signal_saves_the_recent_past(gator, program, tmp_path, number):
    capture = tmp_path / "x.apc"
    with Background([GATORD, "-o", capture, "--ring", "0.7", "-A", program("incident")]) as agent:
        agent.wait_for("marked")
        assert (capture / "0000000000").stat().st_size == 0
        agent.process.send_signal(number)
        assert agent.wait() == 0
    _, functions = check(gator, capture)
    assert functions & {"before", "after"} and "long_ago" not in functions


def test_a_capture_shorter_than_the_ring_is_kept_whole(gator, program, tmp_path):
    capture = tmp_path / "x.apc"
    run([GATORD, "-o", capture, "--ring", "9999", "-A", program("split"), 200])
    assert Frames.from_file((capture / "0000000000").read_bytes()).last_time < 9000e9
    assert any("sixty" in stack for stack in gator.folded(capture))

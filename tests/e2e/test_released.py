# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""What a released gator stored still opens, whole. tests/released/N is in format N."""

from tests.lib.paths import ROOT

CAPTURE = ROOT / "tests/released/1/capture.apc"


def test_a_capture_in_format_1(gator):
    info = gator.info(CAPTURE)
    assert (info["samples"], info["switches"], info["damaged_frames"]) == (84, 74, 0)
    assert info["complete"] and info["duration_ns"] == 105240336
    assert info["totals"] == {"cycles": 94568973, "instructions": 94569279}
    stacks = gator("export", CAPTURE, "--format", "folded").stdout.splitlines()
    assert sum(int(stack.rsplit(" ", 1)[1]) for stack in stacks) == 84
    assert {"syscalls", "interpreter"} <= {stack.split(";")[0] for stack in stacks}

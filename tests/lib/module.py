# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Shared by the board tests that drive gator.ko."""

import textwrap

import pytest

from tests.lib.paths import ROOT

ARM64 = ("arm64", "arm64-6.12", "arm64-rt")
# The boards whose emulated PMU counts.
COUNTING = (*ARM64, "armhf")


def shell(board, script, files=(), **options):
    """Runs script with the functions of tests/board/gatorfs.sh."""
    return board.run(". ./gatorfs.sh\n" + textwrap.dedent(script),
                     [ROOT / "tests/board/gatorfs.sh", *files], **options)


def assert_accounted(info):
    """Kept plus lost equals taken, on each CPU."""
    taken = info["counter_details"]["gator_samples_taken"]["per_cpu"]
    assert [cpu["samples"] + cpu["lost"] for cpu in info["cpus"]] == taken


def assert_split(stacks, process, points=2):
    """The program spent 60, 30 and 10% of its samples in three functions, under their callers.

    Starting and ending a process, up to 8% of a short one, is the kernel's work and not its own.
    Interrupts and preemption, up to 4% on arm11, count for the function in which they fall.
    """
    own = {stack: count for stack, count in stacks.items() if stack[0] == process}
    total = sum(count for stack, count in own.items() if "main" in stack)
    assert total > max(500, 0.9 * sum(own.values())), stacks
    for name, share in (("sixty", 60), ("thirty", 30), ("ten", 10)):
        inside = {stack: count for stack, count in own.items() if name in stack}
        assert 100 * sum(inside.values()) / total == pytest.approx(share, abs=points), own
        for stack in inside:
            outer, caller = stack[:stack.index(name)][-2:]
            assert caller == f"call_{name}" and outer in ("work", "main", "run_rounds"), stack

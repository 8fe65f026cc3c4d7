# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""tests/board/run itself: a test that relies on it must be able to fail."""

import pytest


def test_status_output_and_folder_come_back(board):
    boot = board.run("""
        mkdir made
        cp known_loop made/copy
        ./known_loop 1
        printf 'no newline'
        exit 7
    """, ["known_loop"], status=7)
    assert boot.output.endswith("no newline")
    assert (boot.folder / "made/copy").read_bytes() == board.program("known_loop").read_bytes()


@pytest.mark.boards("arm64")
def test_kernel_warning_fails_the_run(board):
    boot = board.run("echo 'WARNING: from the test' >/dev/kmsg", status=1)
    assert "reported a fault" in boot.output


@pytest.mark.boards("arm64")
def test_crash_fails_the_run(board):
    boot = board.run("echo c >/proc/sysrq-trigger", status=1)
    assert "stopped before run.sh ended" in boot.output

# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Judging a profile of tests/programs/split.c."""

from collections import Counter

EXPECTED = {"sixty": 60, "thirty": 30, "ten": 10}


def split_shares(stacks: Counter[tuple[str, ...]]) -> dict[str, float]:
    """Each function's percentage of the samples in all three, which must be many."""
    counts = {name: sum(count for stack, count in stacks.items() if name in stack)
              for name in EXPECTED}
    total = sum(counts.values())
    assert total >= 200, f"only {total} samples in {stacks.most_common(8)}"
    return {name: 100 * count / total for name, count in counts.items()}


def busiest(stacks: Counter[tuple[str, ...]]) -> tuple[str, ...]:
    """The commonest stack, without the loop that is inlined into its last function."""
    return tuple(frame for frame in stacks.most_common(1)[0][0] if frame != "spin")

# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Judges the stacks of tests/programs/chain.c."""

import re
from collections import Counter
from pathlib import Path

from tests.lib.tools import Gator

CUT = "[cut stack]"
NO_FRAME_POINTERS = ["-fomit-frame-pointer"]
OWN = {"main", "first", "second", "compare", "fourth", "fifth", "await", "handler", "read_clock",
       "call_often", "brief", "briefer", "descend"}
CHAINS = {
    "sort": "main first second compare fourth fifth",
    "thread": "first second compare fourth fifth",
    "signal": "main first (await )?handler fourth fifth",
    "clock": "main first read_clock",
    "calls": "main first call_often brief( briefer)?",
}
# Every way that the program's own functions can follow each other, wherever the sample falls.
TRUE = re.compile("(main )?(first (second (compare (fourth (fifth )?)?)?|"
                  "(await )?(handler (fourth (fifth )?)?)?|read_clock |"
                  "call_often (brief (briefer )?)?|(descend )+(fourth (fifth )?)?)?)?")


def own_frames(stack: tuple[str, ...]) -> str:
    return " ".join(frame for frame in stack[1:] if frame in OWN)


def unwound(gator: Gator, capture: Path, *arguments: object) -> Counter[tuple[str, ...]]:
    """The capture's stacks, less a cut one for each copy that a starved gatord says it dropped."""
    stacks = gator.folded(capture, "--no-inline", *arguments)
    dropped = gator.info(capture)["counters"].get("gator_lost_stacks", 0)
    cut = [stack for stack in stacks.elements() if CUT in stack and own_frames(stack)]
    return stacks - Counter(cut[:dropped])


def check_whole(stacks: Counter[tuple[str, ...]], mode: str) -> None:
    """At least 99% of the samples in the program's functions are whole, and none is false."""
    own = Counter({stack: count for stack, count in stacks.items() if own_frames(stack)})
    whole = Counter({stack: count for stack, count in own.items() if CUT not in stack})
    root = CHAINS[mode].split()[0]
    assert sum(whole.values()) >= 0.99 * sum(own.values()), own - whole
    for stack in whole:
        frames = own_frames(stack)
        assert TRUE.fullmatch(frames + " ") and frames.startswith((root, "main")), stack
    assert sum(count for stack, count in whole.items()
               if re.fullmatch(CHAINS[mode], own_frames(stack))) >= 10, stacks
    if mode in ("sort", "thread"):
        assert all("qsort" in "".join(stack) for stack in whole if "compare" in stack), whole


def check_deep(stacks: Counter[tuple[str, ...]]) -> None:
    deep = [stack for stack in stacks if "fifth" in stack]
    assert deep
    for stack in deep:
        assert stack[1] == CUT or ("main" in stack and stack.count("descend") == 50), stack

# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Every sample has its true callers, also in prologues, epilogues and leaves with no frame."""

import pytest

pytestmark = pytest.mark.boards("arm64", "armhf")

TRUE_CALLS = {("main", "outer"), ("outer", "direct"), ("outer", "indirect"), ("outer", "descend"),
              ("direct", "leaf"), ("indirect", "other_leaf"), ("descend", "descend"),
              ("descend", "leaf")}
DEPTH = 3


@pytest.mark.parametrize("source", ["module", "perf"])
def test_short_functions(board, gator, source):
    frameless = [] if board.kind == "armhf" else ["-momit-leaf-frame-pointer"]
    boot = board.run(("insmod /gator.ko\n" if source == "module" else "") +
                     f"gatord --source {source} -r high -o x.apc -A ./short_calls 2",
                     [board.program("short_calls", flags=frameless)], icount=True)
    stacks = gator.folded(boot.folder / "x.apc", "--no-inline", "--process", "short_calls")
    ours = {name for call in TRUE_CALLS for name in call}
    seen = set()
    for stack in stacks:
        if stack[-1] not in ours - {"main"}:
            continue
        chain = [name for name in stack if name in ours]
        calls = set(zip(chain, chain[1:]))
        assert chain[0] == "main" and calls <= TRUE_CALLS, stack
        if chain[-2:] == ["descend", "leaf"]:
            assert chain.count("descend") == DEPTH, stack
        assert chain.count("descend") <= DEPTH, stack
        seen |= calls
    assert seen == TRUE_CALLS

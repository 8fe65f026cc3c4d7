# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Call stacks by tables on the boards, from both sources, with `gator record`'s default."""

import shutil

import pytest

from tests.lib.chains import (CHAINS, NO_FRAME_POINTERS, check_deep, check_whole, own_frames,
                              unwound)
from tests.lib.process import run
from tests.lib.programs import TOOLCHAINS, build

pytestmark = pytest.mark.boards("arm64", "armhf", "amd64")

# gatord sees its host on loopback, as through an ssh tunnel.
TUNNEL = """
    insmod /gator.ko
    nc -ll -p 8080 -e nc 127.0.0.1 8081 &
"""
THUMB = [*NO_FRAME_POINTERS, "-mthumb"]


@pytest.fixture(scope="module")
def record(board, tmp_path_factory):
    """The board has stripped programs; the sysroot has their debug files under other names."""
    scratch = tmp_path_factory.mktemp("unwind")
    (scratch / "mnt/.debug").mkdir(parents=True)
    builds = {"chain": (board.name, "pie", THUMB if board.kind == "armhf" else NO_FRAME_POINTERS)}
    if board.kind == "arm64":
        builds["signed"] = ("arm64", "static", [*NO_FRAME_POINTERS, "-mbranch-protection=pac-ret"])
        builds["framed"] = ("arm64", "pie", ["-momit-leaf-frame-pointer"])
        builds["compat"] = ("armhf", "static", THUMB)
    if board.kind == "armhf":
        builds["exidx"] = ("armhf", "static", [*THUMB, "-g0"])
        builds["bare"] = ("armhf", "pie", [*THUMB, "-g0"])
    for name, (target, link, flags) in builds.items():
        built = build("chain_cxx" if name == "exidx" else "chain", target, link, flags)
        run([f"{TOOLCHAINS[target]}-strip", built, "-o", scratch / name])
        shutil.copy(built, scratch / "mnt/.debug" / name)
    options = {"cpu": "max,pauth-impdef=on"} if board.kind == "arm64" else {}

    with board.serve([scratch / name for name in builds], before=TUNNEL, libc=True,
                     arguments="--allow-command -p 8081", **options) as boot:
        def record(gator, name, mode, source="module", launch=("-C", "none", "--")):
            capture = scratch / f"{name}-{mode}-{source}.apc"
            # On a busy host, the board misses most of its timer's periods.
            for milliseconds in (300, 1500, 7500):
                gator("record", boot.address, "-o", capture, "--force", "--sysroot", scratch,
                      "--source", source, "-k", *launch, f"/mnt/{name}", mode,
                      milliseconds)
                stacks = unwound(gator, capture, "--sysroot", scratch)
                if sum(count for stack, count in stacks.items() if own_frames(stack)) >= 100:
                    break
            return stacks
        yield record


@pytest.mark.parametrize("source", ["module", "perf"])
@pytest.mark.parametrize("mode", CHAINS)
def test_a_stripped_program_has_whole_stacks(gator, record, mode, source):
    check_whole(record(gator, "chain", mode, source), mode)


@pytest.mark.boards("arm64")
def test_copies_of_the_whole_system_carry_counters(gator, record):
    launch = ("-C", "cycles", "-S", "yes", "--unwind", "tables", "--")
    check_whole(record(gator, "chain", "sort", "perf", launch), "sort")


@pytest.mark.boards("arm64", "armhf")
def test_lazy_binding_unwinds(gator, record):
    launch = ("-C", "none", "-r", 4000, "--unwind", "tables", "--", "env", "LD_BIND_NOT=1")
    stacks = record(gator, "chain", "clock", launch=launch)
    check_whole(stacks, "clock")
    assert any("read_clock" in stack and stack[-1].startswith("[ld-") for stack in stacks)


def test_a_stack_of_100_kb_is_whole_or_cut(gator, record):
    check_deep(record(gator, "chain", "deep"))


@pytest.mark.boards("armhf")
@pytest.mark.parametrize("name", ["exidx", "bare"])
@pytest.mark.parametrize("mode", ["sort", "calls"])
def test_thumb_code_needs_no_debug_frame(gator, record, name, mode):
    check_whole(record(gator, name, mode, "perf"), mode)


@pytest.mark.boards("arm64")
@pytest.mark.parametrize("source", ["module", "perf"])
@pytest.mark.parametrize("name", ["signed", "compat"])
def test_signed_addresses_and_32_bit_programs_unwind(gator, record, name, source):
    check_whole(record(gator, name, "sort", source), "sort")


@pytest.mark.boards("arm64")
@pytest.mark.parametrize("mode", ["sort", "calls"])
def test_frame_pointers_and_the_link_register_give_whole_stacks(gator, record, mode):
    check_whole(record(gator, "framed", mode), mode)

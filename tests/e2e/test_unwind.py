# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Call stacks by tables, and what `--unwind auto` chooses, on this machine."""

import os
import platform
import shutil
import signal
from collections import Counter

import pytest

from tests.lib import network
from tests.lib.chains import (CHAINS, CUT, NO_FRAME_POINTERS, check_deep, check_whole, own_frames,
                              unwound)
from tests.lib.process import run, wait_until
from tests.lib.recording import ENDLESS, Relay

SECRET = b"the stack's own secret"
NO_TABLES = [*NO_FRAME_POINTERS, "-fno-asynchronous-unwind-tables"]
only_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="is about x86-64 frames")


@pytest.fixture
def record(gator, tmp_path):
    def record(*arguments):
        gator("record", "-o", tmp_path / "x.apc", "--force", "-k", *arguments)
        return unwound(gator, tmp_path / "x.apc")
    return record


def method(capture) -> str:
    data = (capture / "0000000000").read_bytes()
    return next((name for name in ("tables", "checked")
                 if b"gator.unwind%c%s" % (len(name), name.encode()) in data), "fp")


@pytest.mark.parametrize("mode", CHAINS)
def test_the_default_gives_whole_stacks_without_frame_pointers(record, program, mode):
    check_whole(record("--", program("chain", flags=NO_FRAME_POINTERS), mode, 300), mode)


def test_lazy_binding_unwinds(record, program):
    chain = program("chain", flags=[*NO_FRAME_POINTERS, "-Wl,-z,lazy"])
    stacks = record("--unwind", "tables", "--", "env", "LD_BIND_NOT=1", chain, "clock", 300)
    check_whole(stacks, "clock")
    assert sum(count for stack, count in stacks.items() if "read_clock" in stack
               and any("ld-" in frame or "_dl_" in frame for frame in stack)) > 20, stacks


def test_a_stack_of_100_kb_is_whole_or_cut(record, program):
    check_deep(record("--", program("chain", flags=NO_FRAME_POINTERS), "deep", 100))


def test_a_static_program_and_its_children_unwind(record, program):
    chain = program("chain", link="static", flags=NO_FRAME_POINTERS)
    check_whole(record("--", "sh", "-c", '"$0" sort 200 & "$0" sort 200; wait', chain), "sort")


@pytest.mark.parametrize("keep", [False, True])
def test_an_overwritten_program_unwinds_by_its_new_tables(record, program, gator, tmp_path, keep):
    old, new = (program("chain", link=link, flags=NO_FRAME_POINTERS) for link in ("static", "pie"))
    identity = run(["readelf", "-n", old]).stdout.partition("Build ID: ")[2].split()[0]
    script = f"""cd {tmp_path}; cp {old} app; ./app calls 300
        until [ -e x.apc/images/{identity} ] && grep -qs {identity} x.apc/images.txt; do
            sleep 0.1
        done
        cp {new} app; ./app sort 300"""
    stacks = record(*["--keep-stacks"] * keep, "--unwind", "tables", "--", "sh", "-c", script)
    if keep:
        stacks = unwound(gator, tmp_path / "x.apc", "--sysroot", "/")
    check_whole(stacks, "calls")
    check_whole(stacks, "sort")


def test_a_flight_recording_unwinds_after_its_start_has_gone(record, program, gator, tmp_path):
    chain = program("chain", flags=NO_FRAME_POINTERS)
    check_whole(record("--ring", 0.7, "--", chain, "sort", 1200), "sort")
    assert gator.info(tmp_path / "x.apc")["samples"] < 1000


@only_x86
@pytest.mark.parametrize("link", ["pie", "static"])
def test_frame_pointers_are_used_where_they_work_and_a_leaf_keeps_its_caller(record, program,
                                                                             tmp_path, link):
    chain = program("chain", link=link, flags=["-momit-leaf-frame-pointer"])
    check_whole(record("-r", 4000, "--", chain, "calls", 300), "calls")
    assert method(tmp_path / "x.apc") == "checked"


@only_x86
def test_a_walk_through_a_library_without_frame_pointers_is_cut(record, program, gator, tmp_path):
    stacks = [stack for stack in record("--", program("chain"), "sort", 100) if "fifth" in stack]
    assert stacks
    for stack in stacks:
        assert (stack[1], own_frames(stack)) == (CUT, "compare fourth fifth")
    report = gator("report", tmp_path / "x.apc").stdout
    assert "libc.so" in report.partition("Cut stacks: ")[2] and "--unwind tables" in report


@only_x86
def test_kept_stacks_are_unwound_again_with_debug_files(record, program, gator, tmp_path):
    capture, stripped = tmp_path / "x.apc", tmp_path / "chain"
    built = program("chain", flags=NO_TABLES)
    run(["strip", "-g", built, "-o", stripped])
    (tmp_path / "root").mkdir()
    shutil.copy(built, tmp_path / "root")

    stacks = record("--keep-stacks", "--", stripped, "sort", 200)
    assert {stack[1] for stack in stacks if "fifth" in stack} == {CUT}
    assert f"end in {stripped}" in gator("report", capture).stdout
    check_whole(unwound(gator, capture, "--sysroot", tmp_path / "root"), "sort")

    check_whole(record("--sysroot", tmp_path / "root", "--", stripped, "sort", 200), "sort")
    assert not (capture / "stacks").exists() and not (capture / "draft").exists()
    assert not any(SECRET in path.read_bytes() for path in capture.iterdir() if path.is_file())


def test_stack_contents_cross_a_network_only_when_asked_for(gator, gatord, program, tmp_path):
    capture = tmp_path / "x.apc"
    command = ["-o", capture, "--force", "-k", "--", program("chain", flags=NO_FRAME_POINTERS),
               "sort", 200]
    with network.bench() as workstation:
        agent = gatord("--allow", network.WORKSTATION, "--allow-command")
        gator("record", agent.address, *command)
        assert method(capture) == "tables"
        with network.inside(workstation):
            address = f"{network.BOARD}:{agent.port}"
            assert "--unwind tables" in gator("record", address, *command).stderr
            assert method(capture) == "checked"
            assert all(stack[1] == CUT for stack in gator.folded(capture) if "fifth" in stack)
            gator("record", address, "--unwind", "tables", *command)
    check_whole(unwound(gator, capture), "sort")


def test_a_local_capture_gets_frame_pointers(gator, program, tmp_path):
    capture = tmp_path / "x.apc"
    done = run([gator.path.with_name("gatord"), "--unwind", "tables", "-o", capture, "-A",
                program("chain"), "calls", 100])
    assert "frame-pointer stacks" in done.stderr + done.stdout
    assert method(capture) == "fp"
    assert any("main" in stack and "brief" in stack for stack in gator.folded(capture))


def test_a_broken_link_keeps_what_was_unwound(gator, gatord, program, tmp_path):
    capture = tmp_path / "x.apc"
    chain = program("chain", flags=NO_FRAME_POINTERS)
    with (Relay(gatord("--allow-command").port) as relay,
          gator.start("record", relay.address, "-o", capture, "-k", "--", chain, "sort",
                      600000) as recorder):
        wait_until(lambda: (capture / "images.txt").exists()
                   and gator.info(capture)["samples"] > 300, "samples")
        relay.cut()
        assert recorder.wait() == 1
    check_whole(unwound(gator, capture), "sort")


@pytest.mark.parametrize("fault", ["kill", "cut"])
def test_samples_that_wait_for_an_image_survive(gator, gatord, program, tmp_path, fault):
    capture, late = tmp_path / "x.apc", tmp_path / "late"
    script = f"""{program("chain", flags=NO_FRAME_POINTERS)} sort 300; echo unwound
        until [ -e {late} ]; do :; done; {program("split")} {ENDLESS}"""

    def late_samples():
        return Counter({stack: count for stack, count in gator.folded(capture).items()
                        if stack[0].startswith("split")})

    with (Relay(gatord("--allow-command").port) as relay,
          gator.start("record", relay.address, "-o", capture, "-k", "--unwind", "tables", "--",
                      "sh", "-c", script) as recorder):
        recorder.wait_for("unwound")
        wait_until(lambda: (capture / "images.txt").exists() and sum(
            count for stack, count in gator.folded(capture).items()
            if stack[0] == "sh" and CUT not in stack) > 300, "the shell's whole stacks")
        relay.deaf = True
        late.touch()
        wait_until(lambda: late_samples().total() > 300, "samples of the late program")
        if fault == "kill":
            os.kill(recorder.pid, signal.SIGKILL)
        relay.cut()
        recorder.wait()
    assert (capture / "draft").exists() == (fault == "kill")
    check_whole(unwound(gator, capture), "sort")
    info, stacks = gator.info(capture), late_samples()
    assert not info["complete"] and not info["damaged_frames"]
    assert info["samples"] < 1.1 * info["duration_ns"] / 1e6, "some samples were read twice"
    assert sum(count for stack, count in stacks.items()
               if stack[1] == CUT and "split" in stack[-1]) > 250, stacks


def test_a_draft_is_read_as_far_as_it_is_sound(record, program, gator, tmp_path):
    record("--", program("chain", flags=NO_FRAME_POINTERS), "sort", 300)
    capture = tmp_path / "x.apc"
    data, whole = (capture / "0000000000").read_bytes(), gator.info(capture)["samples"]
    start = 4 + int.from_bytes(data[:4], "little")
    draft = start.to_bytes(8, "little") + data[start:]

    def samples_with(content):
        (capture / "draft").write_bytes(content)
        return gator.info(capture)["samples"]

    assert samples_with(draft[:8]) == whole
    (capture / "complete").unlink()
    assert samples_with(draft) == samples_with(draft[:7]) == whole
    assert samples_with((len(data) + 1).to_bytes(8, "little") + data[start:]) == whole
    assert samples_with(draft[:len(draft) // 2]) < whole


def test_the_smallest_ring_still_takes_samples(record, program):
    stacks = record("-Z", 1, "--", program("chain", flags=NO_FRAME_POINTERS), "sort", 200)
    assert any("compare" in stack for stack in stacks)


def test_no_symbols_leaves_no_image_behind(gator, program, tmp_path):
    chain, capture = program("chain", flags=NO_FRAME_POINTERS), tmp_path / "x.apc"
    gator("record", "-o", capture, "-k", "--no-symbols", "--", chain, "sort", 200)
    assert not list(capture.glob("images/*"))
    check_whole(unwound(gator, capture), "sort")

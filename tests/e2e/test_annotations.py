# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Annotations from a program to the report."""

import json
import os
import sys
import tarfile

import pytest

from tests.lib.paths import GATOR, ROOT
from tests.lib.process import run

OWN_MESSAGES = 19

# What Arm's library does: it waits on the parent socket, then sends with blocking writes.
BLOCKING_SENDER = r"""
import os, socket, struct, time

def packed(value):
    return bytes([value]) if value < 64 else bytes([value & 127 | 128]) + packed(value >> 7)

parent, data = socket.socket(socket.AF_UNIX), socket.socket(socket.AF_UNIX)
parent.connect("\0streamline-annotate-parent")
assert parent.recv(1) == b"\0"
data.connect("\0streamline-annotate")
data.sendall(b"ANNOTATE 4\n" + struct.pack("<IIB", os.getpid(), os.getpid(), 0))
body = packed(time.clock_gettime_ns(time.CLOCK_MONOTONIC_RAW)) + b"picture\0" + bytes(1 << 20)
for _ in range(64):
    data.sendall(struct.pack("<BI", 5, len(body)) + body)
"""


@pytest.fixture
def record(tmp_path):
    """Records a command in a network namespace, where no other gatord holds the sockets."""
    unshare = ["unshare", "--net"] + (["--map-current-user"] if os.getuid() else [])
    if run([*unshare, "true"], status=None).returncode:
        pytest.skip("this user cannot make a network namespace")

    def record_command(*command):
        run([*unshare, GATOR, "record", "-o", tmp_path / "x.apc", "--", *command])
        return tmp_path / "x.apc"

    return record_command


def test_markers_ranges_and_counters_reach_the_exports(gator, program, record):
    capture = record("sh", "-c", f"{program('annotated')}; true")
    info = gator.info(capture)
    assert (info["annotation_messages"], info["loss"]["events"]) == (OWN_MESSAGES, 0)
    assert info["counters"]["Application: amount"] == 300
    assert info["counters"]["Application: level"] == -3

    trace = json.loads(gator("export", capture, "--format", "trace-json").stdout)["traceEvents"]
    notes = sorted((event for event in trace if event.get("cat") == "annotation"),
                   key=lambda event: event["ts"])
    assert [note["name"] for note in notes] == [
        "start <&> é", "outer", *["inner"] * 6, "outer", "from a thread", "from a child"]
    start, thread, child = notes[0], notes[-2], notes[-1]
    assert thread["pid"] == start["pid"] != child["pid"] and thread["tid"] != start["tid"]


def test_a_flood_is_counted_and_costs_no_sample(gator, program, record):
    markers = 500_000
    info = gator.info(record(program("annotated"), markers))
    assert info["annotation_messages"] + info["loss"]["events"] == OWN_MESSAGES + markers
    assert info["samples"] > 0 and info["loss"]["buffer_full"] == 0


def test_a_sender_that_blocks_is_never_left_waiting(gator, record):
    info = gator.info(record(sys.executable, "-c", BLOCKING_SENDER))
    assert info["annotation_messages"] >= 3
    assert info["annotation_messages"] + info["loss"]["events"] == 64


def test_a_capture_of_arms_library_decodes(gator, shared_data, tmp_path):
    with tarfile.open(shared_data / "arm-gatord/captures.tar.xz") as archive:
        archive.extractall(tmp_path, [member for member in archive if "annotated" in member.name])
    info = gator.info(tmp_path / "annotated.apc")
    assert info["annotation_messages"] == 17
    trace = gator("export", tmp_path / "annotated.apc", "--format", "trace-json").stdout
    assert {"value": 1 << 40} in [event.get("args") for event in json.loads(trace)["traceEvents"]]


@pytest.mark.parametrize("compiler", [["gcc", "-xc", "-std=c99"], ["g++", "-xc++", "-std=c++11"]])
def test_the_header_builds_strictly_and_in_several_files(compiler, tmp_path):
    (tmp_path / "a").write_text("#include <gator_annotate.h>\n")
    (tmp_path / "b").write_text("#include <gator_annotate.h>\n"
                                "int main(void) { GATOR_ANNOTATE_SCOPE(\"x\"); return 0; }\n")
    run([*compiler, "-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Werror", "-pthread",
         '-DGATOR_ANNOTATE_ADDRESS="gator-test-nobody"', f"-I{ROOT}/include", "a", "b"],
        cwd=tmp_path)
    run([tmp_path / "a.out"])

# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Captures of Arm's gatord: two real ones from 7.8, and made-up ones for what later releases add."""

import json
import struct
import tarfile
from collections import Counter

import pytest

from tests.lib.made_capture import MS, Image, MadeCapture, by, pack, table

BASE = 5 * 10**9
TIMER, TIMER_ID = 2147483646, 7


@pytest.fixture(scope="module")
def arm(shared_data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("arm")
    with tarfile.open(shared_data / "arm-gatord" / "captures.tar.xz") as archive:
        archive.extractall(folder)
    return folder


def test_system_capture(gator, arm):
    capture, root = arm / "system.apc", ["--sysroot", arm / "sysroot"]
    info = gator.info(capture)
    assert (info["samples"], info["switches"], info["lost"], info["complete"]) == (1370, 203, 0, True)
    assert info["counters"]["ARMv8_Cortex_A53_ccnt"] == 1_357_779_453
    assert info["totals"]["instructions"] == 1_357_779_278
    assert gator.folded(capture, "--process", "106").total() == 1220
    ends = Counter()
    for stack, count in gator.folded(capture, *root).items():
        ends[stack[-3:]] += count
    assert [ends["main", caller, leaf] for caller, leaf in
            (("decode", "sixty"), ("render", "thirty"), ("flush", "ten"))] == [728, 361, 129]
    libraries = table(gator("report", capture, "--by", "library", *root).stdout, "Libraries")
    assert by(libraries, "Library")["[kernel]"]["Samples"] == "116"


def test_annotated_capture(gator, arm):
    capture = arm / "annotated.apc"
    info = gator.info(capture)
    assert (info["samples"], info["annotation_messages"], info["scope"]) == (613, 17, "process")
    assert 1_099_511_627_776 in info["counters"].values()
    assert gator.folded(capture, "--process", "127").total() == 613
    assert [row["Kind"] for row in table(gator("report", capture).stdout, "Annotations")] == [
        "text", "text", "marker", "marker", "picture", "job", "job"]
    assert json.loads(gator("export", capture, "--format", "trace-json").stdout)["traceEvents"]


def test_an_aborted_capture_opens(gator, arm, tmp_path):
    data = (arm / "system.apc" / "0000000000").read_bytes()
    (tmp_path / "0000000000").write_bytes(data[:-20000])
    info = gator.info(tmp_path)
    assert not info["complete"] and info["source"] == "perf" and 0 < info["samples"] < 1370


def record(kind, misc, body):
    body += bytes(-len(body) % 8)
    return struct.pack("<IHH", kind, misc, 8 + len(body)) + body


def side_record(kind, misc, body, time):
    return record(kind, misc, body + bytes(-len(body) % 8) + struct.pack("<IIQQ", 9, 9, time, TIMER_ID))


def later_capture(image, clock, **attributes):
    """gatord 9: a fourth clock, build IDs, and ids that follow the records that use them."""
    made = MadeCapture()
    made.attributes = {"perf.is_system_wide": "0", **attributes}
    made.files = {"captured.xml": b'<captured version="1" type="Perf" protocol="950">'
                                  b'<target name="t" sample_rate="1009" cores="1"/></captured>'}
    identity = struct.pack("<B3x20s", 20, bytes.fromhex(image.build_id))
    address = 0x10000 + image.offset("sixty")
    records = b"".join([
        side_record(3, 0, struct.pack("<II", 8, 8) + b"gds-0000001000-\0", clock + MS),
        side_record(3, 0x2000, struct.pack("<II", 9, 9) + b"app\0", clock + MS),
        side_record(10, 0x4000, struct.pack("<IIQQQ", 9, 9, 0x10000, 1 << 20, 0) + identity +
                    bytes(8) + b"/bin/app\0", clock + MS),
        record(9, 2, struct.pack("<QQIIQQqQ", TIMER_ID, address, 9, 9, clock + 2 * MS, 2, -512,
                                 address)),
        side_record(2, 0, struct.pack("<QQ", TIMER_ID, 5), clock + 3 * MS)])
    words = pack(*struct.unpack(f"<{len(records) // 8}q", records))
    attr = struct.pack("<IIQQQ", 1, 136, 0, 991080, 0x10027).ljust(136, b"\0")
    made.frames = [pack(12, 0) + struct.pack("<I", len(words)) + words,
                   pack(11, 0, 1) + attr + pack(TIMER, 13, 4, 8, 6, 0, 14, b"id", 15, "ext4", b"id",
                                                2, 1, TIMER_ID, TIMER)]
    return made


@pytest.mark.parametrize("clock, attributes", [(BASE, {"nosync": ""}), (77 * BASE, {})])
def test_later_releases_and_older_kernels(gator, program, tmp_path, clock, attributes):
    image = Image(program("split"))
    capture = later_capture(image, clock, **attributes).write(tmp_path / "x.apc", BASE + 12345)
    info = gator.info(capture)
    assert (info["samples"], info["lost"], info["damaged_frames"]) == (1, 5, 0)
    assert info["duration_ns"] == 3 * MS
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "app").symlink_to(image.path)
    assert gator.folded(capture, "--sysroot", tmp_path) == {("app", "sixty"): 1}
    (tmp_path / "bin" / "app").unlink()
    (tmp_path / "bin" / "app").symlink_to(program("known_loop"))
    assert "wrong build ID" in gator("report", capture, "--sysroot", tmp_path).stdout

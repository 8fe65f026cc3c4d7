# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""gator trace on snapshot folders, and on a machine that cannot trace."""

import json
import shutil
from pathlib import Path

import pytest

from tests.lib.trace import CUT_JUNO, EXPECTED, assert_lister_agrees, decode, figures

BARRIER = b"\xff\xff\xff\x7f" * 4


@pytest.fixture
def juno(shared_data, tmp_path):
    return Path(shutil.copytree(shared_data / "coresight/juno", tmp_path / "juno",
                                copy_function=shutil.copyfile))


@pytest.mark.parametrize("name", EXPECTED)
def test_snapshots_decode_and_export(gator, shared_data, tmp_path, name):
    snapshot = shared_data / "coresight" / name
    decoded = decode(gator, snapshot)
    assert figures(decoded) == EXPECTED[name]
    assert all(source["id"] == 0x10 + source["cpu"]
               for source in decoded["sources"] if source["cpu"] is not None)
    assert not decoded["breaks"] and not decoded["simulated"]

    gator("export", snapshot, "--format", "opencsd", "-o", tmp_path / "out")
    assert_lister_agrees(decoded, tmp_path / "out", tmp_path)
    assert figures(decode(gator, tmp_path / "out")) == EXPECTED[name]
    assert "exists" in gator("export", snapshot, "-f", "opencsd", "-o", tmp_path / "out", status=1).stderr


def test_a_barrier_is_a_break_and_the_pieces_add_up(gator, juno):
    data = (juno / "cstrace.bin").read_bytes()
    (juno / "cstrace.bin").write_bytes(data[:16384] + BARRIER + data[40960:])
    decoded = decode(gator, juno)
    assert figures(decoded)[0][1:] == CUT_JUNO
    assert [each["offset"] for each in decoded["breaks"]] == [16384]


def test_files_as_people_save_them(gator, juno):
    for ini in juno.glob("*.ini"):
        text = ini.read_text().replace("\n", " ; why\r\n").replace("(0x", "(id:0x")
        ini.write_bytes(b"\xef\xbb\xbf; saved elsewhere\r\n" + text.encode())
    assert figures(decode(gator, juno)) == EXPECTED["juno"]


@pytest.mark.parametrize("name, content, status, message", [
    ("cstrace.bin", b"", 0, "the trace of ETB_0 is empty"),
    ("cstrace.bin", bytes(20), 0, "ends inside a frame"),
    ("kernel_dump.bin", None, 0, "missing image: ID 0x10"),
    ("trace.ini", b"[trace_buffers]\n", 0, "there is no sink"),
    ("cstrace.bin", None, 1, "cstrace.bin: No such file"),
    ("device_6.ini", b"[device]\nname=ETM_0\nclass=trace_source\ntype=ETM4\n", 1, "lacks TRCCONFIGR"),
    ("cpu_0.ini", b"no section", 1, "cpu_0.ini"),
])
def test_what_is_wrong_is_named(gator, juno, name, content, status, message):
    juno.chmod(0o700)
    (juno / name).unlink()
    if content is not None:
        (juno / name).write_bytes(content)
    done = gator("trace", juno, status=status)
    assert message in done.stdout + done.stderr


@pytest.mark.skipif(any(Path("/sys/bus/event_source/devices", pmu).exists()
                        for pmu in ("cs_etm", "intel_bts")), reason="this machine can trace")
def test_a_machine_without_trace_units_says_so(gator, tmp_path):
    capture = tmp_path / "x.apc"
    assert "no cs_etm PMU" in gator("record", "--trace", "-o", capture, "--", "true", status=1).stderr
    assert "no cs_etm PMU" in json.dumps(json.loads(gator("doctor", "--json", status=None).stdout))
    gator("record", "-o", capture, "--", "true")
    assert "has no trace" in gator("trace", capture, status=1).stderr

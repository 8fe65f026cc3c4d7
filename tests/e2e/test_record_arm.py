# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""gator against a stand-in for Arm's gatord."""

import json
import os
import shlex
import signal
import tarfile

import pytest

from tests.lib.arm_gatord import ArmGatord
from tests.lib.process import wait_until
from tests.lib.recording import AWKWARD_WORDS


@pytest.fixture(scope="module")
def original(shared_data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("arm")
    with tarfile.open(shared_data / "arm-gatord/captures.tar.xz") as archive:
        archive.extractall(folder)
    return folder / "system.apc"


def chosen(agent):
    return {(item.get("counter"), item.get("event")) for item in agent.configuration}


@pytest.mark.parametrize("version", [780, 950])
def test_frames_are_stored_unchanged_under_our_configuration(gator, original, tmp_path, version):
    copy = tmp_path / "copy.apc"
    with ArmGatord(original, version) as agent:
        gator("record", agent.address, "-o", copy, "-t", 2)
    for name in "0000000000", "counters.xml", "events.xml":
        assert (copy / name).read_bytes() == (original / name).read_bytes()
    assert ("ARMv8_Cortex_A53_cnt0", "0x8") in chosen(agent)
    assert "ARMv8_Cortex_A53_ccnt" in dict(chosen(agent))
    assert agent.configuration.get("revision") == "3"
    assert agent.delivered["session"].get("duration") == "2"
    assert gator.info(copy)["complete"]
    assert gator.info(copy)["samples"] == gator.info(original)["samples"] > 0


def test_options_reach_it_and_ctrl_c_stops_it(gator, original, tmp_path):
    data = tmp_path / "copy.apc/0000000000"
    words = [word for word in AWKWARD_WORDS if word != "\x01"]
    with ArmGatord(original, ends_itself=False) as agent, gator.start(
            "record", agent.address, "-o", data.parent, "-r", 9000, "-C", "L1D_CACHE_REFILL",
            "--", "app", *words) as recorder:
        wait_until(lambda: data.exists() or recorder.process.poll())
        os.kill(recorder.pid, signal.SIGINT)
        assert recorder.wait() == 0, recorder.output
    session = agent.delivered["session"]
    assert shlex.split(session.get("capture_command")) == ["app", *words]
    assert session.get("sample_rate") == "high" and "not at 9000" in recorder.output
    assert chosen(agent) == {("ARMv8_Cortex_A53_cnt0", "0x3")}
    assert data.read_bytes() == (original / "0000000000").read_bytes()


@pytest.mark.parametrize("option", [["--ring", 1], ["--pid", 1], ["--source", "perf"]])
def test_what_it_cannot_do_is_refused_by_name(gator, original, tmp_path, option):
    with ArmGatord(original) as agent:
        assert option[0] in gator("record", agent.address, *option, status=1, cwd=tmp_path).stderr
    assert not agent.delivered and not list(tmp_path.iterdir())


def test_list_and_doctor_change_nothing(gator, original):
    with ArmGatord(original) as agent:
        assert "L1D_CACHE_REFILL" in gator("list", agent.address).stdout
        findings = json.loads(gator("doctor", agent.address, "--json").stdout)["findings"]
    assert "780" in findings[0]["cause"] and not agent.delivered

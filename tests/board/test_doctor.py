# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Stages on a board each fault that the doctor can name there."""

import json
from xml.etree import ElementTree

import pytest

from tests.lib.shares import EXPECTED, split_shares

# Each stage leaves the setup warnings of the counters XML, which are the doctor's findings.
STAGES = """
    cd /tmp
    stage() { su "$2" -c "gatord $3 -R counters.xml" >"/mnt/$1.xml"; }
    set_kernel() { echo "$2" >"/proc/sys/kernel/$1"; }
    mv /bin/sh /bin/sh.real
    cp /mnt/endless_shell /bin/sh
    gatord -R counters.xml >/mnt/sound.xml
    mv /bin/sh.real /bin/sh

    sed "s/vermagic=6\\\\./vermagic=5./" /gator.ko >other.ko
    # With symbol versions the kernel overlooks the release, but not what follows it.
    sed -i "s/ modversions / modversionz /" other.ko
    stage foreign root "-m other.ko"

    set_kernel perf_event_paranoid 3
    stage forbidden user
    set_kernel perf_event_paranoid 2
    set_kernel perf_event_mlock_kb 20
    set_kernel perf_event_max_sample_rate 2500
    ulimit -l 0
    stage ordinary user
    su user -c "gatord -o small.apc -r 10000 -A /mnt/split 150" 2>/mnt/small.txt
    cp -r small.apc /mnt

    umount /sys/kernel/tracing
    umount -l /sys/kernel/debug
    set_kernel kptr_restrict 2
    stage hidden root
"""


def warnings(boot, name):
    root = ElementTree.parse(boot.folder / f"{name}.xml").getroot()
    return " ".join(text for element in root.iter() if "warning" in element.tag
                    for text in [*element.attrib.values(), element.text or ""])


def examine(gator, boot):
    findings = json.loads(gator("doctor", boot.address, "--json").stdout)["findings"]
    return {finding["ability"]: finding for finding in reversed(findings)}


@pytest.fixture(scope="module")
def staged(board):
    return board.run(STAGES, ["split", "endless_shell"], icount=True)


@pytest.mark.boards("arm64")
@pytest.mark.parametrize("stage, cause", [
    ("foreign", "built for another kernel: 5."),
    ("forbidden", "perf_event_paranoid is 3"),
    ("ordinary", "perf_event_paranoid is 2, so this user cannot sample"),
    ("ordinary", "perf_event_paranoid is 2, so this user cannot record the whole system"),
    ("ordinary", "locked memory allows a ring of 16 KiB"),
    ("ordinary", "perf_event_max_sample_rate allows only 2500"),
    ("hidden", "tracefs is not mounted"),
    ("hidden", "no frame pointers in /bin/sh"),
    ("hidden", "kptr_restrict is 2"),
])
def test_a_staged_fault_is_named(staged, stage, cause):
    assert cause in warnings(staged, stage)
    assert not warnings(staged, "sound")


@pytest.mark.boards("arm64")
def test_a_hemmed_in_user_still_gets_a_profile(staged, gator):
    capture = staged.folder / "small.apc"
    info = gator.info(capture)
    assert (info["rate_hz"], info["loss"]["buffer_full"]) == (2500, 0)
    assert "at most 2500 samples a second" in staged.text("small.txt")
    shares = split_shares(gator.folded(capture, "--sysroot", staged.sysroot))
    assert shares == pytest.approx(EXPECTED, abs=3)


@pytest.mark.boards("arm64", "armhf")
def test_a_board_with_no_pmu_node_and_no_fine_timers(board, gator):
    with board.serve(before="", no_pmu_node=True, append="highres=off") as boot:
        findings = examine(gator, boot)
    assert findings["pmu"]["verdict"] == "missing"
    assert "no PMU node in the device tree" in findings["pmu"]["cause"]
    assert "gator.ko" in findings["pmu"]["remedy"]
    assert "CONFIG_HIGH_RES_TIMERS" in findings["timer"]["remedy"]


@pytest.mark.boards("arm64", "armhf")
def test_without_an_overflow_interrupt_the_timer_stands_in(board, gator, tmp_path):
    capture = tmp_path / "x.apc"
    with board.serve(["timed_split"], before="", no_pmu_interrupt=True) as boot:
        findings = examine(gator, boot)
        said = gator("record", boot.address, "-o", capture, "-C", "cycles/period=100000", "--",
                     "/mnt/timed_split", "200000").stderr
        refusal = gator("record", boot.address, "-o", tmp_path / "y.apc", "-C", "instructions",
                        "-t", "1", status=None)
    assert "no overflow interrupt" in findings["overflow-interrupt"]["cause"]
    assert "no overflow interrupt" in said
    info = gator.info(capture)
    assert not info["trigger"] and info["samples"] and info["totals"]["cycles"] > 0.15e9
    # QEMU counts instructions only with -icount.
    assert refusal.returncode and not (tmp_path / "y.apc").exists()


@pytest.mark.boards("arm11")
def test_a_counter_that_never_moves_is_absent(board, gator):
    with board.serve(before="") as boot:
        finding = examine(gator, boot)["pmu"]
        listing = gator("list", boot.address).stdout
    assert finding["verdict"] == "missing" and "opens but never moves" in finding["cause"]
    assert "opens but never moves" in " ".join(listing.split())

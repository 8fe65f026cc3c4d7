# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The module, from a shell alone."""

import pytest

from tests.lib.host680 import Frames
from tests.lib.module import COUNTING, assert_accounted, assert_split, shell

FILES = r"""
    load
    for bad in 12x '' - 1.5 '1 2' -5 99999999999999999999; do
        echo 77 >$G/tick
        refused 'Invalid argument' "echo '$bad' >$G/tick"
        is tick 77
    done
    echo 0x10 >$G/tick; is tick 16
    echo 1000000 >$G/tick; is tick 10007
    refused 'Invalid argument' "echo 2 >$G/events/${P}_irq/enabled"
    refused 'Invalid argument' "echo 1 >$G/enable"
    refused 'Permission denied' "su user -c 'echo 1 >$G/tick'"
    refused 'not permitted' "su user -c 'cat $G/buffer'"
    su user -c "echo unheard >$G/annotate"
    [ -z "$(cat $G/events/*/key | sort | uniq -d)" ] || fail 'two counters share a key'

    if [ -d $G/events/${P}_cnt0 ]; then
        count ${P}_cnt0 -1; is events/${P}_cnt0/event -1
        count ${P}_cnt0 0x11
        refused 'Invalid argument' "echo 0x10011 >$G/events/${P}_cnt0/event"
        is events/${P}_cnt0/enabled 0
        is events/${P}_cnt0/event 17
    else
        grep "^${P}_ccnt: " $G/notices
        grep "^${P}_cnt: " $G/notices
    fi

    begin 1000
    is enable 1
    refused busy "cat $G/buffer"
    refused busy "echo 5 >$G/backtrace_depth"
    refused 'Invalid argument' "echo 1 >$G/enable"
    refused busy "umount $G"
    refused gator "rmmod gator"
    sleep 1000 <&3 & holder=$!
    exec 3<&-
    kill -9 $holder; wait $holder || true
    is enable 0; is started 0

    # Reads of any size, with settings that change in mid-capture.
    count ${P}_switch
    begin 200
    echo 0 >$G/tick
    echo 0 >$G/events/${P}_switch/enabled
    for cpu in $(seq 0 $(($(nproc) - 1))); do taskset -c $cpu ./known_loop 100 3<&-; done
    echo 'a line of text' >$G/annotate
    echo 0 >$G/enable
    refused busy "echo 1 >$G/enable"
    { dd bs=1 count=99; dd bs=7 count=99; cat; } <&3 >/tmp/pieces 2>/dev/null
    exec 3<&-
    mv /tmp/pieces .

    ./arm_gatord_steps $P >arm
    unload
"""


@pytest.fixture(scope="module")
def files(board):
    return shell(board, FILES, ["known_loop", "arm_gatord_steps"])


def test_small_reads_give_a_whole_capture_with_the_settings_of_its_start(files, gator):
    info = gator.info(files.folder / "pieces")
    assert info["complete"] and not info["damaged_frames"] and info["source"] == "module"
    assert_accounted(info)
    assert all(cpu["samples"] for cpu in info["cpus"])
    # This checks too that time never goes back on any CPU.
    assert len(Frames.from_file((files.folder / "pieces").read_bytes()).samples) == info["samples"]
    assert [total for name, total in info["counters"].items() if name.endswith("_switch")] == [
        pytest.approx(info["switches"], abs=2 * len(info["cpus"]))]
    assert "a line of text" in gator("report", files.folder / "pieces").stdout


def test_arms_gatord_would_get_strict_frames_of_its_own_keys(files):
    frames = Frames.from_file((files.folder / "arm").read_bytes(), prefix=b"\x03")
    assert "nosync" in frames.attributes and 11 not in frames.types
    named = {int(name[10:]): value for name, value in frames.attributes.items()
             if name.startswith("gator.key.")}
    assert frames.values.keys() == {key for key, name in named.items() if not name.endswith("_user")}
    assert not any(name.startswith("gator_") for name in named.values())
    assert len(frames.samples) > 10


COUNTS = """
    load
    cp known_loop split swap_libraries libsplit_library.so /tmp
    cp libsplit_library.so /tmp/libother.so
    record shares 10000 /tmp/split 200
    record swapped 10000 /tmp/swap_libraries /tmp/libsplit_library.so /tmp/libother.so

    [ ! -d $G/events/${P}_ccnt ] || count_cycles_and_instructions
    record total 100 /tmp/known_loop 1000

    # The ring fills while nobody reads, and a process starts and is renamed meanwhile.
    begin 10000
    /tmp/known_loop 1500 3<&-
    mkfifo /tmp/go
    sh -c 'printf late >/proc/$$/comm; read _ </tmp/go; i=0; while [ $((i += 1)) -lt 2000 ]; do :; done' 3<&- &
    sleep 0.01
    read_into stalled
    sleep 0.3
    echo >/tmp/go
    /tmp/split 100 3<&-
    kill -STOP $reader
    /tmp/known_loop 1500 3<&-
    echo 0 >$G/enable
    kill -CONT $reader
    end
    unload
"""


@pytest.fixture(scope="module")
def counts(board):
    programs = ["split", "known_loop", board.program("swap_libraries", "pie"),
                board.program("split_library", "shared")]
    boot = shell(board, COUNTS, programs, icount=True, libc=True)
    (boot.sysroot / "tmp").symlink_to("mnt")
    return boot


def test_shares_and_callers_are_right(counts, gator):
    stacks = gator.folded(counts.folder / "shares", "--sysroot", counts.sysroot, "--no-inline")
    assert_split(stacks, "split")


def test_a_library_that_replaces_another_of_its_size_gets_its_own_samples(counts, gator):
    stacks = gator.folded(counts.folder / "swapped")
    first, second = (sum(count for stack, count in stacks.items() if name in stack[-1])
                     for name in ("libsplit_library.so", "libother.so"))
    assert first > 500 and second == pytest.approx(first, rel=0.02), stacks


@pytest.mark.boards(*COUNTING)
@pytest.mark.exact
def test_instruction_total_is_within_one_percent(counts, gator):
    assert gator.info(counts.folder / "total")["totals"]["instructions"] == pytest.approx(1e9, 0.01)


def test_a_stalled_reader_loses_samples_but_no_totals_or_names(counts, gator):
    info = gator.info(counts.folder / "stalled")
    assert info["loss"]["buffer_full"] > 10000
    assert_accounted(info)
    assert info["samples"] + info["lost"] == pytest.approx(info["duration_ns"] / 1e5, rel=0.01)
    if "cycles" in info["totals"]:
        assert info["totals"]["cycles"] == pytest.approx(info["duration_ns"], rel=0.01)
    stacks = gator.folded(counts.folder / "stalled")
    assert {"late", "split", "known_loop"} <= {stack[0] for stack in stacks}
    assert gator("info", counts.folder / "stalled", "--check", status=3)

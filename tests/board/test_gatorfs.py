# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The module, from a shell alone."""

import gzip

import pytest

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
    assert [total for name, total in info["counters"].items() if name.endswith("_switch")] == [
        pytest.approx(info["switches"], abs=2 * len(info["cpus"]))]
    assert "a line of text" in gator("report", files.folder / "pieces").stdout


COUNTS = """
    load
    record shares 10000 ./split 200
    record short 10000 ./split 20 processes 20
    record library 10000 ./split_dlopen /mnt/libsplit_library.so 200
    cp libsplit_library.so libother.so
    record swapped 10000 ./swap_libraries /mnt/libsplit_library.so /mnt/libother.so
    insmod /kernel_chain.ko
    record kernel 10000 sh -c 'echo 200 >/sys/module/kernel_chain/parameters/spin'
    grep -E ' [tT] ' /proc/kallsyms >/tmp/kallsyms; gzip -1 </tmp/kallsyms >kallsyms.gz

    [ ! -d $G/events/${P}_ccnt ] || count_cycles_and_instructions
    cp known_loop split /tmp
    record total 100 /tmp/known_loop 1000

    # The ring fills while nobody reads, and a process starts and is renamed meanwhile.
    begin 10000
    /tmp/known_loop 1500 3<&-
    mkfifo /tmp/go
    sh -c 'echo late >/proc/$$/comm; read _ </tmp/go; i=0; while [ $((i += 1)) -lt 2000 ]; do :; done' 3<&- &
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
    programs = ["split", "known_loop", board.program("split_dlopen", "pie"),
                board.program("swap_libraries", "pie"), board.program("split_library", "shared")]
    return shell(board, COUNTS, programs, icount=True, libc=True, module=["kernel_chain"])


@pytest.mark.parametrize("capture, process", [
    ("shares", "split"), ("short", "split"), ("library", "split_dlopen")])
def test_shares_and_callers_are_right(counts, gator, capture, process):
    assert_split(gator.folded(counts.folder / capture, "--sysroot", counts.sysroot), process)


def test_a_library_that_replaces_another_of_its_size_gets_its_own_samples(counts, gator):
    stacks = gator.folded(counts.folder / "swapped")
    first, second = (sum(count for stack, count in stacks.items() if name in stack[-1])
                     for name in ("libsplit_library.so", "libother.so"))
    assert first > 500 and second == pytest.approx(first, rel=0.02), stacks


def test_kernel_stacks_start_at_the_interrupted_code(counts, gator, tmp_path):
    symbols = tmp_path / "kallsyms"
    symbols.write_bytes(gzip.decompress((counts.folder / "kallsyms.gz").read_bytes()))
    stacks = gator.folded(counts.folder / "kernel", "--kallsyms", symbols)
    chain = {stack: count for stack, count in stacks.items() if "chain_inner" in stack}
    exact = sum(count for stack, count in chain.items()
                if stack[-4:] == ("chain_root", "chain_outer", "chain_middle", "chain_inner"))
    assert exact > 300 and exact >= 0.95 * sum(chain.values()), stacks
    assert not any("on_sample_timer" in stack for stack in stacks)
    # The user part is there too.
    assert all("busybox" in "".join(stack) for stack in chain)


@pytest.mark.boards(*COUNTING)
def test_instruction_total_is_within_one_percent(counts, gator):
    assert gator.info(counts.folder / "total")["totals"]["instructions"] == pytest.approx(1e9, 0.01)


def test_a_stalled_reader_loses_samples_but_no_totals_or_names(counts, gator):
    info = gator.info(counts.folder / "stalled")
    assert info["loss"]["buffer_full"] > 10000
    assert_accounted(info)
    assert info["samples"] + info["lost"] == pytest.approx(info["duration_ns"] / 1e5, rel=0.01)
    if "cycles" in info["totals"]:
        assert info["totals"]["cycles"] == pytest.approx(info["duration_ns"], rel=0.001)
    stacks = gator.folded(counts.folder / "stalled")
    assert {"late", "split", "known_loop"} <= {stack[0] for stack in stacks}
    assert gator("info", counts.folder / "stalled", "--check", status=3)

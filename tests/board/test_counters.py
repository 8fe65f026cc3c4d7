# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""System counters, -C and annotations on a board, through both sources."""

import pytest

PINGS, PACKET = 50, 1028
READ, WRITTEN = 3 << 20, 2 << 20

# Only arm11 has a disk. Its start carries the results home, so the transfer keeps to the middle.
SCRIPT = f"""
    cat >work.sh <<'END'
    ping -q -A -c {PINGS} -s {PACKET - 28} 127.0.0.1
    if [ -b /dev/mmcblk0 ]; then
        dd if=/dev/mmcblk0 of=/dev/null bs=1M skip=512 count={READ >> 20} iflag=direct
        dd if=/dev/zero of=/dev/mmcblk0 bs=1M seek=512 count={WRITTEN >> 20} oflag=direct
    fi
    for i in 1 2 3 4 5 6 7; do /bin/busybox true; done
    ./annotated
    [ ! -e /dev/gator/annotate ] || echo from a shell >/dev/gator/annotate
    END
    cat >files.xml <<'END'
    <events><category name="Files">
    <event counter="pid_max" path="/proc/sys/kernel/pid_max" class="absolute"/>
    <event counter="echoes" path="/proc/net/snmp" regex="^IcmpMsg: ([0-9]+)"/>
    </category></events>
    END
    echo 31000 >/proc/sys/kernel/pid_max
    ping -q -c 1 127.0.0.1
    while [ -e /modules/cdc_ether.ko ] && [ ! -b /dev/mmcblk0 ]; do sleep 1; done
    # gatord finds a tracepoint's id without it.
    umount /sys/kernel/tracing /sys/kernel/debug
    counters=network,disk,memory,irq,softirq,pid_max,echoes,sched:sched_process_exec
    for source in perf module; do
        [ $source = perf ] || insmod /gator.ko
        gatord --source $source -S yes -E files.xml -C $counters -o $source.apc -A sh work.sh
        gatord --source $source -C 0x3e -o no.apc -t 1 2>$source.refusal || true
    done
"""


@pytest.fixture(scope="module")
def boot(board):
    return board.run(SCRIPT, ["annotated"])


@pytest.fixture(params=["perf", "module"])
def source(request):
    return request.param


@pytest.fixture
def counters(boot, gator, source):
    return gator.info(boot.folder / f"{source}.apc")["counters"]


def test_network_bytes_match_a_known_transfer(counters):
    # Each ping and its answer cross the loopback once. Some kernels count a link header too.
    for name in "Linux_net_rx", "Linux_net_tx":
        assert 2 * PINGS * PACKET <= counters[name] <= 2 * PINGS * (PACKET + 14) + 1000


@pytest.mark.boards("arm11")
def test_disk_bytes_match_a_known_transfer(board, counters):
    assert (counters["Linux_block_rq_rd"], counters["Linux_block_rq_wr"]) == (READ, WRITTEN)


def test_levels_interrupts_and_files(counters):
    def total(suffix):
        return sum(value for name, value in counters.items() if name.endswith(suffix))

    assert total("_irq") > 0 and total("_softirq") >= PINGS
    assert 16 << 20 < counters["Linux_meminfo_memfree"] < 1 << 30
    assert 1 << 20 < counters["Linux_meminfo_memused"] < 1 << 30
    assert (counters["pid_max"], counters["echoes"]) == (31000, PINGS)


def test_a_tracepoint_is_found_by_name(boot, counters, source):
    assert 'tracepoint="sched:sched_process_exec"' in boot.text(f"{source}.apc/captured.xml")
    assert 8 <= counters["Linux_tracepoint_cnt0"] <= 12


def test_events_that_cannot_count_are_refused(boot, source):
    assert "cannot count 0x3e" in boot.text(f"{source}.refusal")
    assert not (boot.folder / "no.apc").exists()


def test_annotations_arrive(boot, gator, source):
    report = gator("report", boot.folder / f"{source}.apc", "--annotations").stdout
    for text in "start <&> é", "outer", "from a thread", "from a child":
        assert text in report
    assert ("from a shell" in report) == (source == "module")

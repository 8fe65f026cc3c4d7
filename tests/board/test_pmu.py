# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The module's PMU back ends."""

import re

import pytest

from tests.lib.module import ARM64, COUNTING, assert_accounted, shell
from tests.lib.paths import BUILD
from tests.lib.process import run

# With --icount, a cycle is a nanosecond, and sleeping takes no real time.
DIRECT = """
    sleep 3 # until the kernel has finished starting
    load
    cp known_loop /tmp
    [ ! -e $G/events/${P}_ccnt/count ] || fail 'count is offered without an interrupt'
    grep '^overflow interrupt: ' $G/notices
    count_cycles_and_instructions
    record total 100 /tmp/known_loop 1000
    record wrapped 0 sleep 30
    echo 1 >$G/events/${P}_ccnt/divide
    record divided 0 sleep 5
    unload
"""


@pytest.fixture(scope="module")
def direct(board):
    return shell(board, DIRECT, ["known_loop"], icount=True, no_pmu_node=True)


@pytest.mark.essential
@pytest.mark.boards(*COUNTING)
@pytest.mark.exact
def test_registers_count_where_the_kernel_has_no_pmu(direct, gator):
    totals = gator.info(direct.folder / "total")["totals"]
    assert totals["instructions"] == pytest.approx(1e9, rel=0.01)


@pytest.mark.boards(*COUNTING)
@pytest.mark.parametrize("capture, least", [("wrapped", 6 << 32), ("divided", 1 << 32)])
def test_totals_pass_32_bits_with_no_sampling(direct, gator, capture, least):
    info = gator.info(direct.folder / capture)
    assert info["samples"] == 0 and info["totals"]["cycles"] > least
    assert info["totals"]["cycles"] == pytest.approx(info["duration_ns"], rel=0.005)


SHARED = """
    load
    cp known_loop split /tmp
    count_cycles_and_instructions
    exec 3<$G/buffer
    refused busy "./hog_pmu sh -c 'echo 1 >$G/enable'"
    grep "${P}_ccnt cannot count on CPU 0: every counter is taken" $G/error
    is enable 0
    exec 3<&-

    echo 1000000 >$G/events/${P}_ccnt/count
    record triggered 0 /tmp/split 1000
    echo 0 >$G/events/${P}_ccnt/count

    mount -t tracefs none /sys/kernel/tracing 2>/dev/null || true
    count Linux_tracepoint_cnt0 $(cat /sys/kernel/tracing/events/sched/sched_process_exec/id)
    count Linux_page_faults
    count ${P}_irq
    count Linux_power_cpu_idle
    record soft 1000 sh -c 'for i in 1 2 3 4 5 6 7; do /tmp/known_loop 10; done; sleep 0.1; exit'
    unload
"""


@pytest.fixture(scope="module")
def shared(board):
    return shell(board, SHARED, ["known_loop", "split", "hog_pmu"], icount=True)


@pytest.mark.boards(*COUNTING)
def test_overflows_take_the_samples(shared, gator):
    info = gator.info(shared.folder / "triggered")
    assert info["trigger"]
    assert_accounted(info)
    assert info["samples"] == pytest.approx(info["totals"]["cycles"] / 1e6, rel=0.02)


@pytest.mark.boards(*COUNTING)
def test_tracepoints_software_events_and_interrupts_count(shared, gator):
    info = gator.info(shared.folder / "soft")
    counters = info["counters"]
    # Seven programs, and at most the shell, sleep and the reader besides.
    assert 7 <= counters["Linux_tracepoint_cnt0"] <= 10
    assert counters["Linux_page_faults"] > 7 * 10
    assert [total for name, total in counters.items() if name.endswith("_irq")][0] >= info["samples"]
    assert "Linux_power_cpu_idle" not in info["counters_without_values"]


@pytest.mark.lengthy
@pytest.mark.boards("arm64")
@pytest.mark.exact
def test_perf_stat_beside_us_is_right_and_so_are_we(board, gator):
    boot = shell(board, """
        load
        cp known_loop /tmp
        count_cycles_and_instructions
        record both 100 perf stat -x, -o /tmp/stat -e instructions,cycles /tmp/known_loop 1000
        cp /tmp/stat .
    """, ["known_loop"], icount=True, perf=True)
    theirs = [int(count) for count in re.findall(r"^(\d+),", boot.text("stat"), re.M)]
    assert theirs == [pytest.approx(1e9, rel=0.01)] * 2
    info = gator.info(boot.folder / "both")
    assert info["totals"]["cycles"] == pytest.approx(info["duration_ns"], rel=0.001)
    assert info["totals"]["instructions"] == pytest.approx(info["busy_ns"], rel=0.01)


@pytest.mark.boards(*ARM64)
@pytest.mark.parametrize("no_pmu_node", [False, True])
def test_hotplug_causes_no_spike(board, gator, no_pmu_node):
    boot = shell(board, """
        load
        count ${P}_ccnt
        count Linux_page_faults
        cycle() {
            for i in $(seq 50); do
                echo 0 >/sys/devices/system/cpu/cpu1/online
                echo 1 >/sys/devices/system/cpu/cpu1/online
            done
            sleep 0.3
            taskset -c 1 ./known_loop 100
        }
        record hotplug 200 cycle
        unload
    """, ["known_loop"], no_pmu_node=no_pmu_node)
    info = gator.info(boot.folder / "hotplug")
    assert_accounted(info)
    # Without --icount, the emulator's cycles are nanoseconds too.
    steady, plugged = next(details["per_cpu"] for details in info["counter_details"].values()
                           if details["label"] == "cycles")
    assert 0.3e9 < plugged < steady <= info["duration_ns"]
    assert info["counter_details"]["Linux_page_faults"]["per_cpu"][1] > 10


RIGGED = """
    load rigged two_clusters=1
    rig=/sys/module/rigged/parameters
    is clusters/ARMv8_Cortex_A53 0; is clusters/ARMv8_Cortex_A72 1; is cpu/1/cluster 1
    count ARMv8_Cortex_A53_ccnt
    count ARMv8_Cortex_A72_cnt3 0x11
    before=$(taskset -c 0 cat $rig/squat)
    wander() {
        ./known_loop 100000 & worker=$!
        for cpu in 0 1 0 1; do
            taskset -pc $cpu $worker >/dev/null
            sleep 0.1
            taskset -c $cpu sh -c "echo 1 >$rig/power_down"
        done
        kill $worker
        echo 1 >$rig/annotate
    }
    record clusters 500 wander
    [ "$(taskset -c 0 cat $rig/squat)" = "$before" ] || fail 'the registers were not restored'

    taskset -c 1 sh -c "echo 1 >$rig/squat"
    running=$(taskset -c 1 cat $rig/squat)
    exec 3<$G/buffer
    refused busy "echo 1 >$G/enable"
    grep 'A72_cnt3 cannot count on CPU 1: something else is running the PMU' $G/error
    [ "$(taskset -c 1 cat $rig/squat)" = "$running" ] || fail 'a running PMU was touched'
    exec 3<&-
    unload
"""


@pytest.fixture(scope="module")
def rigged(board):
    return shell(board, RIGGED, ["known_loop"], no_pmu_node=True, module=["rigged"])


@pytest.mark.boards("arm64")
def test_each_cluster_counts_in_its_own_set_across_power_down(rigged, gator):
    info = gator.info(rigged.folder / "clusters")
    assert [cpu["core"] for cpu in info["cpus"]] == ["Cortex-A53", "Cortex-A72"]
    little, big = (info["counter_details"][f"ARMv8_Cortex_{name}"]["per_cpu"]
                   for name in ("A53_ccnt", "A72_cnt3"))
    assert not any(little[1:]) and not big[0]
    for cycles in little[0], big[1]:
        assert 0.4e9 < cycles <= info["duration_ns"]


@pytest.mark.boards("arm64")
def test_kernel_code_can_annotate(rigged, gator):
    assert gator.info(rigged.folder / "clusters")["annotation_messages"] == 6
    report = gator("report", rigged.folder / "clusters").stdout
    assert all(word in report for word in ("mark", "caption", "text"))


@pytest.mark.boards("arm11")
@pytest.mark.parametrize("no_pmu_node", [False, True])
def test_dead_counters_are_reported_while_stacks_are_sampled(board, gator, no_pmu_node):
    boot = shell(board, """
        load
        grep '^ARM_ARM11_ccnt: the cycle counter never moves' $G/notices
        grep '^ARM_ARM11_cnt: the event counters never move' $G/notices
        [ ! -e $G/events/ARM_ARM11_ccnt ] && [ ! -e $G/events/ARM_ARM11_cnt0 ] || fail offered
        record stacks 1000 ./known_loop 1000
    """, ["known_loop"], no_pmu_node=no_pmu_node)
    stacks = gator.folded(boot.folder / "stacks", "--sysroot", boot.sysroot, "--no-inline")
    assert any(stack[-2:] == ("main", "known_loop") for stack in stacks), stacks

    code = run(["arm-linux-gnueabi-objdump", "-d", BUILD / "arm11/gator.module/driver/pmu/arm11.o"])
    accesses = set(re.findall(r"(mrc|mcr)\s+(\d+), (\d), \w+, (cr\d+), (cr\d+), \{(\d)\}", code.stdout))
    assert accesses == {(verb, "15", "0", "cr15", "cr12", op2) for verb, op2 in
                        [("mcr", "0"), ("mrc", "0"), ("mrc", "1"), ("mrc", "2"), ("mrc", "3")]}

# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The module under stress. The board's runner fails a boot whose kernel log is not clean."""

import re

import pytest

from tests.lib.module import assert_accounted, shell

STRESS = """
    load
    [ ! -d $G/events/${P}_ccnt ] || count ${P}_ccnt
    count Linux_page_faults
    count Linux_net_rx
    echo 2000 >$G/tick
    ./hostile races
    ./hostile scribble
    storm() {
        yes 'a flood of annotations' | head -n 20000 >$G/annotate
        for task in chains mappings forks; do ./hostile $task & tasks="${tasks:-} $!"; done
        timeout 1 yes 'and more of them' >$G/annotate || true
        refused gator 'rmmod gator'
        wait $tasks
    }
    record storm 2000 storm
    for i in 1 2 3 4 5; do
        sh -c "exec 3<$G/buffer; echo 1 >$G/enable; exec cat <&3 >/dev/null" & victim=$!
        until [ "$(cat $G/enable)" = 1 ]; do :; done
        if [ $i = 3 ] && [ -e /sys/devices/system/cpu/cpu1/online ]; then
            echo 0 >/sys/devices/system/cpu/cpu1/online || true
        fi
        kill -9 $victim; wait $victim || true
        is enable 0
    done
    unload
"""


@pytest.mark.essential
def test_the_module_withstands_races_storms_and_garbage(board, gator):
    boot = shell(board, STRESS, ["hostile"])
    info = gator.info(boot.folder / "storm")
    assert not info["damaged_frames"] and info["annotation_messages"] > 1000
    assert_accounted(info)


@pytest.mark.lengthy
@pytest.mark.boards("arm64")
def test_500_cycles_of_load_capture_and_unload_leak_nothing(board):
    boot = shell(board, """
        cycles() {
            for i in $(seq $1); do
                load
                echo 1 >$G/events/${P}_ccnt/enabled
                begin 10000
                echo note >$G/annotate
                head -c 2000 <&3 >/dev/null
                exec 3<&-
                unload
            done
            sleep 5
            echo 3 >/proc/sys/vm/drop_caches
            grep -E '^(SUnreclaim|VmallocUsed|Percpu):' /proc/meminfo
        }
        cycles 20 >before
        cycles 500 >after
    """, icount=True)
    before, after = (sum(map(int, re.findall(r"\d+", boot.text(name))))
                     for name in ("before", "after"))
    # A leak of 512 bytes in each cycle would show.
    assert after - before < 250, (boot.text("before"), boot.text("after"))

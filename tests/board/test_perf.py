# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The perf source on the boards."""

import re

import pytest

from tests.lib.shares import EXPECTED, busiest, split_shares

WITH_PMU = ("arm64", "arm64-6.12", "arm64-rt", "armhf")
TRANSFER = 4 << 20


class Captures:
    def __init__(self, gator, boot):
        self.gator, self.boot = gator, boot

    def info(self, name):
        return self.gator.info(self.boot.folder / f"{name}.apc")

    def stacks(self, name):
        return self.gator.folded(self.boot.folder / f"{name}.apc", "--sysroot", self.boot.sysroot)


@pytest.fixture(scope="module")
def exact(board, gator):
    """One boot in which instructions are counted, and time repeats."""
    files = ["split", "known_loop"]
    script = f"""
        perf() {{ name=$1; shift; gatord --source perf -o "$name.apc" "$@"; }}
        transfer() {{
            gatord --source "$1" -o "bytes-$1.apc" -C Linux_net_rx,Linux_net_tx -A sh -c '
                nc -l -p 9000 -e sh -c "cat >/dev/null" &
                until grep -q ":2328 " /proc/net/tcp*; do sleep 0.1; done
                head -c {TRANSFER} /dev/zero | nc 127.0.0.1 9000; wait'
        }}
        perf process -r 10000 -A ./split 100
        perf system -r 10000 -S yes -C cycles,instructions -A sh -c 'sleep 0.2; ./split 100'
        transfer perf
    """
    if board.kind in WITH_PMU:
        script += """
        prefix=$(gatord -R counters.xml | sed -n 's/.*name="\\(.*\\)_ccnt".*/\\1/p' | head -n 1)
        six=$(for slot in 0 1 2 3 4 5; do echo "${prefix}_cnt$slot:8"; done | paste -sd ,)
        perf totals -C instructions,cycles -A sh -c './known_loop 50; ./known_loop 50'
        perf period -C cycles/period=100000 -A ./split 60
        perf shared -r none -C "$six" -A gatord --source perf -o /tmp/rival.apc -r none -C "$six" \\
            -A ./known_loop 150
        perf tracepoint -S yes -C syscalls:sys_enter_sync -A sh -c 'sync; sync; sync'
        """
    else:
        script = script.replace(" -C cycles,instructions", "")
    if board.name.startswith("arm64"):
        narrow = board.scratch / "split32"
        narrow.write_bytes(type(board)("armhf", board.scratch).program("split").read_bytes())
        narrow.chmod(0o755)
        files.append(narrow)
        script += "perf narrow -r 10000 -A ./split32 60\n"
    script += """
        insmod /gator.ko
        gatord --source module -o module.apc -r 10000 -A ./split 100
        transfer module
    """
    return Captures(gator, board.run(script, files, icount=True))


def test_module_and_perf_agree_within_two_points(exact):
    module = split_shares(exact.stacks("module"))
    assert exact.info("module")["source"] == "module"
    for name in "process", "system":
        info = exact.info(name)
        assert (info["source"], info["lost"]) == ("perf", 0) and info["unmapped_samples"] < 3
        shares = split_shares(exact.stacks(name))
        assert shares == pytest.approx(module, abs=2) and shares == pytest.approx(EXPECTED, abs=2)
    assert busiest(exact.stacks("process"))[-3:] == ("run_rounds", "call_sixty", "sixty")


@pytest.mark.parametrize("source", ["perf", "module"])
def test_byte_counters_match_a_known_transfer(exact, source):
    counters = exact.info(f"bytes-{source}")["counters"]
    for name in "Linux_net_rx", "Linux_net_tx":
        assert TRANSFER <= counters[name] < TRANSFER * 1.25


@pytest.mark.boards(*WITH_PMU)
def test_totals_of_children_are_exact(exact):
    info = exact.info("totals")
    assert 100e6 < info["totals"]["instructions"] < 106e6
    assert not any(counter["estimated"] for counter in info["counter_details"].values())


@pytest.mark.boards(*WITH_PMU)
def test_overflow_takes_the_samples(exact):
    assert split_shares(exact.stacks("period")) == pytest.approx(EXPECTED, abs=2)
    assert exact.info("period")["samples"] == pytest.approx(610, rel=0.05)


@pytest.mark.boards(*WITH_PMU)
def test_multiplexed_counts_are_scaled_and_marked(exact):
    info = exact.info("shared")
    assert any(counter["estimated"] for counter in info["counter_details"].values())
    slots = [total for name, total in info["counters"].items() if re.search(r"_cnt\d$", name)]
    assert slots == pytest.approx([160e6] * 6, rel=0.1)


@pytest.mark.boards(*WITH_PMU)
def test_a_tracepoint_counts(exact):
    assert exact.info("tracepoint")["counters"]["Linux_tracepoint_cnt0"] == 3


@pytest.mark.boards("arm64", "arm64-6.12", "arm64-rt")
def test_a_32_bit_program_unwinds(exact):
    stacks = exact.stacks("narrow")
    assert split_shares(stacks) == pytest.approx(EXPECTED, abs=2)
    assert busiest(stacks)[-3:] == ("run_rounds", "call_sixty", "sixty")


@pytest.mark.boards(*WITH_PMU)
def test_a_cpu_that_comes_and_goes_is_followed(board, gator):
    captures = Captures(gator, board.run("""
        online=/sys/devices/system/cpu/cpu1/online
        cycle="echo 0 >$online; echo 1 >$online"
        work="taskset 2 ./timed_split 200000"
        gatord --source perf -o system.apc -S yes -C cycles -A sh -c \\
            "$cycle; $cycle; $cycle; $cycle; $cycle; $work"
        echo 0 >$online
        gatord --source perf -o process.apc -C cycles -A sh -c "echo 1 >$online; $work"
    """, ["timed_split"]))
    for name in "system", "process":
        info = captures.info(name)
        assert any("sixty" in stack for stack in captures.stacks(name))
        assert info["cpus"][1]["samples"] > 10
        # An emulated cycle is a nanosecond.
        assert 0.19e9 < info["totals"]["cycles"] < 2.02 * info["duration_ns"]

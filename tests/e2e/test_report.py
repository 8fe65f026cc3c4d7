# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""gator info and gator report, on made-up captures whose right answers are known."""

import os
import re

import pytest

from tests.lib.made_capture import (CUT, IO, LOST, LOST_EVENTS, MISSED, MS, PREEMPT, SLEEP,
                                    MadeCapture, by, table)

CYCLES, INSTRUCTIONS, REFILLS = 13, 15, 17


def two_clusters(hot=60):
    """app runs for 100 ms on CPU 0. On CPU 1, another core type, db runs for 50 ms and then none."""
    made = MadeCapture()
    for offset, prefix in ((0, "ARMv8_Cortex_A53"), (10, "ARMv8_Cortex_A72")):
        made.counter(CYCLES + offset, f"{prefix}_ccnt", 0x11)
        made.counter(INSTRUCTIONS + offset, f"{prefix}_cnt0", 0x08)
        made.counter(REFILLS + offset, f"{prefix}_cnt1", 0x03)
    made.thread(0, 10, "app")
    made.thread(0, 20, "db")
    made.thread(0, 21, "worker", pid=20)
    made.switch(0, 10)
    made.switch(0, 21, cpu=1)
    for tick in range(1, 101):
        time = tick * MS
        fast = tick <= hot
        made.sample(time, 10, "main;parse;scan" if fast else "main;walk;walk;chase")
        made.values(time, {CYCLES: 1000, INSTRUCTIONS: 2000 if fast else 250,
                           REFILLS: 1 if fast else 50})
        made.sample(time, 21 if tick <= 50 else 0, "query;scan" if tick <= 50 else "rest", cpu=1)
        if tick <= 50:
            made.values(time, {CYCLES + 10: 1000, INSTRUCTIONS + 10: 2000}, cpu=1)
    made.switch(50 * MS, 0, cpu=1)
    made.switch(100 * MS, 0)
    made.switch(100 * MS, 0, cpu=1)
    return made


@pytest.fixture(scope="module")
def capture(tmp_path_factory):
    return two_clusters().write(tmp_path_factory.mktemp("report") / "x.apc")


def test_info(gator, capture):
    info = gator.info(capture)
    assert [info[key] for key in ("samples", "lost", "complete", "source", "duration_ns")] == [
        200, 0, True, "module", 100 * MS]
    assert info["counters"]["ARMv8_Cortex_A53_cnt0"] == 130_000
    assert info["counter_details"]["ARMv8_Cortex_A53_cnt0"]["label"] == "instructions"
    assert info["counter_details"]["ARMv8_Cortex_A53_cnt0"]["event"] == 8
    assert info["totals"] == {"cycles": 150_000, "instructions": 230_000, "L1D_CACHE_REFILL": 2060}
    assert info["counters_without_values"] == ["ARMv8_Cortex_A72_cnt1"]
    assert info["achieved_rate_hz"] == 1000
    assert "230,000" in gator("info", capture.with_suffix(""), "--check").stdout


def test_overview_leaves_idle_out_and_sums_clusters(gator, capture):
    report = gator("report", capture).stdout
    assert re.search(r"^Idle +25.0%", report, re.M)
    functions = by(table(report, "Functions"), "Function")
    assert "rest" not in functions
    assert functions["scan"] == {
        "Self": "73.3%", "Total": "73.3%", "Samples": "110", "~cycles": "110k",
        "~instructions": "220k", "~L1D_CACHE_REFILL": "60", "~IPC": "2.00",
        "~L1D_CACHE MPKI": "0.27", "Function": "scan", "Library": "[kernel]"}
    assert functions["walk"]["Total"] == "26.7%", "recursion counts once"
    processes = by(table(report, "Processes"), "Process")
    assert (processes["db"]["CPU time"], processes["db"]["PID"]) == ("50.0 ms", "20")
    assert processes["app"]["IPC"] == "1.30"
    assert "estimates" in report and "interrupts masked" in report


def test_callers_and_callees(gator, capture):
    report = gator("report", capture, "--callers", "scan", "--callees", "main").stdout
    assert {row["Caller"]: row["Samples"] for row in table(report, "Callers")} == {
        "parse": "60", "query": "50"}
    assert {row["Callee"]: row["Share"] for row in table(report, "Callees")} == {
        "parse": "60.0%", "walk": "40.0%"}
    assert "scan" in gator("report", capture, "--callers", "sca", status=1).stderr


def test_sort_by_a_counter(gator, capture):
    rows = table(gator("report", capture, "--sort", "l1d_cache_refill").stdout, "Functions")
    assert (rows[0]["Function"], rows[0]["Self"]) == ("chase", "97.1%")
    assert "cycles" in gator("report", capture, "--sort", "bus", status=1).stderr


@pytest.mark.parametrize("options, samples", [
    (["--process", "db"], 50), (["-p", "10,20"], 150), (["--thread", "worker"], 50),
    (["--cpu", "1"], 100), (["--from", "10ms", "--to", "0.02", "--cpu", "0"], 10),
    (["--process", "nobody"], 0)])
def test_filters(gator, capture, options, samples):
    assert gator.folded(capture, *options).total() == samples
    assert f"it leaves {samples} of 200" in gator("report", capture, *options).stdout


def test_filtered_counter_totals(gator, capture):
    counters = by(table(gator("report", capture, "-p", "db").stdout, "Counters"), "Counter")
    assert counters["instructions"]["Value"] == "100,000"


def test_base(gator, capture, tmp_path):
    base = two_clusters(hot=30).write(tmp_path / "base.apc")
    report = gator("report", capture, "--base", base).stdout
    functions = by(table(report, "Functions"), "Function")
    assert (functions["scan"]["Points"], functions["chase"]["Points"]) == ("+20.0", "-20.0")
    assert by(table(report, "Counters"), "Counter")["instructions"]["Change"] == "+29.6%"


@pytest.mark.parametrize("order", [1, -1])
def test_a_sample_has_the_name_of_its_time(gator, tmp_path, order):
    made = MadeCapture()
    made.thread(0, 10, "sh")
    made.switch(0, 10)
    made.sample(1 * MS, 10, "a")
    made.thread(2 * MS, 10, "app")
    made.thread(2 * MS, 11, "helper", pid=10)
    made.sample(3 * MS, 11, "b", cpu=1)
    made.add(3, 0, 2, 4 * MS, 10, "renamed")
    made.sample(5 * MS, 11, "c", cpu=1)
    made.exit(6 * MS, 11)
    made.sample(6 * MS + 1, 11, "exiting", cpu=1)
    made.exit(6 * MS, 10)
    made.switch(6 * MS, 0)
    made.thread(7 * MS, 11, "other")
    made.thread(7 * MS, 10, "reused", pid=11)
    made.sample(8 * MS, 10, "d")
    made.frames = made.frames[::order]
    capture = made.write(tmp_path / "x.apc")
    assert set(gator.folded(capture)) == {
        ("sh", "a"), ("app", "b"), ("renamed", "c"), ("renamed", "exiting"), ("other", "d")}
    rows = by(table(gator("report", capture, "--by", "process").stdout, "Processes"), "Process")
    assert [rows[name]["CPU time"] for name in ("sh", "app", "renamed")] == ["2.00 ms"] * 3


def test_loss_comes_first_and_belongs_to_no_thread(gator, tmp_path):
    made = MadeCapture()
    made.counter(CYCLES, "ARMv8_Cortex_A53_ccnt", 0x11)
    made.thread(0, 10, "app")
    made.switch(0, 10, cpu=1)
    made.sample(MS, 10, "f", cpu=1)
    made.values(MS, {CYCLES: 100}, cpu=1)
    made.switch(MS, 0, PREEMPT, cpu=1)
    made.values(9 * MS, {CYCLES: 800, LOST: 7, LOST_EVENTS: 2}, cpu=1)
    made.switch(9 * MS, 10, PREEMPT, cpu=1)
    made.sample(9 * MS, 10, "f", cpu=1)
    made.values(10 * MS, {MISSED: 1}, cpu=0)
    capture = made.write(tmp_path / "x.apc")

    info = gator.info(capture)
    assert (info["lost"], info["totals"]["cycles"]) == (8, 900)
    assert info["cpus"][1]["loss"] == {"buffer_full": 7, "missed": 0, "events": 2}
    gator("info", capture, "--check", status=3)
    report = gator("report", capture).stdout
    assert re.match(r"Warning: 8 of 10 samples .*CPU 1: 7.*CPU 0: 1", report)
    assert "Idle" not in report and re.search(r"^Gaps +8.00 ms", report, re.M)
    process = table(report, "Processes")[0]
    assert (process["CPU time"], process["cycles"]) == ("2.00 ms", "100")
    assert table(report, "Functions")[0]["~cycles"] == "100"
    assert table(gator("report", capture, "--off-cpu").stdout, "Time off")[0]["Off CPU"] == "0"


def test_off_cpu(gator, tmp_path):
    made = MadeCapture()
    made.thread(0, 10, "app")
    for time, tid, reason, cpu in [(0, 10, SLEEP, 0), (1, 0, SLEEP, 0), (11, 10, SLEEP, 1),
                                   (12, 0, PREEMPT, 1), (15, 10, SLEEP, 0), (16, 0, IO, 0),
                                   (36, 10, SLEEP, 0), (37, 0, SLEEP, 0), (99, 0, SLEEP, 0)]:
        made.switch(time * MS, tid, reason, cpu)
    made.exit(37 * MS - 1, 10)
    row = table(gator("report", made.write(tmp_path / "x.apc"), "--off-cpu").stdout, "Time off")[0]
    assert [row[title] for title in ("On CPU", "Sleeping", "Runnable", "I/O wait", "Waits")] == [
        "4.00 ms", "10.0 ms", "3.00 ms", "20.0 ms", "3"]


def test_kernel_time_that_was_not_sampled(gator, tmp_path):
    made = MadeCapture(kernel="excluded", scope="process", source="perf")
    made.thread(0, 10, "dd")
    made.switch(0, 10)
    for tick in range(25):
        made.sample(tick * MS, 10, "copy")
    made.switch(100 * MS, 0)
    rows = table(gator("report", made.write(tmp_path / "x.apc")).stdout, "Functions")
    assert [(row["Function"], row["Self"]) for row in rows] == [
        ("[kernel, not sampled]", "75.0%"), ("copy", "25.0%")]


def test_triggered_samples_multiplexing_and_a_slow_timer(gator, tmp_path):
    made = two_clusters()
    made.values(MS, {made.counter(4, "gator_multiplexed"): INSTRUCTIONS})
    made.attributes["gator.rate"] = "4000"
    capture = made.write(tmp_path / "x.apc")
    assert gator.info(capture)["counter_details"]["ARMv8_Cortex_A53_cnt0"]["estimated"]
    report = gator("report", capture).stdout
    assert re.search(r"instructions +~230,000 .*estimate", report)
    assert "gator_multiplexed" not in report and "4,000 Hz (1,000 Hz achieved)" in report

    made.attributes["gator.trigger"] = f"{REFILLS}/500"
    report = gator("report", made.write(capture)).stdout
    assert "one for every 500 L1D_CACHE_REFILL" in report
    assert by(table(report, "Functions"), "Function")["chase"]["~L1D_CACHE_REFILL"] == "20.0k"


def test_annotations_and_hostile_names(gator, tmp_path):
    made = MadeCapture()
    made.thread(0, 10, b"a;\x1b[2J\n\xff\xc2\x9b")
    made.sample(MS, 10, [(made.cookie(b"/\x1b]0;x\x07"), 64), CUT])
    made.annotate(1 * MS, 10, b"loading \x07\n")
    made.annotate(4 * MS, 10, b"\x1c\x06\0\0\0\0\0\0")
    made.annotate(5 * MS, 10, b"\x1c\x05\x04\0done")
    made.files["command"] = b"./\x1b[1m\0"
    capture = made.write(tmp_path / "x.apc")
    for command in (["report"], ["report", "--by", "thread,library", "--missing"], ["info"],
                    ["info", "--json"], ["export", "-f", "folded"], ["export", "-f", "trace-json"]):
        result = gator(*command, capture)
        assert not re.search("[\0-\x09\x0b-\x1f\x7f-\x9f]", result.stdout + result.stderr), command
    (stack,) = gator.folded(capture)
    assert len(stack) == 3 and stack[1] == "[cut stack]"
    rows = table(gator("report", capture).stdout, "Annotations")
    assert [(row["Kind"], row.get("Length"), row["Text"]) for row in rows] == [
        ("text", "3.00 ms", "loading \\x07"), ("marker", None, "done")]


def test_bare_file_and_cut_captures(gator, tmp_path):
    made = two_clusters()
    bare = tmp_path / "data"
    bare.write_bytes(made.data())
    assert gator.info(bare)["totals"]["cycles"] == 150_000
    gator("info", bare, "--check")
    assert gator.folded(bare)[("db", "[kernel]", "[kernel]")] == 50

    capture = made.write(tmp_path / "x.apc")
    os.truncate(capture / "0000000000", len(made.data()) - 1)
    assert gator("report", capture).stdout.startswith("Warning: The capture is incomplete")
    assert gator.info(capture)["samples"] == 200
    (made.write(capture) / "complete").unlink()
    gator("info", capture, "--check", status=3)


def test_what_is_not_a_capture(gator, tmp_path):
    assert "No such file" in gator("info", tmp_path / "none", status=1).stderr
    assert "not a capture" in gator("info", tmp_path, status=1).stderr
    (tmp_path / "text").write_text("hello, world\n" * 10)
    assert "not a capture" in gator("report", tmp_path / "text", status=1).stderr
    made = MadeCapture()
    made.files["format"] = b"gator capture 2\n"
    assert "version 2" in gator("report", made.write(tmp_path / "new.apc"), status=1).stderr


@pytest.mark.parametrize("arguments", [
    ["report", "--by", "colour"], ["report", "--from", "soon"], ["report", "--cpu", "3-1"],
    ["report", "--from", "2", "--to", "1"], ["report", "-n", "-1"], ["report", "another"],
    ["export"], ["export", "-f", "svg"], ["export", "-f", "csv", "--interval", "0"],
    ["export", "-f", "folded", "--interval", "1"]])
def test_wrong_usage(gator, capture, arguments):
    assert not gator(*arguments, capture, status=2).stdout

# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Each export, read back by a program that users would give it to."""

import csv
import io
import json
import os
import re
import urllib.parse
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.lib.made_capture import MS, MadeCapture
from tests.lib.process import run

FLAMEGRAPH = "/usr/share/perl5/Devel/NYTProf/flamegraph.pl"
ODD = '</b>"a,b\\ 12'
CYCLES, FREE, FORMULA = 13, 4, 6


@pytest.fixture(scope="module")
def capture(tmp_path_factory):
    made = MadeCapture()
    made.counter(CYCLES, "ARMv8_Cortex_A53_ccnt", 0x11)
    made.counter(FREE, "Linux_meminfo_memfree")
    made.counter(FORMULA, '=1+"1",2')
    made.thread(0, 10, "app")
    made.thread(0, 11, ODD, pid=10)
    made.thread(0, 20, ODD)
    for cpu, tid in enumerate((10, 11, 20)):
        made.switch(0, tid, cpu=cpu)
        made.values(0, {CYCLES: 0}, cpu)
        for tick in range(1, 101):
            made.sample(tick * MS, tid, "main;hot" if tick % 4 else "main;cold", cpu)
            made.values(tick * MS, {CYCLES: 1001 if tick % 4 else 7}, cpu)
        made.switch(100 * MS, 0, cpu=cpu)
    made.values(10 * MS, {FREE: 4000, FORMULA: 3})
    made.values(60 * MS, {FREE: 2000})
    made.annotate(20 * MS, 10, b"phase one\n")
    made.annotate(50 * MS, 10, b"phase two\n\x1c\x05\x04\0mark")
    return made.write(tmp_path_factory.mktemp("export") / "x.apc")


def test_flamegraph_reads_folded(gator, capture, tmp_path):
    gator("export", capture, "--format", "folded", "-o", tmp_path / "folded")
    assert len((tmp_path / "folded").read_text().splitlines()) == 4
    result = run(["perl", FLAMEGRAPH, tmp_path / "folded"])
    assert "Ignored" not in result.stderr
    titles = [title.text for title in ElementTree.fromstring(result.stdout).findall(".//{*}title")]
    for expected in ("all (300 samples", "app (200 samples", "hot (150 samples", "cold (25 samples"):
        assert any(title.startswith(expected) for title in titles), expected
    assert gator.folded(capture, "--weight", "cycles")[("app", "main", "cold")] == 350


def pprof_top(path, *options):
    text = run(["go", "tool", "pprof", "-top", "-nodefraction=0", *options, path]).stdout
    return {name: (flat, total) for flat, total, name in
            re.findall(r"^ *(\S+) +\S+% +\S+% +(\S+) +\S+% +(.*)$", text, re.M)}


def test_go_reads_pprof(gator, capture, tmp_path):
    path = tmp_path / "x.pb.gz"
    gator("export", capture, "--format", "pprof", "-o", path)
    assert pprof_top(path) == {"hot": ("225", "225"), "cold": ("75", "75"), "main": ("0", "300")}
    assert pprof_top(path, "-sample_index=cpu")["main"] == ("0", "300ms")
    assert pprof_top(path, "-sample_index=cycles")["main"][1] == str(
        gator.info(capture)["totals"]["cycles"])
    assert pprof_top(path, "-tagfocus=process=^app$")["hot"][0] == "150"
    gator("export", capture, "--format", "pprof", "--from", "0", "--to", "5ms", "-o", path)
    assert pprof_top(path)["main"][1] == "12"


def test_chrome_reads_trace_json(gator, capture, tmp_path):
    """The viewer of chrome://tracing comes with Go's sources."""
    trace = gator("export", capture, "--format", "trace-json", "--interval", "4ms").stdout
    viewer = Path(run(["go", "env", "GOROOT"]).stdout.strip(), "src/cmd/trace/static")
    code = re.findall(r"<script>(.*?)</script>",
                      (viewer / "trace_viewer_full.html").read_text(), re.S)
    (tmp_path / "viewer.js").write_text("\n".join(code))
    (tmp_path / "trace.js").write_text(f"const TRACE = {json.dumps(trace)};")
    scripts = [viewer / "webcomponents.min.js", tmp_path / "viewer.js", tmp_path / "trace.js",
               Path(__file__).with_name("trace_viewer.js")]
    (tmp_path / "page.html").write_text(
        "<meta charset=utf-8><body>" + "".join(f'<script src="{s}"></script>' for s in scripts))
    page = run(["chromium", "--headless", "--disable-gpu", "--disable-background-networking",
                "--disable-component-update", "--no-first-run", f"--user-data-dir={tmp_path}/user",
                *(["--no-sandbox"] if os.geteuid() == 0 else []), "--dump-dom",
                (tmp_path / "page.html").as_uri()]).stdout
    seen = json.loads(urllib.parse.unquote(re.search(r"RESULT:([^<]*)", page)[1]))

    assert seen["warnings"] == []
    threads = {(thread.get("process"), thread.get("name")): thread for thread in seen["threads"]}
    assert threads["CPUs", "CPU 1"]["slices"] == [[ODD, 0, 100]]
    assert sum(name == "hot" for name, _, _ in threads["app", ODD]["slices"]) == 75
    assert threads["app", "app"]["ranges"] == [["phase one", 20, 30], ["phase two", 50, 50]]
    assert seen["markers"] == ["mark"]
    assert seen["counters"]["cycles a second, CPU 2"][0] == pytest.approx(3010 / 0.004)
    assert seen["counters"]["Linux_meminfo_memfree [B]"] == [4000, 2000]


@pytest.mark.parametrize("interval, rows", [("25ms", 4), ("0.007", 15), ("100us", 1000), ("1s", 1)])
def test_csv_adds_up(gator, capture, interval, rows):
    text = gator("export", capture, "--format", "csv", "--interval", interval).stdout
    table = list(csv.DictReader(io.StringIO(text)))
    assert len(table) == rows
    assert sum(int(row["ARMv8_Cortex_A53_ccnt (cycles)"]) for row in table) == 225 * 1001 + 75 * 7
    assert sum(int(row["'=1+\"1\",2"]) for row in table) == 3


def test_csv_levels_and_cpus(gator, capture):
    text = gator("export", capture, "-f", "csv", "--interval", "20ms", "--per-cpu", "--cpu", "2",
                 "--from", "30ms", "--to", "80ms").stdout
    table = list(csv.DictReader(io.StringIO(text)))
    assert [(row["time_s"], row["interval_s"], row["Linux_meminfo_memfree [B]"]) for row in table
            ] == [("0.03", "0.02", "4000"), ("0.05", "0.02", "3000"), ("0.07", "0.01", "2000")]
    assert [name for name in table[0] if "cycles" in name] == [
        "ARMv8_Cortex_A53_ccnt (cycles) CPU 2"]


def test_a_burst_after_silence_stays_where_it_was(gator, tmp_path):
    made = MadeCapture()
    made.values(0, {made.counter(CYCLES, "ARMv8_Cortex_A53_cnt0", 0x03): 0})
    for tick in range(1, 41):
        made.sample(tick * MS, 10, "f")
    made.values(35 * MS, {CYCLES: 900})
    text = gator("export", made.write(tmp_path / "x.apc"), "-f", "csv", "--interval", "10ms").stdout
    assert [line.split(",")[2] for line in text.splitlines()[1:]] == ["0", "0", "0", "900"]


def test_a_failure_spoils_no_file(gator, capture, tmp_path):
    old = tmp_path / "old"
    old.write_text("kept")
    assert "--interval" in gator("export", capture, "-f", "csv", "--interval", "1ns", "-o", old,
                                 status=1).stderr
    assert old.read_text() == "kept" and list(tmp_path.iterdir()) == [old]
    gator("export", capture, "-f", "folded", "-o", capture / "0000000000", status=1)
    assert gator.info(capture)["samples"] == 300
    assert "No space" in gator("export", capture, "-f", "folded", "-o", "/dev/full",
                               status=1).stderr
    gator("report", capture, "-o", old)
    assert "hot" in old.read_text() and old.stat().st_mode & 0o077 == 0

# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The HTML report, `gator live` and `gator serve`. docs/performance.md gives the methods."""

import os
import random
import statistics
import struct
import time
from collections.abc import Iterator
from pathlib import Path

from bench.emulated import stream_samples
from bench.frame import Bench, Row, Unfair, measure
from tests.lib import replay
from tests.lib.board import Board
from tests.lib.browser import Browser
from tests.lib.made_capture import MS, MadeCapture, pack
from tests.lib.observe import cpu_seconds, peak_memory, status
from tests.lib.paths import GATOR
from tests.lib.process import wait_until
from tests.lib.programs import build
from tests.lib.watching import Live, Serve, Stage

CPUS = 4
TICKS = 600_000
TARGETS = 100
TAPE_SECONDS = 60
RATE = 1009
WINDOW = 30

# The median time in milliseconds from a change of the view until it has been drawn.
STEPS = """
    const times = [];
    for (let step = 0; step < 40; step++) {{
        await new Promise(resolve => setTimeout(resolve, {rest}));
        const start = performance.now();
        {change};
        do
            await new Promise(resolve => requestAnimationFrame(() => setTimeout(resolve)));
        while (!({done}));
        times.push(performance.now() - start);
    }}
    return times.sort((a, b) => a - b)[20];
"""


def write_long_capture(folder: Path) -> Path:
    """Ten busy minutes: 20,000 stacks of 3,000 functions, 200 threads and two counters."""
    chance = random.Random(1)
    made = MadeCapture()
    keys = made.counter(20, "ARMv8_Cortex_A53_ccnt"), made.counter(22, "ARMv8_Cortex_A53_cnt0", 8)
    paths = ["main"]
    while len(paths) < 20_000:
        caller = chance.choice(paths[-len(paths) // 2:])
        paths.append(f"{caller};function_{chance.randrange(3000)}")
    stacks = [pack(*(field for entry in made.kernel_stack(path) for field in entry), 1)
              for path in paths]
    for tid in range(100, 300):
        made.thread(0, tid, f"worker-{tid}", pid=tid // 25 * 25)
    made.write(folder)
    with open(folder / "0000000000", "ab") as data:
        for cpu in range(CPUS):
            tid, who = 0, b""
            for tick in range(TICKS):
                when = tick * MS + chance.randrange(5000)
                frames = []
                if tick % 4 == 0:
                    tid = 100 + cpu + CPUS * int(50 * chance.random() ** 3)
                    who = pack(-1, made.pids[tid], tid)
                    frames.append(pack(7, cpu, 1, max(when - MS // 2, 0), tid, chance.randrange(3)))
                frames.append(pack(5, cpu, 0, when, keys[0], chance.randrange(10**6, 2 * 10**6),
                                   keys[1], chance.randrange(2 * 10**6)))
                frames.append(pack(2, cpu, when) + who
                              + stacks[int(len(stacks) * chance.random() ** 2)])
                data.writelines(struct.pack("<I", len(frame)) + frame for frame in frames)
    return folder


def html(bench: Bench) -> Iterator[Row]:
    capture = write_long_capture(bench.scratch / "long.apc")
    page = bench.scratch / "long.html"
    usages = [measure([GATOR, "report", capture, "--html", page]) for _ in range(bench.rounds)]
    yield Row("HTML of 2.4 M samples: seconds to write",
              statistics.median(usage.wall_s for usage in usages))
    yield Row("HTML: megabytes", page.stat().st_size / 1e6)
    with Browser() as browser:
        openings = []
        for _ in range(bench.rounds):
            browser.open(page.as_uri())
            openings.append(browser.evaluate(
                "await new Promise(requestAnimationFrame); return performance.now() / 1000"))
        if browser.text("#samples") != f"{CPUS * TICKS:,} samples":
            raise Unfair(f"the page shows {browser.text('#samples')}")
        yield Row("HTML: seconds to open", statistics.median(openings), target=3)
        yield Row("HTML: ms for a step of zoom", browser.evaluate(STEPS.format(
            rest=0, change="view.zoom(step < 20 ? 0.6 : 1 / 0.6)", done="true")), target=50)
        yield Row("HTML: ms from selecting half to its flame graph and table",
                  browser.evaluate(STEPS.format(
                      rest=500,
                      change="document.getElementById('samples').textContent = '';"
                             "view.select(view.store.to * step / 600,"
                             "view.store.to * (300 + step) / 600)",
                      done="document.getElementById('samples').textContent")), target=200)
        browser.fail_on_errors()


def live(bench: Bench) -> Iterator[Row]:
    lags = []
    with (Browser() as browser, Stage() as stage,
          Live("-i", stage.pid, "-o", bench.scratch / "live.apc") as watcher):
        browser.open(watcher.address)
        time.sleep(3)
        for cue in range(20):
            time.sleep(random.random() / 2)
            start = time.perf_counter()
            stage.cue(f"cue{cue}")
            wait_until(lambda: browser.texts(f"canvas[aria-label$=cue{cue}]"), "the marker")
            lags.append(1000 * (time.perf_counter() - start))
    yield Row("live: ms from a marker to its drawing, median", statistics.median(lags))
    yield Row("live: the same, worst of 20", max(lags), target=500)


def resident_mb(pid: int) -> float:
    """Without mapped files, which the kernel takes back at will."""
    return int(status(pid, "RssAnon").split()[0]) * 1024 / 1e6


def live_for_an_hour(bench: Bench) -> Iterator[Row]:
    """New processes and new stacks keep coming, so that no table can settle."""
    work = ["sh", "-c", 'while "$0" 20 1000000; do sleep 0.1; done', build("interpreter")]
    ours, pages = [], []
    with (Browser() as browser,
          Live("-r", 10000, "-o", bench.scratch / "live.apc", "--", *work) as watcher):
        browser.open(watcher.address)
        for minutes in range(5, 61, 5):
            time.sleep(300)
            browser.fail_on_errors()
            ours.append(resident_mb(watcher.pid))
            pages.append(browser.heap_bytes() / 1e6)
            yield Row(f"live: megabytes of gator after {minutes} minutes", ours[-1])
            yield Row("live: and of the page", pages[-1])
    for name, sizes in (("gator", ours), ("the page", pages)):
        yield Row(f"live: peak of {name}, second half hour over first",
                  max(sizes[6:]) / max(sizes[:6]), target=1.1)


def tape_a_board(bench: Bench) -> tuple[replay.Tape, int]:
    """Returns a tape of a board with four CPUs, and the number of samples on it.

    Only half are busy, so that a host with two cores can emulate the timers of all four in time.
    """
    work = "while :; do /mnt/interpreter >/dev/null; done &\n" * (CPUS // 2)
    with Board("arm64", bench.scratch).serve(["interpreter"], f"insmod /gator.ko\n{work}",
                                            smp=CPUS) as boot:
        tape = replay.record(boot.port, TAPE_SECONDS, counters="default,system")
    stream = bench.scratch / "stream"
    stream.write_bytes(b"".join(body for _, _, body in tape.responses))
    return tape, stream_samples(stream)


def serve(bench: Bench) -> Iterator[Row]:
    tape, samples = tape_a_board(bench)
    # The emulator misses some periods. A faster tape and a longer window make up for them.
    seconds = samples / (CPUS * RATE)
    pace = TAPE_SECONDS / seconds
    tape.responses = [(when / pace, code, body) for when, code, body in tape.responses]
    yield Row("serve: pace of the tape, for 1 kHz on every CPU", pace)
    yield Row("serve: bytes a second from each target",
              sum(len(body) for _, _, body in tape.responses) / seconds)
    with (replay.Players(tape, TARGETS) as players,
          Serve(bench.scratch, "--window", round(WINDOW * pace), *players.addresses) as server):
        for thread in os.listdir(f"/proc/{server.pid}/task"):
            os.sched_setaffinity(int(thread), {max(os.sched_getaffinity(0))})
        scrapes = []
        while players.finished < TARGETS:
            time.sleep(5)
            start = time.perf_counter()
            server.get("/metrics")
            scrapes.append(1000 * (time.perf_counter() - start))
        time.sleep(1)
        arrived = sum(server.values("gator_samples_total"))
        if sum(server.values("gator_captures_total")) != TARGETS:
            raise Unfair(f"a target was lost:\n{server.output}")
        cpu, memory = cpu_seconds(server.pid), peak_memory(server.pid)
    yield Row(f"serve: samples of {TARGETS} targets that did not arrive",
              abs(TARGETS * samples - arrived), target=0)
    yield Row(f"serve: % of one core for {TARGETS} targets", 100 * cpu / seconds, target=100)
    yield Row("serve: ms of CPU a second for each target", 1000 * cpu / seconds / TARGETS)
    yield Row("serve: megabytes for each target", memory / 1e6 / TARGETS)
    yield Row("serve: ms for a scrape", statistics.median(scrapes))


PARTS = {"html": html, "live": live, "serve": serve, "long/live": live_for_an_hour}

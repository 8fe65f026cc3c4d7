# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The perf source and the doctor, for an ordinary user of this machine."""

import json
import os
import re
import signal
from collections import Counter
from pathlib import Path

import pytest

from tests.lib.chains import CUT
from tests.lib.observe import cpu_seconds, status
from tests.lib.process import Background, wait_until
from tests.lib.shares import EXPECTED, busiest, split_shares

PARANOID = int(Path("/proc/sys/kernel/perf_event_paranoid").read_text())


def record(user, *arguments):
    user.gator("record", "-o", "x.apc", *arguments)
    return user.gator.folded("x.apc")


def assert_split(stacks):
    assert split_shares(stacks) == pytest.approx(EXPECTED, abs=3)


@pytest.mark.parametrize("script", [
    "exec ./timed_split 1000000",
    "./timed_split 1000000; true",
    "./timed_split 20000 serial 50",
    "./timed_split 20000 parallel 50",
    "./timed_split 10000 serial 100",
    "sleep 1; ./timed_split 20000 serial 50",
    "sleep 1; ./timed_split 20000 parallel 50",
    "for i in $(seq 50); do ./timed_split 20000; done",
], ids=["exec", "child", "threads", "at once", "shorter", "late", "late at once", "processes"])
def test_shares_are_within_three_points(user, program, script):
    user.give(program("timed_split"))
    # Threads that run at once are sampled at random: 1.5 points of noise in 1,000 samples.
    stacks = Counter()
    for _ in range(8 if "parallel" in script else 2):
        stacks += record(user, "--force", "--", "sh", "-c", script)
        info = user.gator.info("x.apc")
        assert (info["source"], info["lost"], info["unmapped_samples"]) == ("perf", 0, 0)
    assert_split(stacks)
    assert {stack[0] for stack in stacks if "sixty" in stack} == {"timed_split"}
    assert info["samples"] == pytest.approx(1000, rel=0.15)


def test_a_library_is_followed_through_dlopen(user, program):
    library = user.give(program("split_library", link="shared"))
    stacks = record(user, "-r", "10000", "--", user.give(program("split_dlopen")), library, 2000)
    assert_split(stacks)
    assert busiest(stacks)[-3:] == ("run_rounds", "call_sixty", "sixty")


def test_pid_takes_existing_threads_and_children_and_nothing_else(user, program):
    user.give(program("timed_split"))
    script = "./timed_split 600000000 parallel 3; true"
    with Background(["sh", "-c", script], **user.options) as shell, \
            Background([user.give(program("known_loop")), 10000000], **user.options):
        children = Path(f"/proc/{shell.pid}/task/{shell.pid}/children")
        child = wait_until(children.read_text).strip()
        wait_until(lambda: len(os.listdir(f"/proc/{child}/task")) == 4)
        stacks = record(user, "-i", shell.pid, "-t", "1")
    assert {stack[0] for stack in stacks} == {"timed_split"}
    assert busiest(stacks)[-2:] == ("work", "sixty")


@pytest.mark.skipif(PARANOID < 2, reason="this user may sample the kernel")
def test_time_in_the_kernel_is_one_row(user):
    record(user, "--", "dd", "if=/dev/zero", "of=/dev/null", "bs=1M", "count=10000")
    row = re.search(r"(\d+\.\d+)%.*\[kernel, not sampled\]", user.gator("report", "x.apc").stdout)
    assert row and float(row[1]) > 80


@pytest.mark.skipif(PARANOID < 1, reason="this user may record the whole system")
def test_a_refusal_names_the_paranoid_level(user):
    refusal = user.gator("record", "-o", "x.apc", "-t", "1", status=1).stderr
    assert f"perf_event_paranoid is {PARANOID}" in refusal and "sysctl" in refusal


CARRIED = pytest.mark.parametrize("counters", [[], ["-C", "Linux_page_faults"]],
                                  ids=["plain", "carried"])


@CARRIED
def test_a_crowd_of_threads_loses_nothing(user, program, counters):
    user.give(program("timed_split"))
    record(user, "--unwind", "tables", *counters, "--", "./timed_split", 10000, "parallel", 200)
    info = user.gator.info("x.apc")
    assert (info["lost"], info["loss"]["events"]) == (0, 0)
    assert info["samples"] == pytest.approx(2000, rel=0.2)


@CARRIED
def test_a_stalled_agent_loses_copies_of_the_stack_but_no_sample(user, program, counters):
    user.give(program("timed_split"))
    script = "echo $$ > pid; until [ -e go ]; do :; done; exec ./timed_split 1500000"
    with user.gator.start("record", "-o", "x.apc", "--unwind", "tables", *counters, "--",
                          "sh", "-c", script) as recorder:
        pid = int(wait_until(lambda: (user.home / "pid").exists()
                             and (user.home / "pid").read_text()))
        agent = int(status(int(status(pid, "PPid")), "PPid"))
        wait_until(lambda: os.getsid(agent) != os.getsid(pid), "a session of gatord's own")
        (user.home / "go").touch()
        wait_until(lambda: status(pid, "Name") == "timed_split")
        os.kill(agent, signal.SIGSTOP)
        start = cpu_seconds(pid)
        wait_until(lambda: cpu_seconds(pid) > start + 0.6)
        os.kill(agent, signal.SIGCONT)
        assert recorder.wait() == 0
    info, stacks = user.gator.info("x.apc"), user.gator.folded("x.apc")
    assert (info["lost"], info["loss"]["events"]) == (0, 0)
    assert_split(stacks)
    own = {stack: count for stack, count in stacks.items() if stack[0] == "timed_split"}
    assert sum(own.values()) == pytest.approx(1500, rel=0.15)
    cut = sum(count for stack, count in own.items() if CUT in stack)
    assert 200 < cut == pytest.approx(info["counters"]["gator_lost_stacks"], abs=20)
    assert "gatord fell too far behind" in user.gator("report", "x.apc").stdout


@CARRIED
def test_a_loss_is_counted_and_what_it_hid_is_named_again(user, program, counters):
    """The agent is stopped while the ring fills, and while the last program starts."""
    user.give(program("timed_split"))
    user.give(program("known_loop"))
    script = ("echo waiting; until [ -e go ]; do sleep 0.05; done; ./timed_split 300000; "
              "(echo $BASHPID > pid; exec ./known_loop 10000000); true")
    command = [user.gatord_path, "-o", "x.apc", "-r", "10000", "-Z", "2", *counters,
               "-A", "bash", "-c", script]
    with Background(command, **user.options) as agent:
        agent.wait_for("waiting")
        os.kill(agent.pid, signal.SIGSTOP)
        (user.home / "go").touch()
        pid = wait_until(lambda: (user.home / "pid").exists() and (user.home / "pid").read_text())
        wait_until(lambda: cpu_seconds(int(pid)) > 0.2)
        os.kill(agent.pid, signal.SIGCONT)
        wait_until(lambda: cpu_seconds(int(pid)) > 0.6)
        os.kill(agent.pid, signal.SIGINT)
        agent.wait()
    info = user.gator.info("x.apc")
    assert info["lost"] > 3000 and info["loss"]["events"] > 0
    assert info["samples"] + info["lost"] == info["counters"]["gator_samples_taken"]
    stack = busiest(user.gator.folded("x.apc"))
    assert (stack[0], stack[-1]) == ("known_loop", "known_loop")
    user.gator("info", "--check", "x.apc", status=3)


def test_page_faults_can_take_the_samples(user):
    record(user, "-C", "Linux_page_faults/period=16", "--",
           "dd", "if=/dev/zero", "of=/dev/null", "bs=8M", "count=1", "conv=swab")
    info = user.gator.info("x.apc")
    faults = info["counters"]["Linux_page_faults"]
    assert info["trigger"] and info["samples"] == pytest.approx(faults / 16, abs=os.cpu_count())


def test_the_doctor_tries_each_ability(user):
    findings = {finding["ability"]: finding
                for finding in json.loads(user.gator("doctor", "--json").stdout)["findings"]}
    assert findings["perf-events"]["verdict"] == "ok"
    assert (findings["kernel-samples"]["verdict"] == "ok") == (PARANOID < 2)
    assert (findings["system-wide"]["verdict"] == "ok") == (PARANOID < 1)
    assert "/bin/sh" in findings["frame-pointers"]["cause"]
    assert "trial failed" not in findings["frame-pointers"]["cause"]

    text = " ".join(user.gator("doctor").stdout.split())
    counters = user.run(user.gatord_path, "-R", "counters.xml").stdout
    for finding in findings.values():
        assert bool(finding["remedy"]) == (finding["verdict"] != "ok")
        if finding["remedy"] and finding["ability"] != "module":
            assert finding["cause"] in text and finding["cause"] in counters

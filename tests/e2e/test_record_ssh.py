# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""ssh:// through OpenSSH's client to a real dropbear."""

import contextlib
import os
import platform
import shutil
import signal

import pytest

from tests.lib.paths import BUILD, GATOR
from tests.lib.process import Background, free_port, run, wait_until
from tests.lib.recording import (AWKWARD_WORDS, ENDLESS, Relay, descendants, totals,
                                 wait_for_samples, wait_until_gone)
from tests.lib.ssh_target import SshTarget, is_possible
from tests.lib.tools import Gator

ARCH = {"x86_64": "amd64", "aarch64": "arm64"}.get(platform.machine())
AGENT = BUILD / f"{ARCH}/gatord"

pytestmark = pytest.mark.skipif(
    not ARCH or not is_possible(),
    reason="needs a static agent for this machine, and root for a mount namespace")


@pytest.fixture
def start_target(tmp_path, program):
    with contextlib.ExitStack() as targets:
        def start(*more, **options):
            (tmp_path / "target").mkdir(mode=0o700)
            programs = [program("split", link="static"), *more]
            target = targets.enter_context(SshTarget(tmp_path / "target", programs, **options))
            return target, Gator(tmp_path / "prefix/bin/gator", env=target.environment)

        (tmp_path / "prefix/bin").mkdir(parents=True)
        (tmp_path / f"prefix/lib/gator/agents/{ARCH}").mkdir(parents=True)
        shutil.copy(GATOR, tmp_path / "prefix/bin")
        shutil.copy(AGENT, tmp_path / f"prefix/lib/gator/agents/{ARCH}")
        yield start


def script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


@pytest.mark.parametrize("shm", ["exec", "size=64k", "noexec"])
def test_a_bare_target_gives_a_named_report_and_keeps_nothing(start_target, tmp_path, shm):
    target, gator = start_target(shm=shm)
    assert "sixty" in gator("record", target.address, "--", "split", 300, cwd=tmp_path).stdout
    assert gator.info(tmp_path / "capture.apc")["complete"]
    assert not target.litter()
    assert set(descendants(target.pid).values()) <= {"dropbear"}


def test_arguments_output_and_status_pass_exactly(start_target, tmp_path):
    target, gator = start_target()
    done = gator("record", target.address, "-o", tmp_path / "run.apc", "--", "sh", "-c",
                 'printf "<%s>" "$@"; echo oops >&2; exit 9', "sh", *AWKWARD_WORDS)
    assert done.stdout == "".join(f"<{word}>" for word in AWKWARD_WORDS)
    assert "oops" in done.stderr and "exited with status 9" in done.stderr


def test_the_targets_own_gatord_is_used(start_target, tmp_path):
    target, gator = start_target(AGENT)
    shutil.rmtree(tmp_path / "prefix/lib")
    assert "page-faults" in gator("list", target.address).stdout


def test_arms_gatord_is_passed_over_and_a_missing_agent_is_named(start_target, tmp_path):
    target, gator = start_target(script(tmp_path / "gatord", "echo usage: gatord -p PORT"))
    assert "perf-events" in gator("doctor", target.address).stdout
    shutil.rmtree(tmp_path / "prefix/lib")
    assert f"make board BOARD={ARCH}" in gator("list", target.address, status=1).stderr
    assert not target.litter()


def test_an_installed_agent_of_another_version_is_passed_over(start_target, tmp_path):
    old = script(tmp_path / "gatord", 'echo "--stdio, with extensions 1."; exit 1')
    target, gator = start_target(old)
    assert "page-faults" in gator("list", target.address).stdout


@pytest.mark.parametrize("installed", [[], [AGENT]], ids=["copied", "installed"])
def test_sudo_is_asked_not_to_prompt(start_target, tmp_path, installed):
    sudo = script(tmp_path / "sudo", '[ "$1" = -n ] && shift && echo sudo ran >&2 && exec "$@"')
    target, gator = start_target(sudo, *installed)
    assert "sudo ran" not in gator("list", target.address).stderr
    assert "sudo ran" in gator("list", target.address, "--sudo").stderr
    script(target.root / "bin/sudo", "echo sudo: a password is required >&2; exit 1")
    assert "password is required" in gator("list", target.address, "--sudo", status=1).stderr


def test_sshs_own_complaint_reaches_the_user(start_target):
    _, gator = start_target()
    assert "refused" in gator("list", f"ssh://127.0.0.1:{free_port()}", status=1).stderr


@pytest.mark.parametrize("ending", ["ctrl-c", "kill", "cut", "silence"])
def test_nothing_stays_behind_however_it_ends(start_target, tmp_path, ending):
    target, gator = start_target()
    capture = tmp_path / "run.apc"
    with Relay(target.port) as link, gator.start("record", f"ssh://root@{link.address}", "-o",
                                                 capture, "--", "split", ENDLESS) as recorder:
        wait_for_samples(gator, capture)
        family = {**descendants(target.pid), **descendants(recorder.pid)}
        assert {"gatord", "split", "ssh"} <= set(family.values())
        if ending == "cut":
            link.cut()
        elif ending == "silence":
            link.silent = True
        elif ending == "kill":
            os.kill(recorder.pid, signal.SIGKILL)
        else:
            os.killpg(recorder.pid, signal.SIGINT)
        assert (recorder.wait() == 0) == (ending == "ctrl-c"), recorder.output
        # After a silence the ssh server may keep its own process for a while.
        wait_until_gone({pid: name for pid, name in family.items()
                         if ending != "silence" or name != "dropbear"})
    assert not target.litter()
    assert gator.info(capture)["complete"] == (ending == "ctrl-c")
    assert totals(gator, capture)["split"]


def test_ctrl_c_spares_a_connection_that_ssh_shares(start_target, tmp_path):
    target, gator = start_target()
    capture = tmp_path / "run.apc"
    with open(target.folder / "config", "a", encoding="ascii") as config:
        config.write("ControlPath control\n")
    with Background(["ssh", "-MN", target.address], env=target.environment, cwd=tmp_path):
        wait_until((tmp_path / "control").exists, "the master")
        (target.folder / "id").unlink()
        with gator.start("record", target.address, "-o", capture, "--", "split", ENDLESS,
                         cwd=tmp_path) as recorder:
            recorder.wait_for("recording split")
            wait_for_samples(gator, capture)
            os.killpg(recorder.pid, signal.SIGINT)
            assert recorder.wait() == 0, recorder.output
    assert totals(gator, capture)["sixty"]

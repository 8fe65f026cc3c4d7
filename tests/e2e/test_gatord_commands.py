# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""gatord's flags, and the processes that it runs or follows."""

import os
import pty
import resource
import shutil
import signal
import socket
import subprocess
from xml.etree import ElementTree

import pytest

from tests.lib import host680 as wire
from tests.lib.extended import EXIT, NOTICE, STDERR, STDOUT, ExtendedHost
from tests.lib.host680 import Frames, Host, configuration, keys, session
from tests.lib.observe import is_alive
from tests.lib.paths import GATORD
from tests.lib.process import Background, run, wait_until

# Leaves an orphan in a session of its own that ignores SIGTERM, and prints both pids.
STUBBORN = """(setsid sh -c 'trap "" TERM; echo $$; exec sleep 999' &); echo $$; exec sleep 999"""


def frames_of(capture):
    return Frames.from_file((capture / "0000000000").read_bytes())


@pytest.mark.parametrize("flags, named", [
    ("-X id", "--spe"), ("--spe-sample-rate=9", "--spe-sample-rate"), ("-g yes", "--gpu-timeline"),
    ("--android-pkg a", "--android-pkg"), ("-N 4", "--num-pmu-counters"), ("-I no", "--inherit"),
    ("-f no", "--use-efficient-ftrace"), ("-R workflows", "workflows"), ("--nonsense", "nonsense"),
    ("-p 8082", "8082"), ("-p 70000", "70000"), ("-r fast", "fast"), ("-t -1", "-1"),
    ("-Z 3", "power of two"), ("-S maybe", "maybe"), ("-i 1,x", "1,x"), ("-r", "needs a value"),
    ("--allow 10.0.0.0/33", "bits"), ("--allow board", "board"), ("--allow-user nobody?", "nobody?"),
    ("-o x -p 1", "--port"), ("-o x -a", "--allow-command"), ("-C cycles", "--counters"),
    ("-a -A true", "--app"), ("-Q a -A true", "--wait-process"), ("-o x -S no", "system-wide"),
    ("-o x --trigger a", "--ring"), ("-o x true", "--app"),
    ("-o x -C Linux_meminfo_memfre -A true", "Linux_meminfo_memfree"),
])
def test_wrong_usage_is_named(tmp_path, flags, named):
    assert named in run([GATORD, *flags.split()], status=2, cwd=tmp_path).stderr
    assert not list(tmp_path.iterdir())


def test_printing():
    assert "--stdio" in run([GATORD, "-h"]).stdout
    assert "680" in run([GATORD, "-v", "dummy"]).stdout
    for item, root in ("events.xml", "events"), ("defaults.xml", "configurations"):
        assert ElementTree.fromstring(run([GATORD, "-R", item]).stdout).tag == root
    assert "memfree" in run([GATORD, "-R", "counters"]).stdout


def test_a_local_capture_from_files(gator, program, tmp_path):
    (tmp_path / "extra.bin").write_bytes(b"image")
    (tmp_path / "s.xml").write_text(session(
        sample_rate="high", capture_command=f"{program('split')} 200; exit 7", stop_gator="yes",
    ).replace(" />", '><image path="extra.bin"/></session>'))
    (tmp_path / "c.xml").write_text(configuration("Linux_meminfo_memfree", "Mali_absent"))
    done = run([GATORD, "-o", "x", "-s", "s.xml", "-c", "c.xml"], cwd=tmp_path)
    assert done.stdout == "Gator ready\n"
    assert "status 7" in done.stderr and "Mali_absent" in done.stderr

    capture = tmp_path / "x.apc"
    captured = ElementTree.parse(capture / "captured.xml").getroot()
    assert captured.get("created") and captured.find("target").get("local_capture") == "yes"
    frames = frames_of(capture)
    assert frames.attributes["gator.rate"] == "10007"
    assert frames.values[keys(captured)["Linux_meminfo_memfree"]]
    assert (capture / "extra.bin").read_bytes() == b"image"
    assert gator.info(capture)["complete"]
    assert any("sixty" in stack for stack in gator.folded(capture))


def test_the_command_starts_clean(tmp_path):
    def prepare():
        resource.setrlimit(resource.RLIMIT_NOFILE, (200, 1000))
        # Whatever started the tests in the background may have ignored some.
        for number in signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP}:
            signal.signal(number, signal.SIG_DFL)

    def state(*prefix):
        script = ("ls /proc/$$/fd; nice; ulimit -n; pwd; env | sort; cat; "
                  "exec grep -E '^Sig(Blk|Ign)' /proc/self/status")
        return run([*prefix, "sh", "-c", script], input="typed\n", cwd=tmp_path,
                   preexec_fn=prepare).stdout

    assert state(GATORD, "-o", "x", "-A") == "Gator ready\n" + state()


def test_arguments_output_and_status_reach_an_extended_host(gatord, tmp_path):
    words = [b"", b"two words", b"\xff\n'\"$HOME*", b"a=b"]
    with ExtendedHost(gatord("-a").port) as host:
        host.start("sh", "-c", 'printf "%s|" "$@"; pwd >&2; seq 500000; exit 9', "sh", *words,
                   folder=tmp_path)
        host.read_to_end()
        assert host.ask(wire.PING) == (wire.ACK, b"")
    numbers = b"".join(b"%d\n" % number for number in range(1, 500001))
    assert host.side[STDOUT] == b"|".join(words) + b"|" + numbers
    assert host.side[STDERR] == bytes(tmp_path) + b"\n"
    assert host.side[EXIT] == bytes([9, 0, 0])


@pytest.mark.parametrize("command, values, cause", [
    ("/no/such", {}, b"cannot run /no/such: No such file"),
    ("/etc/passwd", {}, b"cannot run /etc/passwd: Permission denied"),
    ("true", {"folder": "/no/such"}, b"cannot enter the folder /no/such"),
    ("true", {"user": "no such"}, b"there is no user 'no such'"),
])
def test_a_command_that_cannot_run_is_an_error_before_any_data(gatord, command, values, cause):
    with ExtendedHost(gatord("-a").port) as host:
        host.start(command, **values)
        code, text = host.receive()
        assert code == wire.ERROR and text.startswith(cause) and host.closed()


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can change user")
def test_the_command_runs_as_the_right_user(gatord, tmp_path):
    sudo = {"SUDO_UID": "4321", "SUDO_GID": "4322", "PATH": os.defpath}
    script = ["-A", "sh", "-c", "id -u; id -G"]
    assert run([GATORD, "-o", tmp_path / "a", *script], env=sudo).stdout.split()[2:] == [
        "4321", "4322"]
    assert run([GATORD, "-o", tmp_path / "b", "--app-user", "root", *script],
               env=sudo).stdout.split()[2] == "0"
    agent = gatord("-a")
    with Host(agent.port) as host:
        host.deliver(session(capture_command="echo $USER is $(id -un)", capture_user="nobody",
                             capture_working_dir="/", stop_gator="yes"))
        host.record()
    agent.wait_for("nobody is nobody")


@pytest.mark.parametrize("ending", ["stop", "link", "kill"])
def test_nothing_is_left_behind(gatord, ending):
    agent = gatord("-a")
    with ExtendedHost(agent.port) as host:
        host.start("sh", "-c", STUBBORN)
        host.read_until(lambda _: host.side[STDOUT].count(b"\n") == 2)
        pids = [int(pid) for pid in host.side[STDOUT].split()]
        assert all(map(is_alive, pids))
        if ending == "stop":
            host.send(wire.STOP)
            host.read_to_end()
            assert host.side[EXIT] == bytes([0, signal.SIGTERM, 1])
            assert not any(map(is_alive, pids))
        elif ending == "kill":
            os.killpg(agent.pid, signal.SIGKILL)
    wait_until(lambda: not any(map(is_alive, pids)), "the command's end")


def test_with_an_inherited_link_the_command_keeps_the_terminal():
    ours, theirs = socket.socketpair()
    keyboard, terminal = pty.openpty()
    agent = subprocess.Popen(["setsid", "--ctty", GATORD, f"--stdio={theirs.fileno()}"],
                             stdin=terminal, stdout=terminal, pass_fds=[theirs.fileno()])
    theirs.close()
    os.close(terminal)
    with open(keyboard, "r+b", buffering=0) as user, agent, ExtendedHost(ours) as host:
        host.start("sh", "-c", "read -r line; echo got $line >/dev/tty; exec sleep 999")
        user.write(b"it\n")
        while user.readline() != b"got it\r\n":
            pass
        user.write(b"\x03")
        host.read_to_end()
        assert host.ask(wire.PING) == (wire.ACK, b"")
    assert agent.returncode == 0


def test_pids_are_followed_until_all_have_ended(program, tmp_path):
    with Background([program("split"), 10**9]) as first, \
            Background([program("split"), 10**9]) as second, \
            Background([GATORD, "-o", tmp_path / "x", "-i", f"{first.pid},{second.pid}"]) as agent:
        agent.wait_for("Gator ready")
        data = tmp_path / "x.apc/0000000000"
        for process in first, second:
            size = data.stat().st_size
            wait_until(lambda: data.stat().st_size > size + 10000, "more data")
            process.process.kill()
        assert agent.wait() == 0
    assert {sample.pid for sample in frames_of(tmp_path / "x.apc").samples} == {
        first.pid, second.pid}


def test_waiting_for_a_process(gatord, program, tmp_path):
    late = shutil.copy(program("split"), tmp_path / f"{os.getpid()}-comes-rather-late")
    with ExtendedHost(gatord().port) as host:
        host.start(wait_process=late.name)
        host.send(wire.PING)
        host.read_until(lambda _: host.acks)
        assert b"waiting" in host.side[NOTICE] and not host.frames.size
        with Background([late, 10**9]) as process:
            host.read_until(lambda frames: frames.samples)
        assert {sample.pid for sample in host.read_to_end().samples} == {process.pid}


def test_without_stop_on_exit_the_time_limit_ends_it(gator, tmp_path):
    run([GATORD, "-o", tmp_path / "x", "-x", "no", "-t", "0.5", "-A", "true"])
    assert gator.info(tmp_path / "x.apc")["duration_ns"] >= 5 * 10**8


def test_a_script_is_found_by_its_whole_name(tmp_path):
    wanted, other = (tmp_path / f"{os.getpid()}-a-long-common-start-{end}" for end in "ab")
    for script in wanted, other:
        script.write_text("#!/bin/sh\necho running\nwhile :; do :; done\n")
        script.chmod(0o755)
    with Background([other]) as decoy, Background([wanted]) as process:
        decoy.wait_for("running")
        run([GATORD, "-o", tmp_path / "x", "-t", "0.3", "-Q", wanted.name])
    assert frames_of(tmp_path / "x.apc").existing.keys() == {process.pid}

# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""gator record, list and doctor as a user meets them, on this machine and over TCP."""

import contextlib
import json
import os
import pty
import resource
import signal
import socket
import threading

import pytest

from tests.lib import network
from tests.lib.process import Background, free_port, run
from tests.lib.recording import (AWKWARD_WORDS, ENDLESS, Relay, descendants, totals,
                                 wait_for_samples, wait_until_gone)


@pytest.fixture
def capture(tmp_path):
    return tmp_path / "run.apc"


def expect_incomplete(gator, capture):
    assert not gator.info(capture)["complete"]
    assert totals(gator, capture)["sixty"] > 0


def test_one_command_gives_a_named_report_and_never_replaces_the_last(user, program):
    split = user.give(program("split"))
    for name in "capture.apc", "capture-2.apc":
        done = user.gator("record", "--", split, 300)
        assert "sixty" in done.stdout and name in done.stderr
        assert user.gator.info(name)["complete"]
        for path in [user.home / name, *(user.home / name).rglob("*")]:
            assert path.stat().st_mode & 0o077 == 0, path


def test_a_local_command_has_our_streams_and_its_status_is_reported(gator, capture):
    done = gator("record", "-o", capture, "--", "sh", "-c", "cat; echo oops >&2; exit 7",
                 input="typed\n")
    assert done.stdout == "typed\n"
    assert "oops" in done.stderr and "exited with status 7" in done.stderr
    assert f"gator report {capture}" in done.stderr
    assert (capture / "status").read_text() == "exit 7\n"


def test_arguments_and_output_cross_tcp_unchanged(gator, gatord, capture):
    done = gator("record", gatord("--allow-command").address, "-o", capture, "--",
                 "printf", "<%s>", *AWKWARD_WORDS)
    assert done.stdout == "".join(f"<{word}>" for word in AWKWARD_WORDS)
    assert (capture / "command").read_text().split("\0")[2:-1] == AWKWARD_WORDS


def test_a_capture_is_replaced_only_by_force_and_a_start_that_works(gator, capture, tmp_path):
    gator("record", "-o", capture, "--", "true")
    before = (capture / "0000000000").read_bytes()
    assert "--force" in gator("record", "-o", capture, "--", "true", status=1).stderr
    for failing in ["--", "./absent"], [f"127.0.0.1:{free_port()}"], ["-i", 2**31 - 1]:
        gator("record", "-o", capture, "--force", *failing, status=1)
    assert (capture / "0000000000").read_bytes() == before
    gator("record", "-o", capture, "--force", "--", "false")
    assert (capture / "status").read_text() == "exit 1\n"
    assert list(tmp_path.iterdir()) == [capture]


@pytest.mark.parametrize("arguments, message", [
    (["./app"], "after '--'"),
    (["--"], "no command"),
    (["root@board"], "ssh://root@board"),
    (["ssh://-oProxyCommand=x"], "neither"),
    (["board:99999"], "neither"),
    (["-r", "fast", "--", "true"], "'fast'"),
    (["-t-1", "--", "true"], "'-1'"),
    (["--trigger", "x", "--", "true"], "--ring"),
    (["127.0.0.1", "--sudo"], "--sudo"),
    (["--colour"], "--colour"),
    (["-C", "page-fault", "--", "true"], "page-faults"),
])
def test_wrong_usage_is_named(gator, tmp_path, arguments, message):
    assert message in gator("record", *arguments, status=2, cwd=tmp_path).stderr
    assert not list(tmp_path.iterdir())


def test_a_command_in_place_of_the_target_is_pointed_out(gator, tmp_path):
    (tmp_path / "app").touch()
    with network.inside(None):  # where no name server can be reached
        assert "after '--'" in gator("record", "app", status=1, cwd=tmp_path).stderr
        assert "after '--'" not in gator("record", "no-board", status=1, cwd=tmp_path).stderr


@pytest.mark.parametrize("flag", [["-k"], ["-k", "yes"], ["--exclude-kernel=Y"]])
def test_the_kernel_can_be_left_out(gator, capture, flag):
    gator("record", *flag, "-r2000", "-o", capture, "--", "true")
    assert b"excluded" in (capture / "0000000000").read_bytes()
    assert 'sample_rate="2000"' in (capture / "captured.xml").read_text()


def test_ctrl_c_on_a_terminal_ends_cleanly_after_a_progress_line(gator, program, capture):
    with Background([program("split"), ENDLESS]) as busy:
        pid, terminal = pty.fork()
        if not pid:
            os.execve(gator.path, ["gator", "record", "-i", str(busy.pid), "-o", capture],
                      {**os.environ, "TERM": "vt100"})
        seen = b""
        while b"\rRecording: " not in seen:
            seen += os.read(terminal, 4096)
        wait_for_samples(gator, capture)
        os.write(terminal, b"\x03")
        with contextlib.suppress(OSError):
            while os.read(terminal, 4096):
                pass
        os.close(terminal)
        assert os.waitpid(pid, 0)[1] == 0
        assert busy.process.poll() is None
    assert gator.info(capture)["complete"] and totals(gator, capture)["sixty"]


def test_a_signal_saves_the_flight_recorders_window(gator, program, capture):
    script = '"$0" 500; echo warm; exec "$0" $1'
    with gator.start("record", "--ring", 30, "-o", capture, "--", "sh", "-c", script,
                     program("split"), ENDLESS) as recorder:
        recorder.wait_for("warm")
        assert not capture.exists()
        os.kill(recorder.pid, signal.SIGUSR1)
        assert recorder.wait() == 0, recorder.output
    assert totals(gator, capture)["sixty"]


@pytest.mark.parametrize("victim", ["gator", "gatord"])
def test_what_arrived_survives_a_kill_and_nothing_lives_on(gator, program, capture, victim):
    with gator.start("record", "-o", capture, "--", program("split"), ENDLESS) as recorder:
        wait_for_samples(gator, capture)
        family = descendants(recorder.pid)
        names = {recorder.pid: "gator", **family}
        os.kill(next(pid for pid, name in names.items() if name == victim), signal.SIGKILL)
        assert recorder.wait() == (1 if victim == "gatord" else -signal.SIGKILL)
        assert victim == "gator" or "incomplete" in recorder.output
        wait_until_gone(family)
    expect_incomplete(gator, capture)


@pytest.mark.parametrize("fault, message", [("cut", "connection was"), ("silence", "not answered")])
def test_what_arrived_survives_a_bad_link(gator, gatord, program, capture, fault, message):
    with Relay(gatord("--allow-command").port) as link, gator.start(
            "record", link.address, "-o", capture, "--", "sh", "-c", '"$0" 1000; sleep 1000',
            program("split")) as recorder:
        wait_for_samples(gator, capture)
        link.silent = True
        if fault == "cut":
            link.cut()
        assert recorder.wait() == 1 and message in recorder.output
    expect_incomplete(gator, capture)


def test_what_fitted_survives_a_file_that_cannot_grow(gator, program, capture):
    done = gator("record", "-r", "high", "-o", capture, "--", program("split"), ENDLESS, status=1,
                 preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100000, 100000)))
    assert "0000000000: File too large" in done.stderr
    expect_incomplete(gator, capture)


@pytest.mark.parametrize("answer, message", [
    (b"SSH-2.0-x\r\n", "ssh://"),
    (b"", "--allow"),
    (b"GATOR 680\n\xff\x08\0\0\0\x1b[2Jevil", "\\x1b[2Jevil"),
    (b"GATOR 680\n\x01\xff\xff\xff\xff", "over the limit"),
    (b"GATOR 680\n\x03\x01\0\0\0\x01", "outside a capture"),
    (b"GATOR 680\n" + b"\x01\x01\0\0\0<" * 2, "counters XML"),
])
def test_a_peer_that_is_no_sound_gatord_is_named(gator, answer, message):
    def serve(listener):
        with listener.accept()[0] as peer:
            peer.sendall(answer)
            peer.shutdown(socket.SHUT_WR)
            with contextlib.suppress(OSError):
                while peer.recv(4096):
                    pass

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, args=(listener,), daemon=True).start()
        done = gator("list", f"127.0.0.1:{listener.getsockname()[1]}", status=1)
    assert message in done.stderr and "\x1b" not in done.stderr


@pytest.mark.parametrize("host", [None, "localhost", "[::1]"])
def test_list_names_counters_by_every_route(gator, gatord, host):
    if host == "[::1]" and "0" * 31 + "1" not in run(["cat", "/proc/net/if_inet6"], None).stdout:
        pytest.skip("this machine has no IPv6 loopback")
    target = [f"{host}:{gatord().port}"] if host else []
    assert "page-faults" in gator("list", *target).stdout


def test_doctor_says_the_same_as_text_and_as_json(gator):
    findings = json.loads(gator("doctor", "--json").stdout)["findings"]
    lines = [line.split()[:2] for line in gator("doctor").stdout.splitlines()]
    assert {"ability": "perf-events", "verdict": "ok"}.items() <= next(
        finding for finding in findings if finding["ability"] == "perf-events").items()
    for finding in findings:
        assert [finding["verdict"], finding["ability"]] in lines and finding["cause"]

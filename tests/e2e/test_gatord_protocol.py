# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""gatord as a plain host of protocol 680 sees it."""

import signal
import socket
import struct
import subprocess

import pytest

from tests.lib import host680 as wire
from tests.lib.extended import REFUSED, SETTINGS, SIDE, ExtendedHost, settings
from tests.lib.host680 import Host, configuration, keys, session
from tests.lib.observe import status
from tests.lib.paths import GATORD
from tests.lib.process import Background, wait_until

FREE, CACHED = "Linux_meminfo_memfree", "Linux_meminfo_cached"


@pytest.fixture
def busy(program):
    with Background([program("split"), 10**9]) as process:
        yield process


@pytest.fixture
def serve(gatord, busy, tmp_path):
    """Starts agents that record one busy process."""
    return lambda *flags: gatord("-i", busy.pid, "-c", tmp_path / "stored.xml", *flags)


def configured(host):
    return [entry.get("counter") for entry in host.request("configuration")]


def test_a_whole_session_on_two_connections(serve, busy, program):
    agent = serve()
    with Host(agent.port) as host:
        offered = {counter.get("name") for counter in host.request("counters").iter("counter")}
        described = {event.get("counter") for event in host.request("events").iter("event")}
        assert FREE in offered & described
        assert host.request("defaults").get("revision") == "3"
        host.deliver(configuration(FREE, "Absent_counter"))
        host.send(wire.DISCONNECT)
        assert host.closed()
    with Host(agent.port) as host:
        host.deliver(session(sample_rate="high"))
        captured = host.request("captured")
        frames = host.record(lambda frames: len(frames.samples) > 2000)

    assert (captured.get("protocol"), captured.get("type")) == ("680", "Gator")
    assert captured.find("target").get("sample_rate") == "10007"
    assert captured.find("target").get("supports_live") == "yes"
    key = keys(captured)
    assert "Absent_counter" not in key and frames.values[key[FREE]][0][2] > 0
    assert {"uname", "PAGESIZE", "nosync"} <= frames.attributes.keys()
    assert {sample.pid for sample in frames.samples} == {busy.pid}
    assert frames.existing[busy.pid] == (busy.pid, bytes(program("split")))
    assert max(len(sample.entries) for sample in frames.samples) >= 3
    assert frames.total(key["gator_samples_taken"]) == len(frames.samples) + sum(
        frames.total(key[name]) for name in ("gator_lost_samples", "gator_missed_samples"))


def test_a_configuration_takes_effect_at_once_and_outlives_the_agent(serve):
    agent = serve()
    with Host(agent.port) as host:
        host.deliver(configuration(FREE))
        assert CACHED not in keys(host.request("captured"))
        host.deliver(configuration(CACHED))
        key = keys(host.request("captured"))
        assert FREE not in key
        host.record(lambda frames: frames.values[key[CACHED]])
    agent.stop()
    with Host(serve().port) as host:
        assert configured(host) == [CACHED]


def test_an_extended_host_stores_nothing(serve, tmp_path):
    agent = serve()
    with ExtendedHost(agent.port) as host:
        host.deliver(configuration(CACHED))
        assert host.ask(SETTINGS, settings(rate=777)) == (wire.ACK, b"")
        captured = host.request("captured")
        assert CACHED in keys(captured) and captured.find("target").get("sample_rate") == "777"
        assert host.ask(SIDE, b"\xf0") == (SIDE, bytes([REFUSED, 0xf0]))
        code, text = host.ask(SETTINGS, settings(colour="red"))
        assert code == wire.NAK and b"colour" in text
    with Host(agent.port) as host:
        assert CACHED not in configured(host)
        assert host.request("captured").find("target").get("sample_rate") == "1009"
    assert not (tmp_path / "stored.xml").exists()


def test_refusals_that_leave_the_connection_open(serve):
    with Host(serve().port) as host:
        for subject in ("session", "pmus"):
            assert host.ask(wire.REQUEST, f'<request type="{subject}"/>')[0] == wire.NAK
        assert host.ask(wire.REQUEST, "<request")[0] == wire.NAK
        assert host.ask(wire.DELIVER, wire.DECLARATION + "<other/>") == (wire.NAK, b"")
        for code in (6, 42, SETTINGS, SIDE):
            assert host.ask(code, b"\x10")[0] == wire.NAK
        assert host.ask(wire.PING) == (wire.ACK, b"")
        host.send(wire.STOP)
        assert host.closed()


@pytest.mark.parametrize("document, cause", [
    (session(buffer_mode="medium"), b"medium"),
    (session(capture_command="true"), b"--allow-command"),
    (configuration(FREE, FREE), FREE.encode()),
], ids=["mode", "command", "twice"])
def test_errors_close_the_connection_but_not_the_server(serve, document, cause):
    agent = serve()
    with Host(agent.port) as host:
        code, text = host.ask(wire.DELIVER, document)
        assert code == wire.ERROR and cause in text and host.closed()
    with Host(agent.port) as host:
        assert host.record(lambda frames: frames.samples)


def test_a_failed_start_leaves_the_server_serving(gatord, program):
    agent = gatord("-a")
    with ExtendedHost(agent.port) as host:
        host.start(pids=2**31 - 2)
        assert host.receive() == (wire.ERROR, b"there is no process 2147483646")
    with ExtendedHost(agent.port) as host:
        host.start(program("split"), 100)
        assert host.read_to_end().samples


def test_flags_beat_the_session(serve):
    with Host(serve("-r", "low", "-u", "no", "-k", "yes").port) as host:
        host.deliver(session(sample_rate="high"))
        assert host.request("captured").get("backtrace_processing") == "none"
        frames = host.record(lambda frames: len(frames.samples) > 5)
    assert frames.attributes["gator.rate"] == "101"
    assert {len(sample.entries) for sample in frames.samples} == {1}


def test_a_late_ping_does_not_destroy_the_end_of_a_timed_capture(serve):
    agent = serve()
    with Host(agent.port) as host:
        host.deliver(session(duration=1, live_rate=0))
        host.send(wire.START)
        close_wait = 8
        wait_until(lambda: host.socket.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, 1)[0]
                   == close_wait, "the agent's half-close")
        host.send(wire.PING)
        assert host.read_to_end().last_time >= 10**9 and host.closed()


def test_a_one_shot_capture_holds_its_data_and_ends_when_full(gatord, program):
    with Background([program("deep"), 10**9]) as deep, Host(gatord("-i", deep.pid).port) as host:
        host.deliver(session(buffer_mode="small", sample_rate="high"))
        assert host.request("captured").find("target").get("supports_live") is None
        host.send(wire.START)
        host.read_until(lambda frames: frames.size)
        host.send(wire.STOP)
        frames = host.read_to_end()
    # The stop came after the first byte, so all of this had been held back.
    assert 0.9 * 2**20 < frames.size < 4 * 2**20


def test_a_second_host_is_turned_away_during_a_capture(serve):
    agent = serve()
    with Host(agent.port) as first:
        first.send(wire.START)
        first.read_until(lambda frames: frames.samples)
        with Host(agent.port) as second:
            code, text = second.receive()
            assert code == wire.ERROR and b"in progress" in text and second.closed()
        first.send(wire.STOP)
        first.read_to_end()


def test_a_lost_connection_stops_the_capture(serve):
    agent = serve()
    for linger in (0, 1):
        with Host(agent.port) as host:
            host.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", linger, 0))
            host.send(wire.START)
            host.read_until(lambda frames: frames.samples)
    with Host(agent.port) as host:
        assert host.record(lambda frames: frames.samples)


def test_an_interrupt_ends_the_capture_cleanly_and_then_the_agent(serve):
    agent = serve()
    with Host(agent.port) as host:
        host.send(wire.START)
        host.read_until(lambda frames: frames.samples)
        agent.process.send_signal(signal.SIGINT)
        host.read_to_end()
    assert agent.wait() == 0


def test_an_idle_agent_sleeps_with_no_time_limit(serve):
    agent = serve()
    with Host(agent.port) as host:
        host.record(lambda frames: frames.samples)

    def sleeps_for_good():
        with open(f"/proc/{agent.pid}/syscall") as call:
            fields = call.read().split()
        # The third argument: -1 for poll, and no pointer for ppoll.
        return len(fields) > 3 and int(fields[3], 16) & 0xffffffff in (0, 0xffffffff)

    wait_until(lambda: sleeps_for_good() and status(agent.pid, "State")[0] == "S", "its sleep")
    assert status(agent.pid, "Threads") == "1"


def test_stdio_on_a_socket(busy):
    ours, theirs = socket.socketpair()
    with theirs:
        agent = subprocess.Popen([GATORD, "--stdio", "-i", str(busy.pid)], stdin=theirs,
                                 stdout=theirs)
    with agent, Host(ours) as host:
        assert host.record(lambda frames: frames.samples)
    assert agent.returncode == 0


def test_stdio_on_pipes(program):
    talk = Host.GREETING + wire.command(wire.DELIVER, session(
        capture_command=f"echo noise; {program('split')} 100", stop_gator="yes"))
    with subprocess.Popen([GATORD, "--stdio"], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE) as agent:
        agent.stdin.write(talk + wire.command(wire.START))
        agent.stdin.flush()
        answer = agent.stdout.read()
        assert agent.stderr.read() == b"noise\n"
    opening, end = Host.ANSWER + wire.command(wire.ACK), wire.command(wire.DATA)
    assert answer.startswith(opening) and answer.endswith(end) and agent.returncode == 0
    assert wire.Frames.from_file(answer[len(opening):-len(end)], b"\x03").samples

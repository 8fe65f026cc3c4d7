# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Hosts that stall, die or idle, disks that fill, and input past the limits."""

import contextlib
import os
import resource
import signal
import socket
import struct

import pytest

from tests.lib import host680 as wire
from tests.lib import network
from tests.lib.extended import EXIT, NOTICE, SETTINGS, STDOUT, ExtendedHost, settings
from tests.lib.host680 import Host
from tests.lib.observe import cpu_seconds, is_alive, peak_memory, status
from tests.lib.paths import GATORD
from tests.lib.process import Background, run, wait_until

MIB = 2**20
TAKEN, LOST, MISSED = 3, 5, 7


def limit(kind, most):
    return lambda: resource.setrlimit(kind, (most, most))


@pytest.fixture
def capped(gatord, tmp_path):
    # The shared libraries of a native build take most of this.
    return gatord("-a", "-c", tmp_path / "c.xml", preexec_fn=limit(resource.RLIMIT_AS, 128 * MIB))


def test_a_stalled_host_costs_counted_samples_but_no_memory(capped, program):
    with Background([program("deep"), 10**9]) as deep, ExtendedHost(capped.port) as host:
        host.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 65536)
        host.start(pids=deep.pid, rate=10000, mmap_pages=32)
        host.read_until(lambda frames: frames.samples)
        start = cpu_seconds(deep.pid)
        wait_until(lambda: cpu_seconds(deep.pid) > start + 3, "the program's progress")
        assert peak_memory(capped.pid) < 16 * MIB
        host.send(wire.STOP)
        frames = host.read_to_end()
    assert frames.total(LOST) > 0
    assert frames.total(TAKEN) == len(frames.samples) + frames.total(LOST) + frames.total(MISSED)


def test_a_stalled_host_does_not_block_a_command_that_prints(capped, tmp_path):
    with ExtendedHost(capped.port) as host:
        host.start("sh", "-c", f"head -c {256 * MIB} /dev/zero; touch {tmp_path}/done")
        wait_until((tmp_path / "done").exists, "the command's end")
        host.read_to_end()
    assert b"output were dropped" in host.side[NOTICE] and host.side[EXIT] == bytes(3)
    assert peak_memory(capped.pid) < 16 * MIB


def test_a_host_that_asks_without_reading_grows_nothing_and_gives_way(capped):
    with Host(capped.port) as greedy:
        greedy.socket.settimeout(0.5)
        with pytest.raises(TimeoutError):
            for _ in range(10**4):
                greedy.socket.sendall(wire.command(wire.REQUEST, '<request type="events"/>') * 1000)
        with Host(capped.port) as host:
            assert host.ask(wire.PING) == (wire.ACK, b"")
    assert peak_memory(capped.pid) < 16 * MIB


def test_idle_and_half_open_connections_lock_nobody_out(capped):
    with contextlib.ExitStack() as stack:
        idle = stack.enter_context(Host(capped.port))
        idle.socket.sendall(struct.pack("<BI", wire.DELIVER, 1000) + b"<sess")
        for number in range(60):
            stack.enter_context(socket.create_connection(("127.0.0.1", capped.port))).sendall(
                [b"", b"STREAM", Host.GREETING][number % 3])
        with Host(capped.port) as host:
            assert host.request("defaults").tag == "configurations"
        assert idle.receive()[0] == wire.ERROR


def test_a_shortage_of_descriptors_is_waited_out(capped):
    usual = resource.prlimit(capped.pid, resource.RLIMIT_NOFILE)
    resource.prlimit(capped.pid, resource.RLIMIT_NOFILE,
                     (len(os.listdir(f"/proc/{capped.pid}/fd")), usual[1]))
    sleeps = int(status(capped.pid, "voluntary_ctxt_switches"))
    with socket.create_connection(("127.0.0.1", capped.port)):
        capped.wait_for("cannot accept it yet")
        wait_until(lambda: int(status(capped.pid, "voluntary_ctxt_switches")) > sleeps + 5,
                   "gatord to sleep between its tries")
    resource.prlimit(capped.pid, resource.RLIMIT_NOFILE, usual)
    with Host(capped.port) as host:
        assert host.request("defaults").tag == "configurations"


def test_a_dead_host_is_noticed(gatord):
    with network.bench() as workstation:
        agent = gatord("-a", "--allow", network.WORKSTATION)
        with network.inside(workstation), ExtendedHost(
                socket.create_connection((network.BOARD, agent.port))) as host:
            host.start("sh", "-c", "echo $$; while :; do sleep 0.1; done")
            host.read_until(lambda _: host.side[STDOUT])
            network.ip("address flush dev cable")
            agent.wait_for("the host has stopped answering")
            wait_until(lambda: not is_alive(int(host.side[STDOUT])), "the command's end")
        with Host(agent.port) as host:
            assert host.ask(wire.PING) == (wire.ACK, b"")


@pytest.mark.parametrize("message, code, cause", [
    (struct.pack("<BI", wire.DELIVER, MIB + 1), wire.ERROR, b"limit"),
    (struct.pack("<BI", wire.DELIVER, 2**32 - 1), wire.ERROR, b"limit"),
    (wire.command(wire.DELIVER, "<session>" * 100000), wire.NAK, b""),
    (wire.command(wire.DELIVER, wire.configuration(*(f"c{n}" for n in range(20000)))),
     wire.ERROR, b"2048"),
    (wire.command(SETTINGS, settings(pids=",".join(map(str, range(1, 1026))))), wire.NAK, b"1024"),
    (wire.command(SETTINGS, b"counters=a\0" * 90000), wire.NAK, b"too long"),
    (wire.command(SETTINGS, b"rate=1"), wire.NAK, b"NUL"),
    (wire.command(SETTINGS, b"argument=\0" * 100000), wire.ACK, b""),
], ids=["size", "huge", "nesting", "counters", "pids", "list", "unended", "arguments"])
def test_limits_of_commands(capped, message, code, cause):
    with ExtendedHost(capped.port) as host:
        host.socket.sendall(message)
        response = host.receive()
        assert response[0] == code and cause in response[1]
    with Host(capped.port) as host:
        assert host.ask(wire.PING) == (wire.ACK, b"")


def test_a_full_disk_leaves_an_incomplete_capture_that_opens(gator, program, tmp_path):
    done = run([GATORD, "-o", tmp_path / "x", "-r", "high", "-A", program("deep"), 10**9], status=1,
               preexec_fn=limit(resource.RLIMIT_FSIZE, 300000))
    assert "File too large" in done.stderr and "incomplete" in done.stderr
    info = gator.info(tmp_path / "x.apc")
    assert info["samples"] > 0 and not info["complete"]


@pytest.mark.parametrize("number, complete", [(signal.SIGKILL, False), (signal.SIGINT, True)])
def test_a_local_capture_is_written_as_it_goes(gator, program, tmp_path, number, complete):
    with Background([GATORD, "-o", tmp_path / "x", "-A", program("split"), 10**9]) as agent:
        data = tmp_path / "x.apc/0000000000"
        wait_until(lambda: data.exists() and data.stat().st_size > 5000, "data")
        agent.process.send_signal(number)
        agent.wait()
    info = gator.info(tmp_path / "x.apc")
    assert info["samples"] > 0 and info["complete"] == complete

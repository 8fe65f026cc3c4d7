# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Whom gatord serves, and which files it trusts."""

import contextlib
import os
import shutil
import signal
import socket
import struct

import pytest

from tests.lib import host680 as wire
from tests.lib import network
from tests.lib.extended import SETTINGS, ExtendedHost, settings
from tests.lib.host680 import Host, configuration, session
from tests.lib.network import BOARD, NEIGHBOUR, WORKSTATION
from tests.lib.paths import GATORD
from tests.lib.process import Background, run

STRANGER = 54321
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another user")


@pytest.fixture
def workstation():
    with network.bench() as namespace:
        yield namespace


@contextlib.contextmanager
def acting_as(uid):
    os.seteuid(uid)
    try:
        yield
    finally:
        os.seteuid(0)


def answer(connection, opening=Host.GREETING):
    """The agent's first line; empty if it closes instead."""
    connection.settimeout(wire.LIMIT)
    with connection, connection.makefile("rb") as lines:
        try:
            connection.sendall(opening)
            return lines.readline()
        except ConnectionError:
            return b""


def connect(agent, address="127.0.0.1", source=None):
    return socket.create_connection((address, agent.port), source_address=source and (source, 0))


def test_by_default_only_loopback_is_open(gatord, workstation):
    agent = gatord()
    assert "--allow" in agent.output and "ssh://" in agent.output
    with network.inside(workstation), pytest.raises(ConnectionRefusedError):
        connect(agent, BOARD)
    with socket.socket(type=socket.SOCK_DGRAM) as discovery:
        discovery.bind(("", 30001))
    assert answer(connect(agent)) == Host.ANSWER


def test_allow_opens_the_port_and_discovery_to_those_peers_alone(gatord, workstation):
    agent = gatord("--allow", "192.0.2.0/25", "--allow", "::/0")
    query = b"DST_REQ \0\0\0\x64"
    with network.inside(workstation), socket.socket(type=socket.SOCK_DGRAM) as allowed, \
            socket.socket(type=socket.SOCK_DGRAM) as outside:
        assert answer(connect(agent, BOARD, NEIGHBOUR)) == b""
        assert answer(connect(agent, BOARD, WORKSTATION)) == Host.ANSWER
        outside.bind((NEIGHBOUR, 0))
        outside.sendto(query, (BOARD, 30001))
        allowed.bind((WORKSTATION, 0))
        allowed.settimeout(wire.LIMIT)
        for datagram in (query + b"!", query[:-1] + b"!", query):
            allowed.sendto(datagram, (BOARD, 30001))
        name = socket.gethostname().encode()[:39]
        assert allowed.recv(999) == struct.pack("<28s40s4xII4x", b"STR_ANS ", name, agent.port, 680)
        for unanswered in (outside, allowed):
            unanswered.setblocking(False)
            with pytest.raises(BlockingIOError):
                unanswered.recv(999)
    agent.wait_for(f"--allow {NEIGHBOUR}")


@as_root
@pytest.mark.parametrize("address", ["127.0.0.1", "127.8.9.10", "::1", "::ffff:127.0.0.1", BOARD])
def test_another_local_user_is_refused_whatever_allow_says(gatord, workstation, address):
    agent = gatord("--allow", "0.0.0.0/0", "--allow", "::/0", "--allow-user", STRANGER + 1)
    for uid, expected in (STRANGER, b""), (STRANGER + 1, Host.ANSWER), (0, Host.ANSWER):
        with acting_as(uid):
            connection = connect(agent, address)
        assert answer(connection) == expected


@as_root
def test_the_sudo_user_is_served(gatord):
    agent = gatord(env={"SUDO_UID": str(STRANGER)})
    with acting_as(STRANGER):
        connection = connect(agent)
    assert answer(connection) == Host.ANSWER


@as_root
def test_a_user_who_sends_a_whole_session_and_closes_is_refused(gatord, tmp_path):
    agent = gatord("-a", "-c", tmp_path / "stored.xml")
    agent.process.send_signal(signal.SIGSTOP)
    with acting_as(STRANGER), connect(agent) as connection:
        connection.sendall(
            Host.GREETING + wire.command(wire.DELIVER, configuration()) +
            wire.command(wire.DELIVER, session(capture_command=f"touch {tmp_path}/ran")) +
            wire.command(wire.START))
    agent.process.send_signal(signal.SIGCONT)
    agent.wait_for("refused a connection")
    assert answer(connect(agent)) == Host.ANSWER
    assert not list(tmp_path.iterdir())


@as_root
def test_the_abstract_socket_checks_users_too(workstation):
    with Background([GATORD, "-p", "uds"]) as agent:
        agent.wait_for("Gator ready")
        for uid, expected in (STRANGER, b""), (0, Host.ANSWER):
            connection = socket.socket(socket.AF_UNIX)
            with acting_as(uid):
                connection.connect("\0streamline-data")
            assert answer(connection) == expected


@pytest.mark.parametrize("opening", [
    b"POST / HTTP/1.1\r\nHost: localhost\r\n\r\n", b"GET /" + b"a" * 200 + b"\n",
    b"OPTIONS * HTTP/1.1\r\n", b"\x16\x03\x01\x02\x00\n", b"\n" * 100,
], ids=["post", "long", "options", "tls", "endless"])
def test_a_web_page_cannot_greet(gatord, opening):
    agent = gatord()
    assert answer(connect(agent), opening + Host.GREETING) == b""
    assert answer(connect(agent), b"anything else\nEXTENSIONS 9999 session\n" + Host.GREETING) == (
        Host.ANSWER)


def test_a_host_runs_and_steers_no_command_without_leave(gatord):
    for flags, wish in ([], settings("true")), (["-A", "./true"], settings(folder="/tmp")):
        with ExtendedHost(gatord(*flags).port) as host:
            code, text = host.ask(SETTINGS, wish)
            assert code == wire.NAK and b"--allow-command" in text


@as_root
@pytest.mark.parametrize("spoil, used", [
    (lambda file: None, True),
    (lambda file: os.chown(file, STRANGER + 1, 0), True),
    (lambda file: os.chown(file, STRANGER, 0), False),
    (lambda file: os.chown(file.parent, STRANGER, 0), False),
    (lambda file: file.chmod(0o664), False),
    (lambda file: file.parent.chmod(0o1777), False),
    (lambda file: file.symlink_to(file.rename(file.with_name("real"))), False),
], ids=["root", "sudo", "owner", "folder-owner", "writable", "folder-writable", "link"])
def test_a_configuration_beside_gatord_must_be_trusted(gatord, tmp_path, spoil, used):
    file = tmp_path / "configuration.xml"
    file.write_text(configuration("Planted"))
    file.chmod(0o644)
    spoil(file)
    agent = gatord(path=shutil.copy(GATORD, tmp_path), env={"SUDO_UID": str(STRANGER + 1)})
    with Host(agent.port) as host:
        names = [entry.get("counter") for entry in host.request("configuration")]
    assert ("Planted" in names) == used != ("not using" in agent.output)


def test_an_existing_capture_survives(tmp_path):
    capture, other = tmp_path / "x.apc", tmp_path / "photos.apc"
    run([GATORD, "-o", tmp_path / "x", "-A", "true"])
    assert not any(path.stat().st_mode & 0o77 for path in [capture, *capture.rglob("*")])
    data = (capture / "0000000000").read_bytes()
    assert "--force" in run([GATORD, "-o", capture, "-A", "touch", other], status=1).stderr
    run([GATORD, "-o", capture, "--force", "-A", "/no/such/program"], status=1)
    assert (capture / "0000000000").read_bytes() == data and os.listdir(tmp_path) == ["x.apc"]
    run([GATORD, "-o", capture, "--force", "-A", "true"])
    assert (capture / "0000000000").read_bytes() != data

    other.mkdir()
    (other / "cat.jpg").touch()
    run([GATORD, "-o", other, "--force", "-A", "true"], status=1)
    assert os.listdir(other) == ["cat.jpg"]

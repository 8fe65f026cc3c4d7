# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""gatord with the module, on a board."""

import contextlib
import socket

import pytest

from tests.lib import host680 as wire
from tests.lib.host680 import Frames, Host, configuration, keys, session
from tests.lib.process import free_port

TAKEN, LOST, MISSED = 3, 5, 7


def check_accounts(frames):
    assert frames.total(TAKEN) == len(frames.samples) + frames.total(LOST) + frames.total(MISSED)


def test_a_plain_host_accepts_whole_sessions(board):
    with board.serve(["split"], before="/mnt/split 1000000000 &", arguments="-a -m /gator.ko",
                     after="! grep gator /proc/modules") as boot:
        with Host(boot.port) as host:
            offered = [entry.get("name") for entry in host.request("counters").iter("counter")]
            cycles = [name for name in offered if name.endswith("_ccnt")]
            host.request("events")
            host.deliver(configuration("Linux_meminfo_memfree", *cycles))
            host.send(wire.DISCONNECT)
        with Host(boot.port) as host:
            host.deliver(session())
            key = keys(host.request("captured"))
            whole = host.record(lambda frames: len(frames.samples) > 1000)
        with Host(boot.port) as host:
            host.deliver(session(capture_command="exec /mnt/split 100", stop_gator="yes"))
            launched = host.record()

    assert whole.attributes["gator.source"] == "module" and whole.cores
    assert all(whole.total(key[name]) > 0 for name in ["Linux_meminfo_memfree", *cycles])
    (busy,) = [tid for tid in whole.existing if whole.thread_names[tid] == b"split"]
    assert whole.cookies[whole.links[busy][0]] == b"/mnt/split"
    assert any(whole.cookies.get(sample.entries[0][0]) == b"/mnt/split"
               for sample in whole.samples if sample.pid == busy)
    assert len({sample.pid for sample in launched.samples} - {busy}) == 1
    assert busy not in {sample.pid for sample in launched.samples}
    check_accounts(whole)
    check_accounts(launched)


@pytest.mark.boards("arm64")
def test_a_peer_outside_allow_is_refused(board):
    port = free_port()
    script = """
        gatord --allow 10.0.2.3 2>log &
        until grep -q 'needs --allow 10.0.2.2' log; do sleep 0.1; done
        kill $!
    """
    with board.start(script, port=port) as boot:
        boot.console.wait_for("Gator ready")
        with socket.create_connection(("127.0.0.1", port), wire.LIMIT) as peer:
            peer.sendall(Host.GREETING)
            with contextlib.suppress(ConnectionResetError):
                assert peer.recv(99) == b""
        boot.finish()


@pytest.fixture(scope="module")
def local(board):
    return board.run("""
        mkdir /opt /small
        cp "$(which gatord)" /gator.ko /opt
        chown user /opt/gator.ko
        /opt/gatord -o planted -t 0.1 2>planted.log
        if /opt/gatord -o never -t 0.1 --source module 2>>planted.log; then exit 1; fi
        chown root /opt/gator.ko
        /opt/gatord -o trusted -t 0.1

        insmod /gator.ko
        ./split 1000000000 &
        gatord -o flight --ring 0.5 --trigger 'on fire' >ready &
        agent=$!
        until grep -q ready ready; do sleep 0.1; done
        sleep 1.5
        echo 'disk on fire' >/dev/gator/annotate
        wait $agent

        mount -t tmpfs -o size=200k tmpfs /small
        if gatord -o /small/full -r high 2>full.log; then exit 1; fi
        cp -r /small/full.apc .
    """, ["split"])


@pytest.mark.boards("arm64")
def test_a_module_that_another_user_put_beside_gatord_is_not_loaded(gator, local):
    assert local.text("planted.log").count("not using /opt/gator.ko: it belongs to user 1000") == 2
    assert gator.info(local.folder / "planted.apc")["source"] == "perf"
    assert gator.info(local.folder / "trusted.apc")["source"] == "module"


@pytest.mark.boards("arm64")
def test_a_flight_recording_names_what_started_before_it(gator, local):
    frames = Frames.from_file((local.folder / "flight.apc/0000000000").read_bytes())
    check_accounts(frames)
    assert list(frames.annotations.values()) == [b"disk on fire\n"]
    assert any(stack[0] == "split" and "sixty" in stack
               for stack in gator.folded(local.folder / "flight.apc"))
    # Totals count from the window's start, so no delta stands for the time before it.
    assert all(value == 0 for key in frames.values for time, _, value in frames.values[key]
               if time == 0)


@pytest.mark.boards("arm64")
def test_a_full_disk_leaves_a_capture_that_opens(gator, local):
    assert "No space left" in local.text("full.log")
    info = gator.info(local.folder / "full.apc")
    assert info["samples"] > 0 and not info["complete"]

# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""ssh:// to a board that has an ssh server and nothing of ours."""

import signal

import pytest

from tests.lib.process import free_port, run, wait_until
from tests.lib.recording import ENDLESS, totals, wait_for_samples
from tests.lib.ssh_target import make_keys
from tests.lib.tools import Gator
from tests.lib.watching import Live, Serve, fetch

SERVER = """
    rm /bin/gatord
    cp split /bin
    mkdir -m 700 /.ssh
    cp id.pub /.ssh/authorized_keys
    cp key /key
    chmod 755 /
    dropbear -r /key -p 8080
    echo listening
    until [ -e /tmp/enough ]; do sleep 0.2; done
"""


@pytest.fixture(scope="module")
def login(board, tmp_path_factory):
    """The board's address, and the environment in which ssh can log in to it."""
    keys, port = tmp_path_factory.mktemp("keys"), free_port()
    environment = make_keys(keys)
    with board.start(SERVER, ["split", keys / "key", keys / "id.pub"], port=port, ssh=True) as boot:
        boot.console.wait_for("listening")
        address = f"ssh://root@127.0.0.1:{port}"
        yield address, environment
        run(["ssh", address, "touch /tmp/enough"], None, env=environment)
        boot.finish()


@pytest.mark.essential
def test_one_command_gives_a_named_report(login, tmp_path):
    address, environment = login
    report = Gator(env=environment, cwd=tmp_path)("record", address, "--", "split", 300).stdout
    assert "sixty" in report


@pytest.mark.boards("arm64")
def test_live_follows_it(login, gator, tmp_path):
    address, environment = login
    capture = tmp_path / "live.apc"
    with Live(address, "-o", capture, "--", "split", ENDLESS, env=environment) as live:
        wait_for_samples(gator, capture)
        wait_until(lambda: fetch(live.address.replace("/?", "/chunks?"))[1], "a chunk")
        live.process.send_signal(signal.SIGINT)
        assert live.wait() == 0, live.output
    assert gator.info(capture)["complete"] and totals(gator, capture)["sixty"]


@pytest.mark.boards("arm64")
def test_serve_follows_it_and_logs_in_again(login, tmp_path):
    address, environment = login
    with Serve(tmp_path, address, env=environment) as serve:
        serve.wait_for(" is up")
        run(["ssh", address, "split 100; killall -9 gatord"], env=environment)
        serve.wait_for(" is up", 2)
        assert serve.values("gator_captures_total") == [2]
        assert sum(serve.values("gator_samples_total")) > 0

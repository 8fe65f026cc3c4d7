# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""`gator live`, in a browser and against a real gatord."""

import contextlib
import os
import signal

import pytest
from selenium.webdriver.common.keys import Keys

from tests.lib import network
from tests.lib.browser import Browser
from tests.lib.process import wait_until
from tests.lib.watching import Live, Stage, fetch


@pytest.fixture(scope="module", autouse=True)
def own_network():
    """Only one agent in a network namespace can take annotations. Yields whether ours is sure to."""
    with contextlib.ExitStack() as stack:
        if os.geteuid() == 0:
            stack.enter_context(network.inside(None))
            network.ip("link set lo up")
        yield os.geteuid() == 0


@pytest.fixture(scope="module")
def page():
    with Browser() as browser:
        yield browser


def latest(page):
    return page.evaluate("return view.store.to")


def test_follows_a_capture(page, gator, gatord, tmp_path, own_network):
    capture = tmp_path / "live.apc"
    with Stage() as stage, Live(gatord().address, "-i", stage.pid, "-C", "page-faults",
                                "-o", capture) as live:
        page.open(live.address)
        page.expect("#link", "Live")
        page.expect("#functions tbody tr:first-child", "rehearse")
        page.expect("#flame", "company")

        stage.cue("curtain </script><b>")
        if own_network:
            wait_until(lambda: page.texts("canvas[aria-label='curtain </script><b>']"),
                       "the marker")
        wait_until(lambda: "k/s" in page.text(".peak"), "the chart to show the page faults")

        page.press("+" * 8)
        shown = page.evaluate("return view.shown.to")
        wait_until(lambda: page.evaluate("return view.shown.to") > shown, "the charts to advance")
        page.find("#pause").click()
        shown, arrived = page.evaluate("return view.shown.to"), latest(page)
        wait_until(lambda: latest(page) > arrived + 1e9, "more data")
        assert page.evaluate("return view.shown.to") == shown
        page.press(Keys.ARROW_LEFT)
        assert page.evaluate("return view.shown.to") < shown
        page.press("p")
        assert page.evaluate("return view.shown.to") > shown

        live.process.send_signal(signal.SIGINT)
        assert live.wait() == 0, live.output
        page.expect("#link", "Capture ended")
    page.fail_on_errors()
    info = gator.info(capture)
    assert info["complete"]
    assert page.evaluate("""
        return [...view.store.cpus.values()].reduce((sum, cpu) => sum + cpu.times.length, 0);
        """) == info["samples"]
    assert page.evaluate("""
        const {lines} = view.store.metrics.get("Linux_page_faults");
        return [...lines.values()].reduce((sum, line) => sum + line.sums.last, 0);
        """) == info["counters"]["Linux_page_faults"] >= Stage.PAGES


def test_shows_a_lost_link(page, gator, gatord, tmp_path):
    agent = gatord()
    with Stage() as stage, Live(agent.address, "-i", stage.pid, "-o", tmp_path / "cut.apc") as live:
        page.open(live.address)
        page.expect("#link", "Live")
        page.expect("#rows", "memfree")
        agent.process.send_signal(signal.SIGSTOP)
        page.expect("#link", "silent")
        agent.process.kill()
        page.expect("#link", "Link to the target lost")
        assert live.wait() == 1
    assert not gator.info(tmp_path / "cut.apc")["complete"]


def test_shows_that_gator_has_gone(page, gatord, tmp_path):
    with Stage() as stage, Live(gatord().address, "-i", stage.pid, "-o", tmp_path / "x.apc") as live:
        page.open(live.address)
        live.process.kill()
        page.expect("#link", "gator does not answer")


def test_refuses_strangers(tmp_path):
    with Stage() as stage, Live("-i", stage.pid, "-o", tmp_path / "x.apc") as live:
        origin, token = live.address.split("/?token=")
        assert origin.startswith("http://127.0.0.1:")
        for path in ("/", "/chunks"):
            assert fetch(f"{origin}{path}?token={token}")[0] == 200
            for query in ("", "?token=", f"?token={token[:-1]}", f"?token={token}0"):
                assert fetch(origin + path + query)[0] == 403
            for host in ("example.org", origin.replace("http://127.0.0.1", "example.org")):
                assert fetch(f"{origin}{path}?token={token}", Host=host)[0] == 403


def test_wrong_usage(gator, tmp_path):
    assert "--port" in gator("live", "--port", "0.0.0.0:80", cwd=tmp_path, status=2).stderr
    assert not list(tmp_path.iterdir())

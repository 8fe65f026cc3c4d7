# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""`gator serve`, with Prometheus and Go's pprof."""

import json
import os
import signal
import socket
import stat
import urllib.parse

import pytest

from tests.lib.made_capture import MS, MadeCapture
from tests.lib.paths import BUILD, GATORD
from tests.lib.process import Background, free_port, run, wait_until
from tests.lib.replay import DATA, XML, Players, Tape, message
from tests.lib.watching import Serve, Stage, fetch

PROMETHEUS = BUILD / "prometheus/usr/bin/prometheus"
PROMTOOL = PROMETHEUS.with_name("promtool")


class Prometheus(Background):
    def __init__(self, serve, folder):
        self.host = f"127.0.0.1:{free_port()}"
        (folder / "prometheus.yml").write_text(json.dumps({"scrape_configs": [{
            "job_name": "gator", "scrape_interval": "250ms",
            "authorization": {"credentials_file": str(serve.token_file)},
            "static_configs": [{"targets": [serve.host]}]}]}))
        super().__init__([PROMETHEUS, f"--config.file={folder}/prometheus.yml",
                          f"--storage.tsdb.path={folder}/data", f"--web.listen-address={self.host}"])
        self.wait_for("ready to receive web requests")

    def by_target(self, query):
        status, body = fetch(f"http://{self.host}/api/v1/query?query={urllib.parse.quote(query)}")
        assert status == 200, body
        return {series["metric"]["target"]: float(series["value"][1])
                for series in json.loads(body)["data"]["result"]}


def unused_address():
    return f"127.0.0.1:{free_port()}"


def check_metrics(serve):
    run([PROMTOOL, "check", "metrics"], input=serve.get("/metrics")[1].decode())


def test_prometheus_counts_through_a_restart(gatord, tmp_path):
    agents = [gatord() for _ in range(3)]
    targets = [agent.address for agent in agents]
    all_up = dict.fromkeys(targets, 1)
    with (Stage() as stage,
          Serve(tmp_path, *targets, "-i", stage.pid, "-C", "page-faults,memory") as serve,
          Prometheus(serve, tmp_path) as prometheus):
        def expect_faults(count):
            def faults():
                return prometheus.by_target(
                    'sum by (target) (gator_events_total{counter="page-faults"})')
            wait_until(lambda: min(faults().values(), default=0) >= count, f"{count} page faults")
            assert faults() == pytest.approx(dict.fromkeys(targets, count), rel=0.01)

        wait_until(lambda: prometheus.by_target("gator_target_up") == all_up, "all to be up")
        stage.cue("first")
        expect_faults(Stage.PAGES)

        agents[1].process.kill()
        wait_until(lambda: prometheus.by_target("gator_target_up") == {**all_up, targets[1]: 0},
                   "one to be down")
        with Background([GATORD, "-p", agents[1].port]):
            wait_until(lambda: prometheus.by_target("gator_target_up") == all_up, "it to be back")
            stage.cue("second")
            expect_faults(2 * Stage.PAGES)
            assert prometheus.by_target("gator_captures_total") == {**all_up, targets[1]: 2}
            for query in ('gator_level{name="Linux_meminfo_memfree",units="B"}',
                          "sum by (target) (gator_cpu_busy_seconds_total)"):
                assert prometheus.by_target(f"{query} > 0").keys() == set(targets)
            check_metrics(serve)


def test_pprof_names_the_hot_function_beside_broken_targets(gatord, tmp_path):
    good, frozen, dead = gatord(), gatord(), unused_address()
    with socket.create_server(("127.0.0.1", 0)) as listener, Stage() as stage:
        mute = f"127.0.0.1:{listener.getsockname()[1]}"
        with Serve(tmp_path, mute, dead, frozen.address, good.address, "-i", stage.pid,
                   "--window", 2) as serve:
            wait_until(lambda: serve.output.count(" is up") == 2, "two to be up")
            frozen.process.send_signal(signal.SIGSTOP)
            path = "/debug/pprof/profile?target="
            wait_until(lambda: b"rehearse" in run(
                ["zcat"], input=serve.get(f"{path}{good.address}&seconds=1")[1], text=False).stdout,
                "the symbols")
            top = run(["go", "tool", "pprof", "-top", "-noinlines", "-seconds=2",
                       f"http://gator:{serve.token}@{serve.host}{path}{good.address}"],
                      env={"PATH": "/usr/bin:/bin:/usr/local/go/bin", "HOME": str(tmp_path)}).stdout
            assert "Duration: 2s" in top
            assert top.split("cum%\n")[1].splitlines()[0].endswith(" rehearse"), top

            assert serve.get(path + dead)[0] == 503
            assert serve.get(path + "elsewhere")[0] == 404
            assert serve.get("/debug/pprof/profile")[0] == 400
            assert serve.get(f"{path}{good.address}&seconds=3")[0] == 400
            wait_until(lambda: serve.values("gator_target_up") == [0, 0, 0, 1], "silence to count")
            frozen.process.kill()
        assert serve.process.returncode == 0
        assert serve.output.count(f"{dead} is down") == 1


def test_names_from_a_target_stay_text(tmp_path):
    made = MadeCapture()
    key = made.counter(20, 'odd"} 1\ngator_target_up{target="\\')
    made.values(MS, {key: 7})
    documents = {b"counters": b"<counters/>", b"events": b"<events/>",
                 b"captured": b'<captured version="1" protocol="680"><target name="t" '
                              b'sample_rate="1000" cores="1"/></captured>'}
    tape = Tape(b"GATOR 680\n", {kind: message(XML, text) for kind, text in documents.items()},
                [(0, DATA, frame) for frame in (made.summary(), *made.frames)])
    with Players(tape, 1) as players, Serve(tmp_path, *players.addresses, "-C", "none") as serve:
        wait_until(lambda: serve.values("gator_events_total") == [7], "the counter")
        assert len(serve.values("gator_target_up")) == 1
        check_metrics(serve)


def test_what_a_killed_serve_left_in_the_cache_is_removed(gatord, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))

    def folders():
        return set(tmp_path.glob("gator/.gator-*"))

    with Stage() as stage, Serve(tmp_path, gatord().address, "-i", stage.pid) as lasting:
        lasting.wait_for(" is up")
        in_use = folders()
        with Serve(tmp_path, gatord().address, "-i", stage.pid) as killed:
            killed.wait_for(" is up")
            killed.process.kill()
        (left,) = folders() - in_use
        for folder in folders():
            os.utime(folder, (0, 0))
        with Serve(tmp_path, gatord().address, "-i", stage.pid) as later:
            later.wait_for(" is up")
        assert folders() == in_use and not left.exists()


def test_always_wants_the_token(tmp_path):
    with Serve(tmp_path, unused_address()) as serve:
        assert serve.host.startswith("127.0.0.1:")
        assert stat.S_IMODE(serve.token_file.stat().st_mode) == 0o600
        assert serve.token not in serve.output
        assert serve.get("/metrics")[0] == 200
        for path in ("/metrics", "/debug/pprof/profile", "/"):
            assert fetch(f"http://{serve.host}{path}")[0] == 401
            for header in ("Bearer", f"Bearer {serve.token[1:]}", serve.token, "Basic Og==", "Basic ="):
                assert fetch(f"http://{serve.host}{path}", Authorization=header)[0] == 401


def test_token_file(gator, tmp_path):
    file = tmp_path / "token"
    command = ["serve", unused_address(), "--listen", 0, "--token-file", file]
    file.write_bytes(b"\xef\xbb\xbfsaved-on-windows\r\n")
    file.chmod(0o640)
    assert "chmod 600" in gator(*command, status=1).stderr
    file.chmod(0o600)
    with Serve(tmp_path, unused_address()) as serve:
        assert fetch(f"http://{serve.host}/metrics", Authorization="Bearer saved-on-windows")[0] == 200
    file.write_text("\n")
    assert "one word" in gator(*command, status=1).stderr


def test_wrong_usage(gator, tmp_path):
    target, token = unused_address(), ["--token-file", tmp_path / "token"]
    assert "at least one" in gator("serve", *token, status=2).stderr
    assert "twice" in gator("serve", target, target, *token, status=2).stderr
    assert "cannot listen" in gator("serve", target, "--listen", "here", *token, status=2).stderr

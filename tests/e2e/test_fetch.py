# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""A capture keeps its names after the target's files are gone."""

import os
import shutil
from pathlib import Path

import pytest

from tests.lib.paths import GATORD
from tests.lib.process import run
from tests.lib.recording import Relay, totals


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    return tmp_path / "cache"


@pytest.fixture(params=["gator record", "gatord -o"])
def record(request, gator, cache):
    """Records into run.apc, and leaves no cache to lean on."""
    def by_either(*command):
        if request.param == "gatord -o":
            return run([GATORD, "-o", "run.apc", "-A", *command])
        done = gator("record", "-o", "run.apc", "--", *command)
        shutil.rmtree(cache)
        return done
    return by_either


def test_short_processes_keep_their_names(gator, record, program):
    shutil.copy(program("split"), "app")
    record("./app", 20, "processes", 20)
    os.unlink("app")
    names = totals(gator, "run.apc")
    assert names["sixty"] > names["ten"] > 0


def test_a_program_that_is_replaced_keeps_its_names(gator, record, program):
    shutil.copy(program("split"), "app")
    record("sh", "-c", "./app 2000; rm app; cp /bin/true app")
    assert totals(gator, "run.apc")["sixty"]


def test_a_program_that_runs_again_and_again_is_identified_once(record, program):
    shutil.copy(program("split"), "app")
    record("sh", "-c", "for run in $(seq 30); do ./app 30; done")
    identities = Path("run.apc/images.txt").read_text().split()[1::2]
    assert len(identities) == len(set(identities)) > 1


def test_a_program_that_is_overwritten_between_runs_has_its_new_names(gator, record, program):
    shutil.copy(program("deep"), "app")
    record("sh", "-c", f"./app 300; sleep 2; cp {program('split')} app; ./app 500")
    assert totals(gator, "run.apc")["sixty"]


def test_a_flight_recording_does_not_give_an_old_program_the_new_ones_names(gator, program):
    shutil.copy(program("deep"), "app")
    done = gator("record", "-o", "run.apc", "-k", "--ring", 60, "--unwind", "fp", "--", "sh", "-c",
                 f"./app 1000; cp {program('split')} app; ./app 500")
    names = totals(gator, "run.apc")
    assert names["sixty"] > 10 and names["[app]"] > 10, names
    assert "overwritten" in done.stderr


def test_jit_code_keeps_its_names(gator, record, program):
    pid = record(program("jit"), 2000).stdout.split()[-1]
    os.unlink(f"/tmp/perf-{pid}.map")
    assert totals(gator, "run.apc")["made_at_run_time"] > 100


def test_the_vdso_is_saved(record, program):
    record(program("clock"))
    headers = [run(["readelf", "-d", image]).stdout for image in Path("run.apc/images").iterdir()]
    assert any("soname: [linux-vdso.so.1]" in header for header in headers)


def test_an_image_without_a_build_id_is_saved(gator, record, program):
    shutil.copy(program("split", flags=["-Wl,--build-id=none"]), "app")
    record("./app", 300)
    os.unlink("app")
    assert totals(gator, "run.apc")["sixty"]


def test_what_the_host_has_is_not_sent_again(gator, gatord, program, cache, tmp_path):
    app = Path(shutil.copy(program("split", link="static"), tmp_path))
    port = gatord("--allow-command").port

    def bytes_to_record(*options):
        with Relay(port) as link:
            gator("record", link.address, "-k", "-o", "run.apc", "--force", *options, "--", app, 200)
        assert len(list(Path("run.apc").glob("images/*"))) == ("--no-symbols" not in options)
        return link.received

    size = app.stat().st_size
    assert bytes_to_record("--no-symbols") < size / 4
    assert bytes_to_record() > size
    assert bytes_to_record() < size / 4
    shutil.rmtree(cache)
    assert bytes_to_record("--sysroot", "/") < size / 4


def test_a_stripped_copy_in_the_cache_does_not_hide_the_names(gator, program):
    run(["strip", program("split"), "-o", "app"])
    gator("record", "-o", "stripped.apc", "--", "./app", 200)
    shutil.copy(program("split"), "whole")
    gator("record", "-o", "whole.apc", "--", "./whole", 200)
    os.unlink("whole")
    assert totals(gator, "whole.apc")["sixty"]

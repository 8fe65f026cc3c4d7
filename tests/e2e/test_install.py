# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""What `make install` leaves works by itself, away from the checkout."""

import os
import platform

import pytest

from tests.lib.paths import ROOT
from tests.lib.process import run
from tests.lib.ssh_target import SshTarget, is_possible
from tests.lib.tools import Gator

AGENT = {"x86_64": "amd64", "aarch64": "arm64"}[platform.machine()]


def make(goal, stage):
    environment = {key: value for key, value in os.environ.items() if not key.startswith("MAKE")}
    run(["make", "-C", ROOT, goal, f"DESTDIR={stage}", "PREFIX=/opt/g", f"INSTALL_AGENTS={AGENT}"],
        env=environment)
    return stage / "opt/g"


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    return make("install", tmp_path_factory.mktemp("stage") / "with space")


def test_records_and_reports(prefix, program, tmp_path):
    gator = Gator(prefix / "bin/gator", cwd=tmp_path)
    gator("record", "-o", "x.apc", "--", program("split"), 2000)
    gator("report", "x.apc", "--html", "x.html")
    assert "sixty" in gator("report", "x.apc").stdout
    assert "<html" in (tmp_path / "x.html").read_text()
    assert "gatord" in run([prefix / f"lib/gator/agents/{AGENT}/gatord", "--version"]).stdout


@pytest.mark.skipif(not is_possible(), reason="needs a mount namespace")
def test_ssh_finds_the_static_agent(prefix, program, tmp_path):
    with SshTarget(tmp_path, [program("split", link="static")]) as target:
        gator = Gator(prefix / "bin/gator", cwd=tmp_path, env=target.environment)
        assert "sixty" in gator("record", target.address, "--", "split", 300).stdout


@pytest.mark.parametrize("page, option", [
    ("gator", "record"), ("gator-record", r"\-\-sysroot"), ("gatord", r"\-\-allow\-user")])
def test_manual_pages(prefix, page, option):
    assert option in (prefix / f"share/man/man1/{page}.1").read_text()


@pytest.mark.parametrize("line, expected", [
    ("gator rec", ["record"]),
    ("gator record --sysr", ["--sysroot"]),
    ("gator export x.apc --format fol", ["folded"]),
    ("gator report so", ["some.apc"]),
    ("gatord --allow-u", ["--allow-user"]),
    ("gatord --source mo", ["module"]),
])
def test_completion(prefix, tmp_path, line, expected):
    (tmp_path / "some.apc").mkdir()
    script = """
        . /usr/share/bash-completion/bash_completion
        . "$1/share/bash-completion/completions/gator"
        PATH=$1/bin:$PATH COMP_LINE=$2 COMP_POINT=${#2} COMP_WORDS=($2)
        COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        "_${COMP_WORDS[0]}" "${COMP_WORDS[0]}"
        echo "${COMPREPLY[@]}"
    """
    assert run(["bash", "-c", script, "bash", prefix, line], cwd=tmp_path).stdout.split() == expected


def test_uninstall_leaves_no_file(tmp_path):
    make("install", tmp_path)
    assert not [path for path in make("uninstall", tmp_path).rglob("*") if not path.is_dir()]

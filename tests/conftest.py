# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Fixtures for all tests. docs/building.md describes them."""

import contextlib
import os
import sys
import tempfile
from pathlib import Path

import pytest

from tests.lib import programs
from tests.lib.board import Board
from tests.lib.check import CheckFile
from tests.lib.paths import SHARED_DATA
from tests.lib.tools import Gator, Gatord, User


def pytest_addoption(parser):
    parser.addoption("--boards", default="arm64", help="the boards to test, with commas between")
    parser.addoption("--brief", action="store_true",
                     help="leave out lengthy tests, and all but essential ones after the first board")


def pytest_collect_file(file_path, parent):
    if file_path.match("tests/unit/test_*.c"):
        return CheckFile.from_parent(parent, path=file_path)
    return None


def pytest_generate_tests(metafunc):
    if "board" in metafunc.fixturenames:
        # pytest keeps a module's fixtures only while their parameter is the very same object.
        names = [sys.intern(name) for name in metafunc.config.getoption("boards").split(",")]
        metafunc.parametrize("board", names, indirect=True, scope="module")


def suits_its_board(item):
    if "board" not in getattr(item, "fixturenames", ()):
        return True
    name = item.callspec.params["board"]
    if item.config.getoption("brief"):
        first = item.config.getoption("boards").split(",")[0]
        if item.get_closest_marker("lengthy") or not (
                name == first or item.get_closest_marker("essential")):
            return False
    marker = item.get_closest_marker("boards")
    return not marker or name in marker.args or name.removesuffix("-debug") in marker.args


def pytest_collection_modifyitems(items):
    items[:] = filter(suits_its_board, items)


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Keeps the tests out of the user's own cache of images, and off the network."""
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))
    os.environ.pop("DEBUGINFOD_URLS", None)


@pytest.fixture(scope="module")
def board(request, tmp_path_factory):
    return Board(request.param, tmp_path_factory.mktemp("board"))


@pytest.fixture(scope="session")
def program():
    return programs.build


@pytest.fixture(scope="session")
def gator():
    return Gator()


@pytest.fixture
def gatord():
    """Starts agents, and ends them after the test."""
    with contextlib.ExitStack() as agents:
        yield lambda *arguments, **options: agents.enter_context(Gatord(*arguments, **options))


@pytest.fixture
def user():
    # pytest's own temporary folders are closed to other users.
    with tempfile.TemporaryDirectory(prefix="gator-user-") as home:
        yield User(Path(home))


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up(f"the test data in {SHARED_DATA} is absent")
    return SHARED_DATA

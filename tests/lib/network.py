# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Two private network namespaces, joined by a cable: a board's and a workstation's."""

import contextlib
import ctypes
import os
from collections.abc import Iterator

import pytest

from tests.lib.process import run

CLONE_NEWNET = 0x40000000
BOARD, WORKSTATION, NEIGHBOUR = "192.0.2.1", "192.0.2.2", "192.0.2.130"
libc = ctypes.CDLL(None, use_errno=True)


@contextlib.contextmanager
def inside(namespace: int | None) -> Iterator[None]:
    """Sockets and programs made in the block belong to the namespace, or to a new one."""
    with open("/proc/thread-self/ns/net") as home:
        if libc.unshare(CLONE_NEWNET) if namespace is None else libc.setns(namespace, CLONE_NEWNET):
            pytest.skip(f"no network namespaces: {os.strerror(ctypes.get_errno())}")
        try:
            yield
        finally:
            assert libc.setns(home.fileno(), CLONE_NEWNET) == 0


def ip(*commands: str) -> None:
    run(["ip", "-batch", "-"], input="\n".join(commands) + "\n")


@contextlib.contextmanager
def bench() -> Iterator[int]:
    """Runs the block in the board's namespace, and yields the workstation's."""
    with inside(None):
        workstation = open("/proc/thread-self/ns/net")
    with workstation, inside(None):
        ip("link set lo up",
           "link add cable type veth peer name cable netns "
           f"/proc/{os.getpid()}/fd/{workstation.fileno()}",
           f"address add {BOARD}/24 dev cable", "link set cable up")
        with inside(workstation.fileno()):
            ip(f"address add {WORKSTATION}/24 dev cable", f"address add {NEIGHBOUR}/24 dev cable",
               "link set cable up")
        yield workstation.fileno()

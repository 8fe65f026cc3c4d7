# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""A host that asks for settings and side messages, but takes plain frames."""

import socket
from collections import defaultdict

from tests.lib.host680 import ACK, START, Host

SETTINGS, SIDE = 64, 65
NOTICE, STDOUT, STDERR, EXIT, REFUSED = range(5)


def settings(*command: object, **values: object) -> bytes:
    pairs = [(name.replace("_", "-"), value) for name, value in values.items()]
    pairs += [("argument", word) for word in command]
    return b"".join(
        name.encode() + b"=" + (value if isinstance(value, bytes) else str(value).encode()) + b"\0"
        for name, value in pairs)


class ExtendedHost(Host):
    GREETING = b"VERSION 680\nEXTENSIONS 2 session unheard-of\nSTREAMLINE\n"
    ANSWER = b"GATOR 680 EXTENSIONS 2 session\n"

    def __init__(self, peer: int | socket.socket) -> None:
        super().__init__(peer)
        self.side: dict[int, bytes] = defaultdict(bytes)

    def other_response(self, code: int, body: bytes) -> None:
        if code == SIDE:
            self.side[body[0]] += body[1:]
        else:
            super().other_response(code, body)

    def start(self, *command: object, **values: object) -> None:
        assert self.ask(SETTINGS, settings(*command, **values)) == (ACK, b"")
        self.send(START)

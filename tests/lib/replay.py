# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Tapes what a gatord sends, and plays that to any number of hosts at its own pace."""

import asyncio
import contextlib
import re
import socket
import struct
import threading
import time
from dataclasses import dataclass, field

HEADER = struct.Struct("<BI")
REQUEST, START, STOP, DISCONNECT, SETTINGS, SIDE = 0, 2, 3, 4, 64, 65
XML, DATA, ACK, COMPACT = 1, 3, 4, 64
FETCH, FETCH_FAILED = 32, 3


def message(code: int, body: bytes = b"") -> bytes:
    return HEADER.pack(code, len(body)) + body


@dataclass
class Tape:
    greeting: bytes
    documents: dict[bytes, bytes] = field(default_factory=dict)  # whole responses
    # Seconds from the start, a response's code, and its body. There is no end marker.
    responses: list[tuple[float, int, bytes]] = field(default_factory=list)


def record(port: int, seconds: float, **settings: object) -> Tape:
    with socket.create_connection(("127.0.0.1", port)) as link, link.makefile("rb") as replies:
        def receive() -> tuple[int, bytes]:
            while True:
                code, size = HEADER.unpack(replies.read(HEADER.size))
                body = replies.read(size)
                if code != SIDE:
                    return code, body

        def ask(code: int, body: bytes) -> tuple[int, bytes]:
            link.sendall(message(code, body))
            return receive()

        link.sendall(b"VERSION 680\nEXTENSIONS 2 session compact\nSTREAMLINE\n")
        tape = Tape(replies.readline())
        text = "".join(f"{name}={value}\0" for name, value in settings.items())
        assert ask(SETTINGS, text.encode()) == (ACK, b"")
        for kind in (b"counters", b"events", b"captured"):
            tape.documents[kind] = message(*ask(REQUEST, b'<request type="%s"/>' % kind))
        link.sendall(message(START))
        start = time.monotonic()
        threading.Timer(seconds, link.sendall, [message(STOP)]).start()
        while (response := receive())[0] == COMPACT:
            tape.responses.append((time.monotonic() - start, *response))
        assert response == (DATA, b""), response
        link.sendall(message(DISCONNECT))
    return tape


class Players:
    """Agents on loopback ports. After the tape each stays connected, and answers pings."""

    def __init__(self, tape: Tape, count: int) -> None:
        self.tape = tape
        self.finished = 0
        self.sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
        self.addresses = [f"127.0.0.1:{each.getsockname()[1]}" for each in self.sockets]
        self.stopping = threading.Event()
        self.thread = threading.Thread(target=lambda: asyncio.run(self.listen()))
        self.thread.start()

    async def listen(self) -> None:
        servers = [await asyncio.start_server(self.converse, sock=each) for each in self.sockets]
        await asyncio.to_thread(self.stopping.wait)
        for server in servers:
            server.close()

    async def play(self, writer: asyncio.StreamWriter) -> None:
        start = time.monotonic()
        for when, code, body in self.tape.responses:
            await asyncio.sleep(start + when - time.monotonic())
            writer.write(message(code, body))
        self.finished += 1

    async def converse(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        playing = None
        with contextlib.suppress(asyncio.IncompleteReadError, asyncio.CancelledError, OSError):
            await reader.readuntil(b"STREAMLINE\n")
            writer.write(self.tape.greeting)
            while True:
                code, size = HEADER.unpack(await reader.readexactly(HEADER.size))
                body = await reader.readexactly(size)
                if code == REQUEST:
                    kind = re.findall(rb'type="(\w+)"', body)[0]
                    writer.write(self.tape.documents[kind])
                elif code == START:
                    playing = asyncio.create_task(self.play(writer))
                elif code == SIDE:
                    writer.write(message(SIDE, bytes([FETCH, FETCH_FAILED])))
                elif code in (STOP, DISCONNECT):
                    break
                else:
                    writer.write(message(ACK))
        if playing:
            playing.cancel()
        writer.close()

    def __enter__(self) -> "Players":
        return self

    def __exit__(self, *_: object) -> None:
        self.stopping.set()
        self.thread.join()

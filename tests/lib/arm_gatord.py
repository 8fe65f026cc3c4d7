# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""A stand-in for Arm's gatord that replays one of its captures, with its habits on the wire."""

import contextlib
import socket
import struct
import threading
from pathlib import Path
from xml.etree import ElementTree

XML, DATA, ACK, NAK, LOG, LAUNCHED, ERROR = 1, 3, 4, 5, 7, 8, 255
REQUEST, DELIVER, START, STOP, DISCONNECT, PING = range(6)


class ArmGatord:
    def __init__(self, capture: Path, version: int = 780, ends_itself: bool = True) -> None:
        self.capture = capture
        self.version = version
        self.ends_itself = ends_itself
        self.delivered: dict[str, ElementTree.Element] = {}
        # The configuration that was in force for the capture: as its connection opened.
        self.configuration = None
        self.busy = False
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self.listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self) -> None:
        with contextlib.suppress(OSError):
            while True:
                with self.listener.accept()[0] as self.peer, self.peer.makefile("rb") as commands:
                    self._serve(commands)

    def _send(self, code: int, body: bytes = b"") -> None:
        self.peer.sendall(struct.pack("<BI", code, len(body)) + body)

    def _serve(self, commands) -> None:
        while commands.readline() not in (b"STREAMLINE\n", b""):
            pass
        self.peer.sendall(b"GATOR %d\n" % self.version)
        in_force = self.delivered.get("configurations")
        while header := commands.read(5):
            code, size = struct.unpack("<BI", header)
            body = commands.read(size)
            if self.busy:
                self.busy = False
                return self._send(ERROR, b"Session already in progress")
            if code in (REQUEST, DELIVER):
                self._take_document(code, body)
            elif code == PING:
                self._send(ACK)
            elif code == START:
                self.configuration = in_force
                self._replay()
            elif code == DISCONNECT:
                # The process that served this host lingers, and the next is turned away.
                self.busy = in_force is not self.delivered.get("configurations")
                return None
            elif code != STOP:
                return self._send(ERROR, b"Target error: Unknown command type")
            if code == STOP or (code == START and self.ends_itself):
                return self._send(DATA)
        return None

    def _take_document(self, code: int, body: bytes) -> None:
        if not body.startswith(b"<?xml"):
            self._send(NAK)
        elif code == REQUEST:
            subject = ElementTree.fromstring(body).get("type")
            self._send(XML, (self.capture / f"{subject}.xml").read_bytes())
        else:
            document = ElementTree.fromstring(body)
            self.delivered[document.tag] = document
            self._send(ACK)

    def _replay(self) -> None:
        if self.version >= 890:
            self._send(LAUNCHED)
            self._send(LOG, b"a line of the log")
        with open(self.capture / "0000000000", "rb") as data:
            while length := data.read(4):
                self._send(DATA, data.read(int.from_bytes(length, "little")))

    def __enter__(self) -> "ArmGatord":
        return self

    def __exit__(self, *_: object) -> None:
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()

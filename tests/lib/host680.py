# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""A strict host for plain protocol 680. It shares nothing with the product's code.

Frames checks the layout and order of frames, from a connection or from a data file.
Host speaks to an agent.
"""

import socket
import struct
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any
from xml.etree import ElementTree

REQUEST, DELIVER, START, STOP, DISCONNECT, PING = range(6)
XML, DATA, ACK, NAK, ERROR = 1, 3, 4, 5, 255
DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
SUMMARY_CHECK = bytes.fromhex("310a320d0a330d340a0d35")
LIMIT = 300


class Cursor:
    """Reads the fields of one frame."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.at = 0

    def more(self) -> bool:
        return self.at < len(self.data)

    def take(self, size: int) -> bytes:
        assert 0 <= size <= len(self.data) - self.at, "a message runs past its frame"
        self.at += size
        return self.data[self.at - size:self.at]

    def p64(self) -> int:
        value = shift = 0
        while True:
            assert self.more(), "a packed integer runs past its frame"
            byte = self.data[self.at]
            self.at += 1
            value |= (byte & 0x7f) << shift
            shift += 7
            if byte < 0x80:
                break
        if byte & 0x40:
            value -= 1 << shift
        assert shift == 7 or not -(1 << shift - 8) <= value < 1 << shift - 8, "a padded integer"
        assert -(1 << 63) <= value < 1 << 63, "a p64 is out of range"
        return value

    def p32(self) -> int:
        value = self.p64()
        assert -(1 << 31) <= value < 1 << 31, "a p32 is out of range"
        return value

    def string(self) -> bytes:
        return self.take(self.p32())

    def cstring(self) -> bytes:
        return self.take(self.data.index(0, self.at) - self.at + 1)[:-1]


@dataclass
class Sample:
    time: int
    core: int
    executable: int
    pid: int
    tid: int
    entries: list[tuple[int, int]]  # cookie and offset, innermost first


class Frames:
    """What a capture's frames said. feed() each of them, then finish()."""

    def __init__(self) -> None:
        self.attributes: dict[str, str] | None = None
        self.wall_clock = self.uptime = self.clock_base = self.last_time = self.size = 0
        self.cores: dict[int, tuple[int, bytes]] = {}
        self.cookies: dict[int, bytes] = {}
        self.thread_names: dict[int, bytes] = {}
        self.links: dict[int, tuple[int, int]] = {}  # tid: executable cookie and pid
        self.existing: dict[int, tuple[int, bytes]] = {}  # tid: pid and executable, from Proc
        self.samples: list[Sample] = []
        self.switches: dict[int, list[tuple[int, int, int]]] = defaultdict(list)
        self.exits: list[int] = []
        self.values: dict[int, list[tuple[int, int, int]]] = defaultdict(list)  # time, core, value
        self.annotations: dict[int, bytes] = defaultdict(bytes)
        self.external: dict[int, bytes] = defaultdict(bytes)
        self.types: Counter[int] = Counter()
        self._key_types: dict[int, int] = {}
        self._core_times: dict[tuple[int, int], int] = {}
        self._type = self._frame_time = self._activities = 0

    @classmethod
    def from_file(cls, data: bytes, prefix: bytes = b"") -> "Frames":
        """Checks a whole data file, or with prefix b"\\x03" a run of data responses."""
        frames, cursor = cls(), Cursor(data)
        while cursor.more():
            assert cursor.take(len(prefix)) == prefix
            frames.feed(cursor.take(struct.unpack("<I", cursor.take(4))[0]))
        frames.finish()
        return frames

    def total(self, key: int) -> int:
        return sum(value for _, _, value in self.values[key])

    def feed(self, frame: bytes) -> None:
        cursor = Cursor(frame)
        self._type, self._frame_time = cursor.p32(), 0
        self.types[self._type] += 1
        self.size += len(frame)
        readers: dict[int, Callable[[Cursor, int], None]] = {
            1: self._summary, 2: self._backtrace, 3: self._name, 4: self._counter,
            5: self._block, 6: self._annotate, 7: self._sched, 9: self._idle,
            10: self._external, 11: self._proc, 13: self._activity}
        assert self._type in readers, f"frame type {self._type}"
        assert self._type == 1 or self.attributes is not None, "the Summary does not come first"
        core = cursor.p32() if self._type in (2, 3, 5, 7, 11) else 0
        assert core >= 0
        while cursor.more():
            readers[self._type](cursor, core)

    def finish(self) -> None:
        assert self.attributes is not None, "no Summary"
        assert self.values or self._activities, "no Counter, Block counter or Activity message"
        used = {cookie for cookie, _ in self.links.values()}
        for sample in self.samples:
            used.add(sample.executable)
            used.update(cookie for cookie, _ in sample.entries)
        assert used - {0, -1} <= self.cookies.keys(), "a cookie has no name"
        for core, switches in self.switches.items():
            assert switches[-1][1] == 0, f"core {core} does not end with a switch to 0"

    def _stamp(self, time: int, core: int) -> int:
        assert time >= self._frame_time, f"time goes back in a frame of type {self._type}"
        assert time >= self._core_times.get((self._type, core), 0), (
            f"time goes back on core {core} in frames of type {self._type}")
        self._frame_time = self._core_times[self._type, core] = time
        self.last_time = max(self.last_time, time)
        return time

    def _value(self, key: int, time: int, core: int, value: int) -> None:
        assert key > 2, f"key {key}"
        assert self._key_types.setdefault(key, self._type) == self._type, (
            f"key {key} is in Counter and in Block counter frames")
        self.values[key].append((time, core, value))

    def _summary(self, cursor: Cursor, _: int) -> None:
        code = cursor.p32()
        if code == 3:
            assert self.attributes is not None, "the Summary does not come first"
            core = cursor.p32()
            self.cores[core] = (cursor.p32(), cursor.string())
            return
        assert code == 1 and self.attributes is None, f"Summary code {code}"
        assert cursor.string() == SUMMARY_CHECK
        self.wall_clock, self.uptime, self.clock_base = cursor.p64(), cursor.p64(), cursor.p64()
        self.attributes = {}
        while name := cursor.string().decode():
            self.attributes[name] = cursor.string().decode()

    def _backtrace(self, cursor: Cursor, core: int) -> None:
        sample = Sample(self._stamp(cursor.p64(), core), core, cursor.p32(), cursor.p32(),
                        cursor.p32(), [])
        while (cookie := cursor.p32()) != 1:
            assert cookie >= -1
            sample.entries.append((cookie, cursor.p64()))
        self.samples.append(sample)

    def _name(self, cursor: Cursor, core: int) -> None:
        code = cursor.p32()
        if code == 1:
            cookie, name = cursor.p32(), cursor.string()
            assert cookie >= 2 and self.cookies.setdefault(cookie, name) == name
        else:
            assert code == 2, f"Name code {code}"
            self._stamp(cursor.p64(), core)
            tid = cursor.p32()
            self.thread_names[tid] = cursor.string()

    def _counter(self, cursor: Cursor, _: int) -> None:
        time, core, key, value = cursor.p64(), cursor.p32(), cursor.p32(), cursor.p64()
        if key != -1:
            self._value(key, self._stamp(time, core), core, value)

    def _block(self, cursor: Cursor, core: int) -> None:
        time, owner = None, core
        while cursor.more():
            key, value = cursor.p32(), cursor.p64()
            if key == 0:
                time = self._stamp(value, core)
            assert time is not None, "a Block counter frame does not start with a time"
            if key == 1:
                assert value >= -1
            elif key == 2:
                owner = value
            elif key:
                self._value(key, time, owner, value)

    def _annotate(self, cursor: Cursor, _: int) -> None:
        core, tid, time, data = cursor.p32(), cursor.p32(), cursor.p64(), cursor.string()
        if data or time:
            self._stamp(time, core)
        self.annotations[tid] += data

    def _sched(self, cursor: Cursor, core: int) -> None:
        code, time, tid = cursor.p32(), self._stamp(cursor.p64(), core), cursor.p32()
        assert code in (1, 2) and tid >= 0, f"Sched code {code} for thread {tid}"
        if code == 2:
            self.exits.append(tid)
            return
        reason = cursor.p32()
        assert reason in (0, 1, 2)
        self.switches[core].append((time, tid, reason))

    def _idle(self, cursor: Cursor, _: int) -> None:
        assert cursor.p32() >= -1
        self._stamp(cursor.p64(), cursor.p32())

    def _external(self, cursor: Cursor, _: int) -> None:
        source = cursor.p32()
        if source == -1:
            assert cursor.p32() >= 0 and not cursor.more()
        else:
            assert source >= 0
            self.external[source] += cursor.take(len(cursor.data) - cursor.at)

    def _proc(self, cursor: Cursor, core: int) -> None:
        assert core == 0 and cursor.p32() == 5
        pid, tid = cursor.p32(), cursor.p32()
        self.existing[tid] = (pid, cursor.cstring())
        self.thread_names.setdefault(tid, cursor.cstring())

    def _activity(self, cursor: Cursor, _: int) -> None:
        code = cursor.p32()
        assert code in (1, 2, 3), f"Activity code {code}"
        self._stamp(cursor.p64(), 0)
        self._activities += 1
        fields = [cursor.p32() for _ in range({1: 3, 2: 5, 3: 1}[code])]
        if code == 1:
            self.links[fields[2]] = (fields[0], fields[1])


def session(**attributes: object) -> str:
    given = {"version": 1, "buffer_mode": "streaming", "sample_rate": "normal",
             "call_stack_unwinding": "yes", "duration": 0, "live_rate": 100, **attributes}
    root = ElementTree.Element("session", {name: str(value) for name, value in given.items()})
    return DECLARATION + ElementTree.tostring(root, "unicode")


def configuration(*counters: str) -> str:
    """A counter is a name, or NAME:EVENT."""
    root = ElementTree.Element("configurations", revision="3")
    for counter in counters:
        fields = dict(zip(("counter", "event"), counter.split(":")))
        ElementTree.SubElement(root, "configuration", fields)
    return DECLARATION + ElementTree.tostring(root, "unicode")


def command(code: int, body: bytes | str = b"") -> bytes:
    data = body.encode() if isinstance(body, str) else body
    return struct.pack("<BI", code, len(data)) + data


def keys(captured: ElementTree.Element) -> dict[str, int]:
    return {counter.attrib["type"]: int(counter.attrib["key"], 16)
            for counter in captured.iter("counter")}


class Host:
    """A greeted connection to a port on loopback, or over a connected socket."""

    GREETING = b"VERSION 680\nSTREAMLINE\n"
    ANSWER = b"GATOR 680\n"

    def __init__(self, peer: int | socket.socket) -> None:
        self.socket = (socket.create_connection(("127.0.0.1", peer)) if isinstance(peer, int)
                       else peer)
        self.socket.settimeout(LIMIT)
        self.input = self.socket.makefile("rb")
        self.frames = Frames()
        self.acks = 0
        self.socket.sendall(self.GREETING)
        assert self.input.readline() == self.ANSWER

    def __enter__(self) -> Any:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.input.close()
        self.socket.close()

    def send(self, code: int, body: bytes | str = b"") -> None:
        self.socket.sendall(command(code, body))

    def receive(self) -> tuple[int, bytes]:
        header = self.input.read(5)
        assert len(header) == 5, "the agent closed the connection"
        code, size = struct.unpack("<BI", header)
        body = self.input.read(size)
        assert len(body) == size, "a response is cut short"
        return code, body

    def ask(self, code: int, body: bytes | str = b"") -> tuple[int, bytes]:
        self.send(code, body)
        return self.receive()

    def request(self, subject: str) -> ElementTree.Element:
        code, body = self.ask(REQUEST, f'{DECLARATION}<request type="{subject}"/>')
        assert code == XML and body.startswith(b"<?xml") and 0 not in body, (code, body)
        return ElementTree.fromstring(body)

    def deliver(self, document: bytes | str) -> None:
        assert self.ask(DELIVER, document) == (ACK, b"")

    def closed(self) -> bool:
        """Whether the agent closes without another byte."""
        return self.input.read(1) == b""

    def other_response(self, code: int, body: bytes) -> None:
        assert (code, body) == (ACK, b""), (code, body)
        self.acks += 1

    def data(self) -> Iterator[Frames]:
        """Yields after each response, up to the end marker."""
        while (response := self.receive()) != (DATA, b""):
            if response[0] == DATA:
                self.frames.feed(response[1])
            else:
                self.other_response(*response)
            yield self.frames

    def read_until(self, condition: Callable[[Frames], object]) -> None:
        assert any(map(condition, self.data())), "the capture ended early"

    def read_to_end(self) -> Frames:
        for _ in self.data():
            pass
        self.frames.finish()
        return self.frames

    def record(self, until: Callable[[Frames], object] | None = None) -> Frames:
        """Captures, with a ping, until the condition holds or else the agent ends it."""
        known = set(keys(self.request("captured")).values())
        self.send(START)
        if until:
            self.send(PING)
            self.read_until(lambda frames: self.acks and until(frames))
            self.send(STOP)
        self.read_to_end()
        assert self.closed()
        assert {key for key, values in self.frames.values.items() if values} <= known
        return self.frames

# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Real traces, replayed through models of the hardware, the module, gatord, TCP and the host."""

import re
import shutil
import struct

import pytest

from tests.lib.host680 import Frames
from tests.lib.paths import ROOT
from tests.lib.process import run
from tests.lib.trace import (CUT_JUNO, EXPECTED, LOAD_ADDRESS, assert_lister_agrees, decode,
                             figures)

REGISTERS = {"juno": ("TRCCONFIGR", "TRCIDR0", "TRCIDR1", "TRCIDR2"),
             "tc2": ("ETMCR", "ETMIDR", "ETMCCER", None)}
BEFORE = ". ./gatorfs.sh; cp *.bin /tmp; load {}; cat $G/coresight/units >/tmp/from_tree"


class Bench:
    """A serving board with six CPUs, and the sample traces."""

    def __init__(self, boot, gator, data, scratch):
        self.boot, self.gator, self.data, self.scratch = boot, gator, data, scratch
        self.captures = 0

    def recorded(self, name):
        """The models' parameter of that name: four registers for each CPU."""
        values = []
        for ini in sorted((self.data / name).glob("device_*.ini"), key=lambda p: int(p.stem[7:])):
            found = dict(re.findall(r"(\w+)\(\w+\)=(\w+)", ini.read_text()))
            if REGISTERS[name][0] in found:
                values += [found.get(register, "0") for register in REGISTERS[name]]
        return ",".join(values)

    def record(self, *arguments, script="sleep 0.5", status=0):
        self.captures += 1
        capture = self.scratch / f"{self.captures}.apc"
        self.said = self.gator("record", self.boot.address, "-o", capture, "-r", "none", "-S", "yes",
                               "--no-symbols", *arguments, "--", "sh", "-ec", script, status=status)
        return capture

    def shell(self, script):
        self.record("--source", "perf", "-C", "none", script=f"{script}\necho all done")
        assert "all done" in self.said.stdout, self.said.stderr
        return self.said.stdout

    def image(self, name):
        return "--image", f"{self.data / name}/kernel_dump.bin@{LOAD_ADDRESS[name]:#x}"

    def decode(self, capture, name):
        decoded = decode(self.gator, capture, *self.image(name))
        assert decoded["simulated"]
        return decoded


def trace_ids(capture):
    """The values of the ID counter, as (CPU, ID), by a strict reading of the frames."""
    frames = Frames.from_file((capture / "0000000000").read_bytes())
    key, = (int(name.split(".")[-1]) for name, value in frames.attributes.items()
            if value == "CoreSight_trace_id")
    return sorted((cpu, value) for _, cpu, value in frames.values[key])


def serve(board, gator, shared_data, scratch, module, modules, files=(), **options):
    data = shared_data / "coresight"
    traces = [shutil.copyfile(data / name / "cstrace.bin", scratch / f"{name}.bin")
              for name in EXPECTED]
    with board.serve([ROOT / "tests/board/gatorfs.sh", *traces, *files], BEFORE.format(module),
                     smp=6, module=modules, **options) as boot:
        yield Bench(boot, gator, data, scratch)


@pytest.fixture(scope="module")
def registers(board, gator, shared_data, tmp_path_factory):
    yield from serve(board, gator, shared_data, tmp_path_factory.mktemp("registers"), "rigged",
                     ["rigged"], dts=ROOT / "tests/board/coresight.dts")


def describe(bench, name, sink, **parameters):
    kind = "etm4" if name == "juno" else "etm3"
    units = [f"etm{cpu} {kind} {0x20010000 + 0x1000 * cpu:#x} cpu={cpu} to=funnel:{cpu}"
             for cpu in EXPECTED[name] if cpu is not None]
    units += ["stm system to=funnel:7", "funnel funnel 0x20001000 to=sink", f"sink {sink} 0x20002000"]
    parameters = {"trace": f"/tmp/{name}.bin", "recorded": bench.recorded(name), "cuts": 65536,
                  "ram_size": 131072, "reset_id": 0, "bound": 0, "debugged": 0, **parameters}
    bench.shell("cat >/dev/gator/coresight/units <<END\n" + "\n".join(units) + "\nEND\n" + "\n".join(
        f"echo {value} >/sys/module/rigged/parameters/{key}" for key, value in parameters.items()))


@pytest.mark.boards("arm64")
@pytest.mark.parametrize("name, sink, mode", [
    ("juno", "tmc", "windows"), ("tc2", "etb10", "windows"), ("juno", "etb10", "snapshot")])
def test_the_module_drives_the_units(registers, gator, tmp_path, name, sink, mode):
    describe(registers, name, sink)
    capture = registers.record("--trace", mode)
    decoded = registers.decode(capture, name)
    assert figures(decoded) == EXPECTED[name] and not decoded["breaks"]
    cpus = [source for source in decoded["sources"] if source["cpu"] is not None]
    assert {(source["origin"], source["sink"]) for source in cpus} == {("programmed", "sink")}
    assert trace_ids(capture) == [(source["cpu"], source["id"]) for source in cpus] == [
        (cpu, 0x10 + 2 * cpu) for cpu in range(len(cpus))]

    gator("export", capture, "--format", "opencsd", "-o", tmp_path / "out", *registers.image(name))
    assert_lister_agrees(decoded, tmp_path / "out", tmp_path)


@pytest.mark.boards("arm64")
@pytest.mark.parametrize("sink", ["tmc", "etb10"])
def test_a_forced_wrap_decodes_to_the_sum_of_its_pieces(registers, sink):
    describe(registers, "juno", sink, cuts="16384,65536", ram_size=24576)
    decoded = registers.decode(registers.record("--trace"), "juno")
    assert figures(decoded)[0][1:] == CUT_JUNO
    assert [(each["offset"], each["cause"]) for each in decoded["breaks"]] == [(16384, "wrapped")]
    assert any("wrapped" in warning for warning in decoded["warnings"])


@pytest.mark.boards("arm64")
def test_a_cpu_that_returns_is_programmed_and_recorded_again(registers):
    describe(registers, "juno", "tmc", cuts=0)
    capture = registers.record("--trace", script="""
        echo 0 >/sys/devices/system/cpu/cpu2/online
        echo 1 >/sys/module/rigged/parameters/lose_power
        sleep 0.3
        echo 1 >/sys/devices/system/cpu/cpu2/online
        cat /dev/gator/coresight/trace_id/2 /dev/gator/coresight/units""")
    assert registers.said.stdout.startswith("20\n") and "funnel:7 # ID 0x01" in registers.said.stdout
    assert trace_ids(capture).count((2, 0x14)) == 2
    assert "the trace of sink is empty" in registers.decode(capture, "juno")["warnings"]


@pytest.mark.boards("arm64")
def test_ids_are_read_and_never_assumed(registers):
    describe(registers, "juno", "tmc", reset_id=0x31, bound=0x20011000)
    assert trace_ids(registers.record("-C", "CoreSight_trace_id")) == [
        (cpu, 0x31 + cpu) for cpu in (0, 2, 3, 4, 5)]
    describe(registers, "juno", "tmc")
    assert trace_ids(registers.record("-C", "CoreSight_trace_id")) == []


@pytest.mark.boards("arm64")
@pytest.mark.parametrize("parameters, message", [
    ({"bound": 0x20002000}, "sink: a kernel driver is bound"),
    ({"debugged": 0x20001000}, "funnel: a debugger"), ({"debugged": 0x20013000}, "etm3: a debugger")])
def test_units_that_others_have_are_left_alone(registers, parameters, message):
    describe(registers, "juno", "tmc", **parameters)
    registers.record("--trace", status=1)
    assert message in registers.said.stderr


@pytest.mark.boards("arm64")
def test_the_device_tree_describes_units(registers):
    assert registers.shell("cat /tmp/from_tree").splitlines()[:-1] == [
        "etm@20010000 etm4 0x20010000 cpu=0 to=funnel@20001000:2",
        "etm@20011000 etm4 0x20011000 cpu=1 to=funnel@20001000:5",
        "funnel@20001000 funnel 0x20001000 to=etf@20002000:0", "etf@20002000 tmc 0x20002000"]


@pytest.mark.boards("arm64")
def test_a_wrong_description_is_named(registers):
    said = registers.shell("""
        echo 'etm etm4 0x20010000 cpu=99' >/dev/gator/coresight/units || cat /dev/gator/error
        echo 'etm etm4 0x20010000 cpu=0 to=nowhere' >/dev/gator/coresight/units""")
    assert "with a CPU that exists" in said
    registers.record("--trace", status=1)
    assert "no sink is on its path" in registers.said.stderr


AUX_BOARDS = pytest.mark.boards("arm64", "arm64-6.12")
TRACE = ("--trace", "--trace-pmu", "replay")


@pytest.fixture(scope="module")
def aux(board, gator, shared_data, tmp_path_factory):
    scratch = tmp_path_factory.mktemp("aux")
    # The program loops in known_loop(), and its branch records say so.
    program = board.program("known_loop")
    start = int(re.search(r"(\w+) t known_loop", run(["nm", program]).stdout)[1], 16)
    branches = scratch / "branches.bin"
    branches.write_bytes(struct.pack("<3Q", start + 16, start + 4, 0) * 200)
    yield from serve(board, gator, shared_data, scratch, "gator", ["aux_replay"], [branches, program])


def replay(bench, name, *parameters):
    recorded = f"recorded={bench.recorded(name)} etm3={int(name == 'tc2')}" if name in EXPECTED else ""
    bench.shell(f"rmmod aux_replay 2>/dev/null || true\n"
                f"insmod /aux_replay.ko trace=/tmp/{name}.bin {recorded} {' '.join(parameters)}")


@AUX_BOARDS
@pytest.mark.parametrize("name, source, arguments", [
    ("juno", "module", (*TRACE, "--trace-sink", "tmc_etf0")),
    ("juno", "perf", ("--trace", "snapshot", "--trace-pmu", "replay")),
    ("tc2", "module", ("--trace", "--trace-pmu", "replay/cycacc,timestamp"))])
def test_the_kernel_drives_the_units(aux, board, gator, tmp_path, name, source, arguments):
    hw_id = board.kind == "arm64-6.12"
    replay(aux, name, "windows=0,65536", f"hw_id={int(hw_id)}")
    capture = aux.record("--source", source, *arguments, script="""
        sleep 1; cat /dev/gator/coresight/trace_id/3""")
    assert aux.said.stdout == ("19\n" if source == "module" else "0\n")
    decoded = aux.decode(capture, name)
    assert figures(decoded) == EXPECTED[name]
    cpus = [each for each in decoded["sources"] if each["cpu"] is not None]
    assert {each["origin"] for each in cpus} == {"hw_id" if hw_id else "sysfs"}
    assert trace_ids(capture) == [(cpu, 0x10 + cpu) for cpu in range(len(cpus))]
    reads = aux.shell("cat /sys/module/aux_replay/parameters/id_reads").split()[0]
    assert int(reads) == (0 if hw_id else len(cpus))

    gator("export", capture, "--format", "opencsd", "-o", tmp_path / "out", *aux.image(name))
    assert_lister_agrees(decoded, tmp_path / "out", tmp_path)


@AUX_BOARDS
def test_trace_goes_on_after_a_truncation(aux):
    # The kernel's barrier takes the place of the frame before byte 40960.
    replay(aux, "juno", "windows=0,16384,40944,65536,0,4096")
    decoded = aux.decode(aux.record(*TRACE, script="sleep 2"), "juno")
    assert [(each["offset"], each["cause"]) for each in decoded["breaks"]] == [
        (16384, "truncated"), (40976, "truncated")]
    assert figures(decoded)[0][1] > CUT_JUNO[0]


@AUX_BOARDS
def test_branch_records_are_named_by_the_captures_own_images(aux, gator):
    replay(aux, "branches", "branches=1", "windows=0,4800")
    capture = aux.scratch / "branches.apc"
    gator("record", aux.boot.address, "-o", capture, "--trace", "snapshot", "--trace-pmu", "replay",
          "--source", "perf", "--", "/mnt/known_loop", "10")
    decoded = decode(gator, capture)
    assert sum(each["bytes"] for each in decoded["sources"]) == 200 * 24
    assert [(each["function"], each["ranges"]) for each in decoded["hottest"]] == [("known_loop", 199)]


@AUX_BOARDS
def test_a_missing_sink_is_named(aux):
    replay(aux, "juno", "sinkless=1")
    aux.record(*TRACE, status=1)
    assert "no sink that it can reach" in aux.said.stderr
    aux.record(*TRACE, "--trace-sink", "etr9", status=1)
    assert "has no sink 'etr9'" in aux.said.stderr

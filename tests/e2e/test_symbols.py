# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Where symbols are found, and what they are called."""

import functools
import http.server
import os
import re
import shutil
import threading
from pathlib import Path

import pytest

from tests.lib import programs
from tests.lib.made_capture import (ANONYMOUS, CUT, KERNEL, KERNEL_BASE, Image, MadeCapture, by,
                                    table)
from tests.lib.process import run

PATH = "/opt/bin/names"
INLINED = ("app", "holder", "middle", "innermost")


@pytest.fixture(scope="module")
def names(program):
    return Image(program("names"))


@pytest.fixture(scope="module")
def parts(names, tmp_path_factory):
    """The program stripped, with a debuglink, and its debug file."""
    folder = tmp_path_factory.mktemp("parts")
    run(["objcopy", "--only-keep-debug", "--compress-debug-sections", names.path, folder / "n.dbg"])
    run(["objcopy", "-S", f"--add-gnu-debuglink={folder}/n.dbg", names.path, folder / "stripped"])
    return {"whole": names.path, "debug": folder / "n.dbg", "stripped": folder / "stripped"}


def capture_at(folder, image, offsets, image_id=None, saved=None, path=PATH):
    made = MadeCapture()
    made.thread(0, 10, "app")
    image_id = image_id or image.build_id
    cookie = made.cookie(path, image_id)
    for time, offset in enumerate(offsets):
        made.sample(time, 10, [(cookie, offset)])
    if saved:
        made.files[f"images/{image_id}"] = saved.read_bytes()
    return made.write(folder / "x.apc")


def place(source, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, path)


@pytest.mark.parametrize("saved, files", [
    ("whole", {}),
    (None, {"cache/gator/images/{id}": "whole"}),
    (None, {"root/opt/bin/names": "whole"}),
    (None, {"root/names": "whole"}),
    ("stripped", {"root/opt/bin/names": "whole"}),
    (None, {"root/opt/bin/names": "stripped", "root/opt/bin/.debug/names": "debug"}),
    ("stripped", {"root/opt/bin/.debug/n.dbg": "debug"}),
    ("stripped", {"root/opt/bin/n.dbg": "debug"}),
    ("stripped", {"root/usr/lib/debug/opt/bin/n.dbg": "debug"}),
    ("stripped", {"root/usr/lib/debug/.build-id/{tree}.debug": "debug"}),
    (None, {"root/.build-id/{tree}.debug": "debug"})])
def test_places(gator, names, parts, tmp_path, saved, files):
    capture = capture_at(tmp_path, names, [names.offset("in_innermost")], saved=parts.get(saved))
    (tmp_path / "root").mkdir()
    tree = f"{names.build_id[:2]}/{names.build_id[2:]}"
    for path, part in files.items():
        place(parts[part], tmp_path / path.format(id=names.build_id, tree=tree))
    folded = gator("export", capture, "-f", "folded", "--sysroot", tmp_path / "root",
                   env={**os.environ, "XDG_CACHE_HOME": str(tmp_path / "cache")})
    assert (folded.stdout, folded.stderr) == (";".join(INLINED) + " 1\n", "")


def test_debuginfod(gator, names, parts, tmp_path):
    place(parts["debug"], tmp_path / "served" / "buildid" / names.build_id / "debuginfo")
    capture = capture_at(tmp_path, names, [names.offset("in_innermost")], saved=parts["stripped"])
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path / "served")
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        asked = gator("export", capture, "-f", "folded", env={
            "XDG_CACHE_HOME": str(tmp_path), "HOME": str(tmp_path),
            "DEBUGINFOD_URLS": f"http://127.0.0.1:{server.server_port}"})
        server.shutdown()
    assert asked.stdout == ";".join(INLINED) + " 1\n"
    assert gator("export", capture, "-f", "folded", env={"HOME": str(tmp_path)}
                 ).stdout == "app;[names] 1\n"


def test_wrong_files_are_refused_and_missing_ones_ranked(gator, names, program, tmp_path):
    made = MadeCapture()
    wrong, absent = made.cookie(PATH, names.build_id), made.cookie("/lib/libabsent.so", "aabbcc")
    for time, cookie in enumerate([wrong, absent, absent]):
        made.sample(time, 10, [(cookie, Image(program("split")).offset("sixty"))])
    place(program("split"), tmp_path / "root" / PATH[1:])
    report = gator("report", made.write(tmp_path / "x.apc"), "--sysroot", tmp_path / "root").stdout
    assert "sixty" not in report
    assert re.search(rf"2 samples in /lib/libabsent.so.*tried {tmp_path}/root/lib/libabsent.so.*"
                     rf"1 samples? in {PATH}.*root{PATH} \(refused: wrong build ID", report, re.S)


def test_this_machines_file_needs_a_build_id(gator, names, tmp_path):
    offsets, path = [names.offset("main")], str(names.path)
    assert gator.folded(capture_at(tmp_path, names, offsets, path=path)) == {("app", "main"): 1}
    assert gator.folded(capture_at(tmp_path, names, offsets, "none-2", path=path)) == {
        ("app", "[names]"): 1}


def test_debuglink_checksum_without_a_build_id(gator, program, tmp_path):
    image = Image(program("names", flags=["-Wl,--build-id=none"]))
    debug = tmp_path / "opt/bin/.debug/n.dbg"
    debug.parent.mkdir(parents=True)
    run(["objcopy", "--only-keep-debug", image.path, debug])
    run(["objcopy", "-S", f"--add-gnu-debuglink={debug}", image.path, tmp_path / "stripped"])
    capture = capture_at(tmp_path, image, [image.offset("main")], "none-2", tmp_path / "stripped")
    assert gator.folded(capture, "--sysroot", tmp_path) == {("app", "main"): 1}
    debug.write_bytes(debug.read_bytes() + b"changed")
    assert gator.folded(capture, "--sysroot", tmp_path) == {("app", "[names]"): 1}


def test_cxx_and_rust(gator, names, tmp_path):
    offsets = [names.offset(name) for name in names.symbols if re.match("_ZN|_R", name)]
    capture = capture_at(tmp_path, names, offsets, saved=names.path)
    assert {stack[1] for stack in gator.folded(capture)} == {
        "shapes::Grid<int>::area(int)", "crate::module::work", "crate::module::play"}
    assert "33.3%" in gator("report", capture, "--callers", "area").stdout


def test_inlined_functions_and_lines(gator, names, tmp_path):
    labels = ["in_innermost", "in_innermost", "in_middle", "in_holder"]
    capture = capture_at(tmp_path, names, map(names.offset, labels), saved=names.path)
    assert gator.folded(capture) == {INLINED: 2, INLINED[:3]: 1, INLINED[:2]: 1}
    assert gator.folded(capture, "--no-inline") == {INLINED[:2]: 4}
    assert re.search(r"100.0% +100.0% +4 +holder .*\n +2 +50.0% in innermost \(inlined\)\n",
                     gator("report", capture).stdout)
    rows = by(table(gator("report", capture, "--inline").stdout, "Functions"), "Function")
    assert (rows["middle (inlined)"]["Self"], rows["middle (inlined)"]["Total"]) == ("25.0%", "75.0%")
    source = [line.strip() for line in (programs.SOURCES / "names.cc").read_text().splitlines()]
    for function, own, call, shares in [("holder", "in_holder", "middle", ("25.0%", "75.0%")),
                                        ("middle", "in_middle", "innermost", ("33.3%", "66.7%"))]:
        rows = table(gator("report", capture, "--lines", function).stdout, "Lines")
        lines = {source[int(row["Line"].split(":")[1]) - 1]: row for row in rows}
        assert (lines[f'LABEL("{own}");']["Self"], lines[f"{call}();"]["Total"]) == shares


@pytest.mark.parametrize("board_name, flags", [
    (None, []), (None, ["-fcf-protection", "-Wl,-z,ibtplt"]), ("arm64", []),
    ("arm64", ["-mbranch-protection=standard", "-Wl,-z,force-bti"]), ("armhf", ["-mthumb"])])
def test_plt_stubs(gator, tmp_path, board_name, flags):
    image = Image(programs.build("split", board_name, "pie", flags))
    objdump = f"{programs.TOOLCHAINS[board_name]}-objdump" if board_name else "objdump"
    stubs = re.findall(r"^(\w+) <(\w+@plt)>:", run([objdump, "-d", image.path]).stdout, re.M)
    offsets = [image.offset_of(int(address, 16)) + 4 for address, _ in stubs]
    assert len(stubs) > 5
    assert gator.folded(capture_at(tmp_path, image, offsets, saved=image.path)) == {
        ("app", name): 1 for _, name in stubs}


def test_thumb_functions_from_first_byte_to_last(gator, tmp_path):
    image = Image(programs.build("split", "armhf", "pie", ["-mthumb"]))
    assert image.symbols["ten"][0] & 1
    offsets = [image.offset(name) + at for name in ("sixty", "thirty", "ten")
               for at in (0, image.symbols[name][1] - 2)]
    assert gator.folded(capture_at(tmp_path, image, offsets, saved=image.path), "--no-inline") == {
        ("app", "sixty"): 2, ("app", "thirty"): 2, ("app", "ten"): 2}


def test_kernel_module_vdso_and_jit(gator, names, tmp_path):
    made = MadeCapture()
    made.thread(0, 10, "app")
    made.append("kernel.txt", f"[kernel] abcd {KERNEL_BASE % (1 << 64):x} 0\next4 ef01 f000 100")
    made.append("symbols/abcd", "200 T next\n0 T _stext\n0 T entry\n100 t noreturn\n300 T _etext")
    made.append("symbols/ef01", "0 t ext4_read")
    made.append("jit/perf-10.map", "1000 100 stale\n1040 0x20 JS:*fn a.js:1;2\n1000 10 first")
    made.files[f"images/{names.build_id}"] = names.path.read_bytes()
    module, vdso = made.cookie("ext4"), made.cookie("[vdso]", names.build_id)
    kernel = [(KERNEL, KERNEL_BASE + offset) for offset in (0x200, 0x200, 4, 0x304)]
    made.sample(1, 10, [*kernel[:2], (module, 8), kernel[2], (vdso, names.offset("main")), CUT])
    made.sample(2, 10, [kernel[3], (ANONYMOUS, 0x1044), (ANONYMOUS, 0x1010), (ANONYMOUS, 0x9000)])
    made.sample(3, 11, [(ANONYMOUS, 0x1044)])
    capture = made.write(tmp_path / "x.apc")
    assert set(gator.folded(capture)) == {
        ("app", "[cut stack]", "main", "entry", "ext4_read", "noreturn", "next"),
        ("app", "[jit]", "first", "JS:*fn a.js:1:2", "[kernel]"), ("[unknown]", "[unknown]")}
    rows = table(gator("report", capture, "--by", "function").stdout, "Functions")
    assert by(rows, "Function")["ext4_read"]["Library"] == "[ext4]"


def test_kallsyms_for_a_bare_file(gator, tmp_path):
    made = MadeCapture()
    made.thread(0, 10, "app")
    made.sample(1, 10, [(KERNEL, 0xC0008104)])
    Path(tmp_path, "data").write_bytes(made.data())
    Path(tmp_path, "kallsyms").write_bytes(b"c0008000 T a\r\nc0008100 t b\r\nc0008200 D c\r\n")
    assert gator.folded(tmp_path / "data", "--kallsyms", tmp_path / "kallsyms") == {("app", "b"): 1}

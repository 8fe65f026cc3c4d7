# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The link register is shown as a caller only where the code confirms it."""

import pytest

from tests.lib.made_capture import ANONYMOUS, Image, MadeCapture
from tests.lib.process import run

# "@ NAME" starts a function, and "@ NAME cfi" one with call frame information.
ARM64 = """
@ root cfi
 bl caller; from_root: ret
@ caller cfi
 bl leaf; to_leaf: bl bare; to_bare: blr x1; indirect: bl framed; to_framed: nop; no_call: ret
@ leaf cfi
 in_leaf: ret
@ bare
 nop; in_bare: ret
@ framed cfi
 entry: stp x29, x30, [sp, #-16]!; .cfi_def_cfa_offset 16; .cfi_offset 29, -16; .cfi_offset 30, -8
 nop; stored: mov x29, sp
 body: bl leaf; after_call: bl framed; after_self: ldp x29, x30, [sp], #16
 popped: ret
"""
ARM = """
.syntax unified; .cfi_sections .debug_frame; .arm
@ root
 bl caller; from_root: bx lr
@ caller
 blx thumb; arm_to_thumb: bl bare; to_bare: blx r1; indirect: bx lr
@ bare
 nop; in_bare: bx lr
@ leaf cfi
 in_leaf: bx lr
@ ping
 push {fp, lr}; pushed: add fp, sp, #4; in_ping: bl pong; after_pong: pop {fp, pc}
@ pong
 bl ping; to_ping: bx lr
.thumb
@ thumb
 nop; in_thumb: blx bare; thumb_to_arm: bl far; thumb_to_thumb: bx lr
.space 5000000
@ far
 in_far: bl thumb; backwards: bx lr
"""

# The PC, the link register, the walked frames, and the stack that must be shown.
CASES = {
    ("aarch64-linux-gnu", ARM64): [
        ("in_leaf", "to_leaf", ["from_root"], "root caller leaf"),
        ("in_leaf", "indirect", ["from_root"], "root caller leaf"),
        ("in_leaf", "to_leaf", [], "caller leaf"),
        ("in_leaf", "no_call", ["from_root"], "root leaf"),
        ("in_leaf", 0x1234, ["from_root"], "root leaf"),
        ("in_leaf", "to_leaf", ["to_leaf", "from_root"], "root caller leaf"),
        ("in_bare", "to_bare", ["from_root"], "root caller bare"),
        ("in_bare", "to_leaf", ["from_root"], "root bare"),
        ("in_bare", "indirect", ["from_root"], "root bare"),
        ("entry", "indirect", ["from_root"], "root caller framed"),
        ("stored", "indirect", ["from_root"], "root caller framed"),
        ("body", "to_framed", ["to_framed", "from_root"], "root caller framed"),
        ("after_call", "after_call", ["to_framed", "from_root"], "root caller framed"),
        ("after_self", "after_self", ["to_framed", "from_root"], "root caller framed"),
        ("popped", "indirect", ["from_root"], "root caller framed"),
        ("entry", "after_self", ["after_self", "to_framed"], "caller framed framed framed"),
        ("body", "after_self", ["after_self", "to_framed"], "caller framed framed")],
    ("arm-linux-gnueabihf", ARM): [
        ("in_bare", "to_bare", ["from_root"], "root caller bare"),
        ("in_bare", "indirect", ["from_root"], "root bare"),
        ("in_leaf", "indirect", ["from_root"], "root caller leaf"),
        ("pushed", "indirect", ["from_root"], "root caller ping"),
        ("in_ping", "indirect", ["indirect", "from_root"], "root caller ping"),
        ("after_pong", "to_ping", ["indirect", "from_root"], "root caller ping"),
        ("in_thumb", "arm_to_thumb", [], "caller thumb"),
        ("in_bare", "thumb_to_arm", [], "thumb bare"),
        ("in_far", "thumb_to_thumb", [], "thumb far"),
        ("in_thumb", "backwards", [], "far thumb"),
        ("in_far", "thumb_to_arm", [], "far"),
        ("thumb_to_arm", "thumb_to_arm", [], "thumb")],
}


def assemble(toolchain, listing, folder):
    preamble, *functions = listing.split("\n@ ")
    source = preamble + "\n"
    for function in functions:
        (name, *cfi), body = function.split("\n")[0].split(), function.split("\n", 1)[1]
        body = f".cfi_startproc\n{body}\n.cfi_endproc" if cfi else body
        source += f".type {name}, %function\n{name}:\n{body}\n.size {name}, . - {name}\n"
    (folder / "code.s").write_text(source)
    run([f"{toolchain}-gcc", "-g", "-nostdlib", "-static", "-Wl,-e0,--build-id", folder / "code.s",
         "-o", folder / "code"])
    return Image(folder / "code")


@pytest.mark.parametrize("toolchain, listing", CASES, ids=["arm64", "arm"])
def test_confirmed_only(gator, tmp_path, toolchain, listing):
    image = assemble(toolchain, listing, tmp_path)
    made = MadeCapture(link_register="")
    cookie = made.cookie("/code", image.build_id)
    made.files[f"images/{image.build_id}"] = image.path.read_bytes()
    expected = set()
    for tid, (pc, link, walked, shown) in enumerate(CASES[toolchain, listing], 1):
        made.thread(0, tid, f"case{tid}")
        made.sample(tid, tid, [(cookie, image.offset(at)) if isinstance(at, str) else (ANONYMOUS, at)
                               for at in (pc, link, *walked)])
        expected.add((f"case{tid}", *shown.split()))
    assert set(gator.folded(made.write(tmp_path / "x.apc"))) == expected

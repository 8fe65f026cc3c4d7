# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The main job: gator.ko, gatord, the compact stream over TCP, a capture, and named functions."""

import pytest

from tests.lib.module import ARM64, COUNTING, assert_accounted, assert_split

pytestmark = pytest.mark.essential


@pytest.fixture(scope="module")
def record(board, gator, tmp_path_factory):
    """Records a command on a board whose gatord has loaded the module itself."""
    programs = ["split", "known_loop", board.program("split_dlopen", "pie"),
                board.program("split_library", "shared")]
    if board.kind in ARM64:
        programs.append(type(board)("armhf", board.scratch).program("deep"))
    with board.serve(programs, "cp * /tmp; insmod /kernel_chain.ko", "--allow-command -m /gator.ko",
                     "! grep '^gator ' /proc/modules || exit 1", icount=True, libc=True,
                     module=["kernel_chain"]) as boot:
        def record(*command, options=("-r", 10000)):
            capture = tmp_path_factory.mktemp("record") / "x.apc"
            gator("record", boot.address, "-o", capture, "--unwind", "fp", *options, "--", *command)
            info = gator.info(capture)
            assert info["source"] == "module" and info["complete"] and not info["lost"]
            assert_accounted(info)
            return info, gator.folded(capture, "--no-inline")
        yield record


@pytest.mark.parametrize("command", [
    "split 200", "split 20 processes 20", "split_dlopen /tmp/libsplit_library.so 200"])
def test_shares_and_callers_are_right(record, command):
    info, stacks = record(*f"/tmp/{command}".split())
    assert_split(stacks, command.split()[0])
    assert info["unmapped_samples"] == 0


@pytest.mark.boards(*COUNTING)
@pytest.mark.parametrize("scope", ["no", "yes"])
def test_instruction_total_is_within_one_percent(record, scope):
    info, _ = record("/tmp/known_loop", 1000, options=("-S", scope))
    assert info["totals"]["instructions"] == pytest.approx(1e9, rel=0.01)


def test_kernel_stacks_start_at_the_interrupted_code_and_reach_the_user_part(record):
    _, stacks = record("sh", "-c", "echo 200 >/sys/module/kernel_chain/parameters/spin")
    chain = {stack: count for stack, count in stacks.items() if "chain_inner" in stack}
    exact = sum(count for stack, count in chain.items()
                if stack[-4:] == ("chain_root", "chain_outer", "chain_middle", "chain_inner"))
    assert exact > 300 and exact >= 0.95 * sum(chain.values()), stacks
    assert not any("on_sample_timer" in stack for stack in stacks)
    assert all("[busybox]" in stack for stack in chain)


def test_only_the_process_tree_is_recorded_and_without_the_kernel_if_asked(record):
    _, stacks = record("sh", "-c", "/tmp/known_loop 50; dd if=/dev/zero of=/dev/null count=20000",
                       options=("-r", 10000, "-k"))
    assert {"known_loop", "dd"} <= {stack[0] for stack in stacks} <= {"sh", "known_loop", "dd", "exe"}
    assert not any("vfs_read" in stack for stack in stacks)


@pytest.mark.boards(*ARM64)
def test_a_32_bit_program_unwinds_under_a_64_bit_kernel(record):
    _, stacks = record("/tmp/deep", 100)
    whole = sum(count for stack, count in stacks.items() if "main" in stack and len(stack) > 18)
    assert whole >= 0.95 * sum(stacks.values()) > 500, stacks

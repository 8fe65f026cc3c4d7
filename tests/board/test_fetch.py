# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Kernel, module and program names leave the board with the capture."""

import shutil

import pytest

from tests.lib.recording import Relay, totals

LOAD = "insmod /gator.ko; insmod /kernel_chain.ko"
WORK = "/mnt/split 50; echo 100 >/sys/module/kernel_chain/parameters/spin"


def expect_names(gator, capture):
    names = totals(gator, capture)
    for name in "sixty", "chain_inner", "chain_outer", "vfs_write":
        assert names[name], (name, names.most_common(30))


@pytest.mark.boards("arm64", "armhf")
def test_names_travel_and_the_cache_outlasts_a_reboot(board, gator, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    received = {}
    for name, after in ("cold", f"gatord -o local.apc -A sh -c '{WORK}'"), ("warm", ""):
        with board.serve(["split"], before=LOAD, after=after, module=["kernel_chain"]) as boot:
            with Relay(boot.port) as link:
                gator("record", link.address, "-o", tmp_path / name, "--", "sh", "-c", WORK)
            received[name] = link.received
        if after:
            shutil.copytree(boot.folder / "local.apc", tmp_path / "local.apc")

    shutil.rmtree(tmp_path / "cache")
    for name in "cold", "warm", "local":
        expect_names(gator, tmp_path / f"{name}.apc")
    kernel_id = (tmp_path / "cold.apc/kernel.txt").read_text().split()[1]
    assert received["warm"] < (tmp_path / "cold.apc/symbols" / kernel_id).stat().st_size / 2

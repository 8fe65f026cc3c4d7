# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""A dropbear on loopback whose logins land in a bare, read-only BusyBox root with a noexec /tmp.

All of it lives in a mount namespace of its own, so the machine's accounts and keys are not touched.
"""

import os
import re
import shutil
import socket
from pathlib import Path

from tests.lib.process import Background, free_port, run, wait_until

APPLETS = "sh cat chmod dd head id mkdir mount printf rm rmdir sleep umount uname wc".split()

START = """
set -e
cd "$1"
mount --bind passwd /etc/passwd
mount --bind root root
mount -o remount,bind,ro root
mount -t proc proc root/proc
mount --rbind /sys root/sys
mount --bind /dev/null root/dev/null
mount --bind /dev/zero root/dev/zero
mount -t tmpfs -o noexec tmp root/tmp
mount -t tmpfs -o "$3" shm root/dev/shm
mount -t tmpfs run root/run
[ "$3" != noexec ] || mount -o remount,noexec root/run
exec dropbear -F -E -s -r key -P "$1/pid" -p "127.0.0.1:$2"
"""


def is_possible() -> bool:
    """It takes root, and fails in a chroot that is no mount point."""
    return run(["unshare", "--mount", "true"], None).returncode == 0


def make_keys(folder: Path) -> dict[str, str]:
    """Makes a server's `key` and a client's `id`. Returns an environment whose ssh uses that."""
    run(["dropbearkey", "-t", "ed25519", "-f", folder / "key"])
    run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / "id"])
    (folder / "config").write_text(
        f"IdentityFile {folder}/id\nIdentitiesOnly yes\nUserKnownHostsFile {folder}/hosts\n"
        "StrictHostKeyChecking accept-new\nBatchMode yes\nRequestTTY force\n")
    (folder / "path").mkdir()
    wrapper = folder / "path/ssh"
    wrapper.write_text(f'#!/bin/sh\nexec {shutil.which("ssh")} -F {folder}/config "$@"\n')
    wrapper.chmod(0o755)
    return {**os.environ, "PATH": f"{wrapper.parent}:{os.environ['PATH']}"}


class SshTarget(Background):
    """shm is the mount option of /dev/shm. With "noexec", no writable place can run a file."""

    def __init__(self, folder: Path, programs: list[Path], shm: str = "exec") -> None:
        self.folder = folder
        self.root = folder / "root"
        self.port = free_port()
        self.address = f"ssh://root@127.0.0.1:{self.port}"
        self._make_root(programs)
        self._make_account()
        super().__init__(["unshare", "--mount", "sh", "-c", START, "sh", folder, self.port, shm])
        wait_until(self._listens, "dropbear")

    def _make_root(self, programs: list[Path]) -> None:
        for name in "bin proc sys dev/shm tmp run".split():
            (self.root / name).mkdir(parents=True)
        (self.root / "dev/null").touch()
        (self.root / "dev/zero").touch()
        busybox = shutil.which("busybox")
        for library in re.findall(r"(/\S+) \(", run(["ldd", busybox], None).stdout):
            (self.root / library[1:]).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(library, self.root / library[1:])
        for program in busybox, *programs:
            shutil.copy(program, self.root / "bin")
        for applet in APPLETS:
            (self.root / "bin" / applet).symlink_to("busybox")

    def _make_account(self) -> None:
        folder = self.folder
        self.environment = make_keys(folder)
        (folder / "login").write_text(
            f"echo Welcome\nPATH=/bin exec {shutil.which('chroot')} {self.root} "
            '/bin/sh -c "$SSH_ORIGINAL_COMMAND"\n')
        (folder / ".ssh").mkdir(mode=0o700)
        (folder / ".ssh/authorized_keys").write_text(
            f'command="exec sh {folder}/login" {(folder / "id.pub").read_text()}')
        (folder / "passwd").write_text(f"root:x:0:0::{folder}:/bin/sh\n")

    def _listens(self) -> bool:
        assert self.process.poll() is None, self.output
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def litter(self) -> list[object]:
        """Whatever has appeared in the writable folders, or been mounted."""
        root = Path(f"/proc/{self.pid}/root{self.root}")
        mounts = Path(f"/proc/{self.pid}/mounts").read_text().splitlines()
        return [*(path for name in ("tmp", "run", "dev/shm") for path in (root / name).iterdir()),
                *(mount for mount in mounts if mount.startswith("gator "))]

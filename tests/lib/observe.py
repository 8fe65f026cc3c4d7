# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""What /proc says about a process."""

from pathlib import Path


def status(pid: int, field: str) -> str:
    """A field of /proc/PID/status; empty if the process has gone."""
    try:
        lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    except (FileNotFoundError, ProcessLookupError):
        return ""
    return next(line.split(":")[1].strip() for line in lines if line.startswith(field + ":"))


def is_alive(pid: int) -> bool:
    return status(pid, "State")[:1] not in ("", "Z", "X")


def peak_memory(pid: int) -> int:
    return int(status(pid, "VmHWM").split()[0]) * 1024


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / 100

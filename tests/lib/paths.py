# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Where things are."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
GATOR = BUILD / "gator"
GATORD = BUILD / "gatord"
SHARED_DATA = ROOT.parent / "shared" / "data"

# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# What bench/parts/native.py runs.

BENCH_NEEDS += build/bench/limit

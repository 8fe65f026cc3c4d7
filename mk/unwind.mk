# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# Unwind tables are parsed on the host, from a target's images.

FUZZ_SRCS += $(wildcard host/unwind/*.c host/symbols/*.c)

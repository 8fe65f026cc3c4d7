// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* chain.c as C++, which on 32-bit Arm has .ARM.exidx even without debug information. */
#include "tests/programs/chain.c" // NOLINT(bugprone-suspicious-include)

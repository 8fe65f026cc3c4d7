// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The part of split_dlopen that is loaded at run time. */
#include "tests/programs/split.h"

DEFINE_SHARE(sixty, 60)
DEFINE_SHARE(thirty, 30)

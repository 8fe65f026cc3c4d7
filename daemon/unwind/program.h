/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* How the programs of a capture were built, as far as a glance at their files tells. */
#ifndef GATOR_DAEMON_UNWIND_PROGRAM_H
#define GATOR_DAEMON_UNWIND_PROGRAM_H

#include "protocol/settings.h"

enum gator_build {
	GATOR_BUILD_UNKNOWN = 1, /* a script, an unreadable file, or no program at all */
	GATOR_BUILD_FRAMED = 2,	 /* 64-bit, with frame pointers */
	GATOR_BUILD_FRAMELESS = 4,
	GATOR_BUILD_32_BIT = 8,
};

/* Returns a bit for each kind among the command and the processes that @settings name. */
unsigned int gator_programs_judge(const struct gator_settings *settings);

#endif

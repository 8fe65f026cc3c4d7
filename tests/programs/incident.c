// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Spends a second in long_ago() and one in before(), marks "disk on fire", and stays in after(). */
#include <stdio.h>
#include <time.h>

#include "include/gator_annotate.h"
#include "tests/programs/work.h"

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC_RAW, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

#define DEFINE_PHASE(name)                                         \
	static FRAME void name(void)                               \
	{                                                          \
		for (double end = now() + 1; now() < end;) {       \
			spin(1000000);                             \
			gator_annotate_counter("phase", __LINE__); \
		}                                                  \
	}

DEFINE_PHASE(long_ago)
DEFINE_PHASE(before)
DEFINE_PHASE(after)

int main(void)
{
	gator_annotate_marker("all is well");
	long_ago();
	before();
	gator_annotate_marker("the disk on fire again");
	puts("marked");
	fflush(stdout);
	for (;;)
		after();
}

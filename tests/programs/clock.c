// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* clock [MILLIONS]: reads the clock that many million times, which the vDSO serves. */
#include <time.h>

#include "tests/programs/work.h"

int main(int argc, char **argv)
{
	struct timespec now;

	for (unsigned long left = number_argument(argc, argv, 1, 10) * 1000000; left; left--)
		clock_gettime(CLOCK_MONOTONIC, &now);
	return 0;
}

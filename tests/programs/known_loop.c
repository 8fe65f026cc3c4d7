// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Executes a known number of instructions in known_loop(), to within ten in a million.
 *
 * usage: known_loop [MILLIONS]
 */
#include "tests/programs/work.h"

static FRAME void known_loop(unsigned long millions)
{
	while (millions--)
		spin(1000000);
}

int main(int argc, char **argv)
{
	known_loop(number_argument(argc, argv, 1, 1000));
	return 0;
}

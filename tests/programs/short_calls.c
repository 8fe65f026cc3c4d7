// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Functions that are mostly prologue and epilogue, called directly, by pointer and recursively.
 *
 * usage: short_calls [MILLIONS], of rounds
 */
#include "tests/programs/work.h"

#define DEPTH 3

static volatile unsigned long sink;

static FRAME void leaf(void)
{
	sink++;
}

static FRAME void other_leaf(void)
{
	sink--;
}

static FRAME void direct(void)
{
	leaf();
	sink++;
}

static FRAME void indirect(void (*function)(void))
{
	function();
	sink++;
}

static FRAME void descend(int depth)
{
	if (depth > 1)
		descend(depth - 1);
	else
		leaf();
	sink++;
}

static FRAME void outer(unsigned long round)
{
	void (*volatile by_pointer)(void (*)(void)) = indirect;

	direct();
	by_pointer(other_leaf);
	/* Rounds of varying length do not beat against the timer. */
	if (round * 2654435761UL & 0x10000)
		descend(DEPTH);
}

int main(int argc, char **argv)
{
	for (unsigned long left = number_argument(argc, argv, 1, 10) * 1000000; left; left--)
		outer(left);
	return 0;
}

// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Stands in for a /bin/sh that has frame pointers: it ignores its arguments, and loops for ever. */
#include "tests/programs/work.h"

static FRAME void descend(unsigned int depth)
{
	if (depth)
		descend(depth - 1);
	else
		spin(1000000);
}

int main(void)
{
	for (;;)
		descend(8);
}

// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Multiplies and stores under one fixed stack: 21 frames, with main() and glibc's three.
 *
 * usage: deep [MILLIONS], roughly of instructions
 */
#include "tests/programs/work.h"

static FRAME void multiply(unsigned long millions)
{
	volatile unsigned long cells[64];
	unsigned long value = 1;

	while (millions--) {
		for (unsigned int turn = 0; turn < 1000000 / 6; turn++) {
			value = value * 1664525 + turn;
			cells[turn % 64] = value;
		}
	}
	(void)cells;
}

#define LEVEL(name, callee)                            \
	static FRAME void name(unsigned long millions) \
	{                                              \
		callee(millions);                      \
	}

LEVEL(level16, multiply)
LEVEL(level15, level16)
LEVEL(level14, level15)
LEVEL(level13, level14)
LEVEL(level12, level13)
LEVEL(level11, level12)
LEVEL(level10, level11)
LEVEL(level9, level10)
LEVEL(level8, level9)
LEVEL(level7, level8)
LEVEL(level6, level7)
LEVEL(level5, level6)
LEVEL(level4, level5)
LEVEL(level3, level4)
LEVEL(level2, level3)
LEVEL(level1, level2)

int main(int argc, char **argv)
{
	level1(number_argument(argc, argv, 1, 1000));
	return 0;
}

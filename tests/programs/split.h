/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef GATOR_TESTS_PROGRAMS_SPLIT_H
#define GATOR_TESTS_PROGRAMS_SPLIT_H

#include "tests/programs/work.h"

/* Each share is a function under a caller of its own. The argument is 1% of a round. */
void call_sixty(unsigned long percent);
void call_thirty(unsigned long percent);
void call_ten(unsigned long percent);

#define DEFINE_SHARE(name, share)                     \
	static FRAME void name(unsigned long percent) \
	{                                             \
		spin((share)*percent);                \
	}                                             \
	FRAME void call_##name(unsigned long percent) \
	{                                             \
		name(percent);                        \
	}

typedef void share_fn(unsigned long percent);

/* Rounds of 20 million instructions are long enough not to beat against a sampling timer. */
static inline __attribute__((always_inline)) void run_rounds(unsigned long millions,
							     share_fn *first, share_fn *second)
{
	while (millions) {
		unsigned long round = millions < 20 ? millions : 20;

		first(round * 10000);
		second(round * 10000);
		call_ten(round * 10000);
		millions -= round;
	}
}

#endif

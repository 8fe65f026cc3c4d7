/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Makes valid records of every type from a seed. Some resemble a real capture, some are wild. */
#ifndef GATOR_TESTS_UNIT_RECORD_MILL_H
#define GATOR_TESTS_UNIT_RECORD_MILL_H

#include "protocol/record.h"

#define MILL_PERIOD 100000
#define MILL_CPUS 4

struct mill {
	uint64_t seed;
	unsigned int wild;	/* percent of fields that take any value at all */
	unsigned int functions; /* how many the program has */
	unsigned int threads;
	uint64_t time;
	uint64_t totals[GATOR_CARRIED_MAX];
	uint64_t record[GATOR_RECORD_MAX / 8];
};

uint64_t mill_random(struct mill *mill);
uint32_t mill_below(struct mill *mill, uint32_t limit);

/* Each record is valid until the next call. */
const struct gator_record *mill_typed(struct mill *mill, unsigned int type);
/* Mostly samples and switches. Sets the stream that such a record would be on. */
const struct gator_record *mill_next(struct mill *mill, uint32_t *stream);

#endif

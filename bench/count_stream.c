// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Prints how many samples, context switches and gaps from loss a whole compact stream holds.
 *
 * usage: count_stream <STREAM
 */
#include <err.h>
#include <stdio.h>

#include "protocol/compact.h"

struct counts {
	struct gator_sink sink;
	unsigned long samples, switches, gaps;
};

static int push(struct gator_sink *sink, unsigned int stream, const void *records, size_t size)
{
	struct counts *counts = (struct counts *)sink;
	const struct gator_record *record;

	(void)stream;
	gator_for_each_record(record, records, size) {
		counts->samples += record->type == GATOR_RECORD_SAMPLE;
		counts->switches += record->type == GATOR_RECORD_SWITCH;
		counts->gaps += record->type == GATOR_RECORD_TOTALS &&
				(((const struct gator_totals *)record)->flags & GATOR_TOTALS_GAP);
	}
	return 0;
}

static int advance(struct gator_sink *sink, uint64_t horizon)
{
	(void)sink;
	(void)horizon;
	return 0;
}

int main(void)
{
	struct counts counts = { .sink = { .push = push, .advance = advance } };
	struct gator_decoder *decoder = gator_decoder_new(&counts.sink);
	struct gator_error error;
	char bytes[65536];
	size_t size;

	if (!decoder)
		errx(1, "out of memory");
	while ((size = fread(bytes, 1, sizeof(bytes), stdin))) {
		if (gator_decoder_feed(decoder, bytes, size, &error))
			errx(1, "the stream is damaged");
	}
	if (!gator_decoder_ended(decoder))
		errx(1, "the stream has no end");
	gator_decoder_free(decoder);
	printf("%lu %lu %lu\n", counts.samples, counts.switches, counts.gaps);
	return 0;
}

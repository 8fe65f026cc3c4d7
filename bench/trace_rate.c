// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Prints how many bytes a second of a real trace go through the module's drain from a RAM, the
 * compact encoder and a write to standard output.
 *
 * usage: trace_rate FILE >STREAM
 */
#include <err.h>
#include <time.h>
#include <unistd.h>

#include "driver/coresight/drain.c"
#include "protocol/compact.h"
#include "protocol/io.h"

#define WINDOWS 2000

static uint32_t memory[1 << 18], position;
static uint64_t piece[(sizeof(struct gator_trace_data) + GATOR_TRACE_PIECE_MAX) / 8];
static struct gator_sink *sink;

static void seek(struct gator_ram *ram, uint32_t to)
{
	(void)ram;
	position = to;
}

static uint32_t next(struct gator_ram *ram)
{
	uint32_t word = memory[position / 4];

	position = position + 4 < ram->size ? position + 4 : 0;
	return word;
}

static int emit(struct gator_drain *drain)
{
	gator_record_init(&drain->piece->head, GATOR_RECORD_TRACE_DATA,
			  sizeof(*drain->piece) + drain->piece->size, 0, 0);
	return gator_sink_put(sink, GATOR_STREAM_SOURCE, &drain->piece->head);
}

static int write_block(void *context, const void *data, size_t size)
{
	(void)context;
	return gator_write_all(STDOUT_FILENO, data, size);
}

int main(int argc, char **argv)
{
	struct gator_ram ram = { .alignment = 16, .wrapped = true, .seek = seek, .next = next };
	struct gator_drain drain = { SIZE_MAX, false, (struct gator_trace_data *)piece, emit };
	struct gator_encoder *encoder = gator_encoder_new(write_block, NULL);
	FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
	struct timespec start, end;

	if (!file || !encoder)
		errx(2, "name a trace that can be read");
	ram.size = 16 * fread(memory, 16, sizeof(memory) / 16, file);
	fclose(file);
	sink = gator_encoder_sink(encoder);

	clock_gettime(CLOCK_MONOTONIC, &start);
	for (int window = 1; window <= WINDOWS; window++)
		if (gator_drain(&ram, &drain) || sink->advance(sink, window))
			errx(1, "cannot send the trace");
	clock_gettime(CLOCK_MONOTONIC, &end);
	fprintf(stderr, "%f\n",
		(double)WINDOWS * ram.size /
			((double)(end.tv_sec - start.tv_sec) +
			 (double)(end.tv_nsec - start.tv_nsec) / 1e9));
	gator_encoder_free(encoder);
	return 0;
}

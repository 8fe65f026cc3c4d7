/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Builds records in place and hands them to a sink in batches. */
#ifndef GATOR_DAEMON_PERF_OUTPUT_H
#define GATOR_DAEMON_PERF_OUTPUT_H

#include "protocol/record.h"

/* A batch is pushed once it is this long, while it is still in the cache. */
#define GATOR_PERF_BATCH 16384
/* Pages of code are noted by their numbers modulo this. */
#define GATOR_PERF_CODE_PAGES (1U << 19)
#define GATOR_PERF_CODE_SHIFT 12

struct gator_perf_output {
	struct gator_sink *sink;
	uint32_t stream;
	int result;	  /* the sink's first error, after which records are dropped */
	bool wide_kernel; /* a 64-bit kernel, where 32-bit programs have a vDSO of their own */
	bool notes_code;
	size_t used;
	uint64_t data[(GATOR_PERF_BATCH + GATOR_RECORD_MAX) / 8];
	uint8_t code[GATOR_PERF_CODE_PAGES / 8];
};

/* With @notes_code: false if no mapping that was put, of any process, has covered @address. */
static inline bool gator_perf_may_be_code(const struct gator_perf_output *output, uint64_t address)
{
	uint32_t page = (address >> GATOR_PERF_CODE_SHIFT) % GATOR_PERF_CODE_PAGES;

	return !(address >> 47) && (output->code[page / 8] >> page % 8 & 1);
}

void gator_perf_output_flush(struct gator_perf_output *output);
/* Sets the stream of the records that follow. */
void gator_perf_output_select(struct gator_perf_output *output, uint32_t stream);

/* Room for one record of any size, which is not zeroed. */
static inline void *gator_perf_output_next(struct gator_perf_output *output)
{
	return (uint8_t *)output->data + output->used;
}

/* Fills in the header of the record at gator_perf_output_next(), and adds it to the batch. */
static inline void gator_perf_output_commit(struct gator_perf_output *output,
					    enum gator_record_type type, size_t size, uint32_t tid,
					    uint64_t time)
{
	gator_record_init(gator_perf_output_next(output), type, size, tid, time);
	output->used += gator_record_align(size);
	if (unlikely(output->used >= GATOR_PERF_BATCH))
		gator_perf_output_flush(output);
}

/* Of the header of @thread or @mapping, only the thread and the time need be set. */
void gator_perf_put_thread(struct gator_perf_output *output, const struct gator_thread *thread,
			   const char *name);
/* The kind ANONYMOUS is refined by @path, which is spelt as in /proc/PID/maps. */
void gator_perf_put_mapping(struct gator_perf_output *output, const struct gator_mapping *mapping,
			    const char *path);

#endif

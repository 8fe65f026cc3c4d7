/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The records of instruction trace. A capture keeps them in its side file `trace`. Freestanding. */
#ifndef GATOR_PROTOCOL_TRACE_H
#define GATOR_PROTOCOL_TRACE_H

#include "protocol/record.h"

#define GATOR_TRACE_COUNTER "CoreSight_trace_id"

/* The usable trace IDs. */
#define GATOR_TRACE_ID_FIRST 0x01
#define GATOR_TRACE_ID_LAST 0x6f

/* A formatter frame. One made of four such words is a barrier, which marks a break. */
#define GATOR_TRACE_FRAME_SIZE 16
#define GATOR_TRACE_BARRIER_WORD 0x7fffffffU
#define GATOR_TRACE_BRANCH_SIZE 24

/* The most in one record: a whole number of frames, and of branch records. */
#define GATOR_TRACE_PIECE_MAX (48 * 680)

enum gator_trace_protocol {
	GATOR_TRACE_ETM4,
	GATOR_TRACE_ETE,
	GATOR_TRACE_ETM3,
	GATOR_TRACE_PTM,
	GATOR_TRACE_BTS,
	GATOR_TRACE_OTHER, /* a source whose bytes are counted but not decoded */
};

/* How an ID became known. */
enum gator_trace_origin {
	GATOR_ORIGIN_PROGRAMMED, /* by the module */
	GATOR_ORIGIN_REGISTER,	 /* read from the unit by the module */
	GATOR_ORIGIN_HW_ID,	 /* from the kernel's record */
	GATOR_ORIGIN_SYSFS,
	GATOR_ORIGIN_NONE, /* the source has no ID */
};

/* What a decoder needs of a unit. */
enum gator_trace_register {
	GATOR_REGISTER_CONFIG, /* TRCCONFIGR or ETMCR */
	GATOR_REGISTER_IDR0,   /* TRCIDR0 or ETMIDR */
	GATOR_REGISTER_IDR1,   /* TRCIDR1 or ETMCCER */
	GATOR_REGISTER_IDR2,
	GATOR_REGISTER_IDR8, /* and TRCIDR9 to 13 */
	GATOR_REGISTER_DEVARCH = GATOR_REGISTER_IDR8 + 6,
	GATOR_REGISTER_AUTHSTATUS,
	GATOR_TRACE_REGISTERS,
};

/* From this time on, @cpu writes to @sink under @id. */
struct gator_trace_source {
	struct gator_record head;
	uint32_t cpu;
	uint32_t sink; /* tells the sinks of one capture apart */
	uint8_t id;
	uint8_t origin;
	uint8_t protocol;
	uint8_t simulated; /* it is a test's model */
	uint32_t cpuid;
	uint32_t registers[GATOR_TRACE_REGISTERS];
	char sink_name[32]; /* NUL-padded; empty if there is no sink */
};

enum gator_trace_format {
	GATOR_FORMAT_FRAMES,   /* formatter frames of any of the sink's sources */
	GATOR_FORMAT_RAW,      /* the bytes of one CPU's unit */
	GATOR_FORMAT_BRANCHES, /* one CPU's branch records: from, to, flags */
};

#define GATOR_TRACE_BREAK 1   /* it does not continue the last piece; frames begin with a barrier */
#define GATOR_TRACE_WRAPPED 2 /* a buffer wrapped, and an unknown amount was lost before it */
#define GATOR_TRACE_TRUNCATED 4 /* the kernel reported a loss at it */

struct gator_trace_data {
	struct gator_record head;
	uint32_t sink;
	uint16_t cpu; /* unless it is in frames */
	uint8_t format;
	uint8_t flags;
	uint32_t lost; /* bytes known to have been dropped before it */
	uint32_t size;
	uint8_t bytes[];
};

/*
 * The side file holds the two records above and this one, under type numbers of its own. Their
 * layout is part of the capture format.
 */
enum gator_trace_entry {
	GATOR_ENTRY_SOURCE = 1,
	GATOR_ENTRY_DATA,
	GATOR_ENTRY_CODE,
};

/* From this time on, process @pid has the file of @cookie mapped as code. */
struct gator_trace_code {
	struct gator_record head;
	uint32_t pid;
	int32_t cookie;
	uint64_t start;
	uint64_t end;
	uint64_t offset;
};

static inline void gator_trace_barrier(void *frame)
{
	static const uint32_t words[] = { GATOR_TRACE_BARRIER_WORD, GATOR_TRACE_BARRIER_WORD,
					  GATOR_TRACE_BARRIER_WORD, GATOR_TRACE_BARRIER_WORD };

	memcpy(frame, words, sizeof(words));
}

static inline bool gator_trace_id_valid(uint32_t id)
{
	return id >= GATOR_TRACE_ID_FIRST && id <= GATOR_TRACE_ID_LAST;
}

/* A PTM says so in bits 9:8 of ETMIDR. */
static inline enum gator_trace_protocol gator_trace_etm3_protocol(uint32_t etmidr)
{
	return (etmidr >> 8 & 3) == 3 ? GATOR_TRACE_PTM : GATOR_TRACE_ETM3;
}

#endif

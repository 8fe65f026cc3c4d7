/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The private interface between gator.ko and gatord, through the gatorfs file `rings`.
 *
 *   ioctl  GATOR_RINGS_START starts a capture with the settings in gatorfs.
 *   mmap   at cpu * GATOR_RING_STRIDE: a page that holds struct gator_ring_page, then the ring.
 *   poll   says that a ring has passed its watermark, or that the capture has stopped.
 *   read   gives a horizon (8 bytes), then the records up to it that belong to no CPU.
 *          Read it before the rings, and again while it returns records.
 *
 * A record in a ring never wraps: the page says where the last lap ended. Closing the file, with
 * its mappings, stops the capture.
 */
#ifndef GATOR_PROTOCOL_RING_H
#define GATOR_PROTOCOL_RING_H

#include <linux/ioctl.h>

#include "protocol/record.h"

/* Changes with this file and with the records; module and gatord must agree. */
#define GATOR_RINGS_VERSION 2

#define GATOR_RING_STRIDE (1ULL << 26)
#define GATOR_RING_SIZE_MIN (1U << 16)
#define GATOR_RING_SIZE_DEFAULT (1U << 19)
#define GATOR_RING_SIZE_USER_STATE (1U << 21)
#define GATOR_RING_SIZE_MAX (1U << 25)
#define GATOR_RINGS_READ_SIZE (8 + GATOR_RECORD_MAX)
#define GATOR_RINGS_PIDS_MAX 65536

/* Byte positions that run freely and wrap at 32 bits. */
struct gator_ring_page {
	uint32_t head;	  /* stored by the module with release ordering */
	uint32_t lap_end; /* where the records ended when the head last went back to the start */
	uint32_t unused[30];
	uint32_t tail; /* stored by the reader with release ordering */
};

#define GATOR_RINGS_EXCLUDE_KERNEL 1
#define GATOR_RINGS_NO_KERNEL_ANNOTATIONS 2
#define GATOR_RINGS_FROM_EXEC 4 /* follow the first process only once it has called exec */
#define GATOR_RINGS_TRACE 8	/* drive the described CoreSight units, and drain them in windows */
#define GATOR_RINGS_TRACE_SNAPSHOT 16 /* with the last: drain only at the end */
#define GATOR_RINGS_USER_STATE 32     /* samples have protocol/user_state.h in place of callers */
#define GATOR_RINGS_STACK_TOP 64      /* x86-64 samples have a link, from gator_x86_link() */

struct gator_rings_start {
	uint32_t version;
	uint32_t flags;
	uint32_t ring_size; /* a power of two */
	uint32_t pid_count; /* 0 records everything; else these processes and their descendants */
	uint64_t pids;	    /* address of an array of 32-bit numbers */
};

#define GATOR_RINGS_START _IOW('G', 0x80, struct gator_rings_start)

/*
 * Pushes all that a ring of @size bytes at @data holds, and gives the room back. The records come
 * from the module, and are trusted. Freestanding.
 */
int gator_ring_drain(struct gator_ring_page *page, const uint8_t *data, uint32_t size,
		     struct gator_sink *sink, uint32_t stream);

#endif

/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The payloads of GATOR_SIDE_FETCH messages, by which a host gets what names a capture's addresses.
 * Requests are answered in order, each by any number of DATA replies and then one of another kind.
 */
#ifndef GATOR_PROTOCOL_FETCH_H
#define GATOR_PROTOCOL_FETCH_H

#include "protocol/build_id.h"

/* Requests that may be unanswered at one time. */
#define GATOR_FETCH_WINDOW 64
#define GATOR_FETCH_NAME_SIZE 64
/* Nothing larger is fetched. */
#define GATOR_FETCH_SIZE_MAX (4ULL << 30)

enum gator_fetch_verb {
	GATOR_FETCH_IDENTIFY,
	GATOR_FETCH_READ,
};

enum gator_fetch_object {
	GATOR_FETCH_FILE,     /* an ELF image, by device and inode */
	GATOR_FETCH_VDSO,     /* by name */
	GATOR_FETCH_KERNEL,   /* reading gives symbols, as docs/capture-format.md describes them */
	GATOR_FETCH_MODULE,   /* by name; likewise, once identified */
	GATOR_FETCH_JIT_LIST, /* read only: the 32-bit pids of sampled processes that have a map */
	GATOR_FETCH_JIT_MAP,  /* read only; by pid */
};

struct gator_fetch_request {
	uint16_t verb;
	uint16_t object;
	uint32_t pid;
	uint32_t major;
	uint32_t minor;
	uint64_t inode;
	uint64_t since; /* the time of the mapping at which the host took the file for new */
	char name[GATOR_FETCH_NAME_SIZE]; /* NUL-padded */
};

/* The first byte of a reply. */
enum gator_fetch_reply {
	GATOR_FETCH_IDENTITY, /* a struct gator_fetch_identity follows */
	GATOR_FETCH_DATA,     /* the next bytes */
	GATOR_FETCH_DONE,
	GATOR_FETCH_FAILED, /* the reason; none if the capture has no need of the object */
};

struct gator_fetch_identity {
	uint64_t size; /* of an image's file, or of a module in memory */
	uint64_t base; /* of the kernel or a module */
	struct gator_build_id id;
};

#endif

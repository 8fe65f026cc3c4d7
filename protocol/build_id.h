/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* GNU build IDs, read without libelf, which the agent lacks. The input is untrusted. */
#ifndef GATOR_PROTOCOL_BUILD_ID_H
#define GATOR_PROTOCOL_BUILD_ID_H

#include "protocol/env.h"

#define GATOR_BUILD_ID_MIN 2
#define GATOR_BUILD_ID_MAX 64
#define GATOR_BUILD_ID_TEXT (2 * GATOR_BUILD_ID_MAX + 1)

struct gator_build_id {
	uint64_t size; /* 0 for none */
	uint8_t bytes[GATOR_BUILD_ID_MAX];
};

/* Looks through a file of bare ELF notes, such as /sys/kernel/notes. */
void gator_build_id_of_notes(int fd, struct gator_build_id *id);

/* Looks through an ELF file's note segments. Returns false if it is no ELF file. */
bool gator_build_id_of_elf(int fd, struct gator_build_id *id);

void gator_build_id_format(const struct gator_build_id *id, char text[GATOR_BUILD_ID_TEXT]);

static inline bool gator_build_id_equal(const struct gator_build_id *a,
					const struct gator_build_id *b)
{
	return a->size == b->size && !memcmp(a->bytes, b->bytes, a->size);
}

#endif

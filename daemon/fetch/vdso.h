/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The kernel's vDSO images: the native one, and the one for 32-bit programs on a 64-bit kernel. */
#ifndef GATOR_DAEMON_FETCH_VDSO_H
#define GATOR_DAEMON_FETCH_VDSO_H

#include "protocol/buffer.h"
#include "protocol/error.h"
#include "protocol/record.h"

/* A zeroed one is empty. */
struct gator_vdsos {
	struct gator_buffer images[2]; /* "[vdso]" and "[vdso32]" */
	unsigned int attempts[2];
};

/* Takes a VDSO mapping, and copies the image if it is the first of its name. */
void gator_vdsos_note(struct gator_vdsos *vdsos, const struct gator_mapping *mapping);

/* Returns a descriptor for reading, which the caller closes, or a negative errno. */
int gator_vdsos_open(const struct gator_vdsos *vdsos, const char *name, struct gator_error *error);

void gator_vdsos_clear(struct gator_vdsos *vdsos);

#endif

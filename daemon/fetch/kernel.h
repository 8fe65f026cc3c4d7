/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The identities and symbols of the kernel and its modules. An identity needs only the first lines
 * of /proc/kallsyms. Symbols need all of it, so one pass serves every module identified by then.
 */
#ifndef GATOR_DAEMON_FETCH_KERNEL_H
#define GATOR_DAEMON_FETCH_KERNEL_H

#include <stdio.h>

#include "protocol/error.h"
#include "protocol/fetch.h"

struct gator_module_symbols;

/* A zeroed one is empty. */
struct gator_kernel {
	struct gator_module_symbols *modules;
	FILE *pass; /* /proc/kallsyms, during a pass */
	uint64_t base;
};

/* @module is NULL for the kernel itself, here and below. */
int gator_kernel_identify(struct gator_kernel *kernel, const char *module,
			  struct gator_fetch_identity *identity, struct gator_error *error);

/*
 * Writes the next of its symbols into the *size bytes at @out, at least 4 KiB, and sets *size,
 * perhaps to 0. Returns 1 if there are more steps, 0 at the end with nothing written, or a negative
 * errno. The steps for one object are not mixed with other calls.
 */
int gator_kernel_read(struct gator_kernel *kernel, const char *module, char *out, size_t *size,
		      struct gator_error *error);

void gator_kernel_clear(struct gator_kernel *kernel);

#endif

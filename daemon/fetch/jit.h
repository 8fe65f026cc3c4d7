/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The /tmp/perf-PID.map files of sampled processes. They are read after the capture, so a process's
 * user, its own idea of its pid and its /tmp are noted at its first sample.
 */
#ifndef GATOR_DAEMON_FETCH_JIT_H
#define GATOR_DAEMON_FETCH_JIT_H

#include "protocol/error.h"
#include "protocol/table.h"

/* A zeroed one is empty. */
struct gator_jit {
	struct gator_table processes;
	size_t folders_held;
};

void gator_jit_note_sample(struct gator_jit *jit, uint32_t pid);
/* Forgets a process that has left no map. */
void gator_jit_note_exit(struct gator_jit *jit, uint32_t tid);

/* Writes the 32-bit pids of those that have a map, as far as they fit. Returns the bytes used. */
size_t gator_jit_list(const struct gator_jit *jit, uint8_t *out, size_t room);

/* Returns a descriptor for reading, which the caller closes, or a negative errno. */
int gator_jit_open(const struct gator_jit *jit, uint32_t pid, struct gator_error *error);

void gator_jit_clear(struct gator_jit *jit);

#endif

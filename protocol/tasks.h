/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The threads, processes and executable mappings that records have described. Freestanding. */
#ifndef GATOR_PROTOCOL_TASKS_H
#define GATOR_PROTOCOL_TASKS_H

#include "protocol/space.h"

struct gator_process {
	uint32_t pid;
	uint32_t threads;
	bool kernel;
	/* Two equal values mean equal mappings. Never 0. */
	uint32_t layout;
	struct gator_file *program; /* NULL if unknown */
	struct gator_space *space;
};

struct gator_task {
	uint32_t tid;
	struct gator_process *process;
	char name[GATOR_COMM_SIZE];
	/* The translator's note of the link that it sent last; zero for a new thread. */
	int32_t linked_cookie;
	bool linked;
};

struct gator_tasks;

struct gator_tasks *gator_tasks_new(void);
void gator_tasks_free(struct gator_tasks *tasks);

/*
 * Takes in a THREAD, EXIT, MAPPING or CHANGED record and ignores others. Records come in time
 * order. Any pointer from the look-ups below is stale afterwards.
 */
int gator_tasks_apply(struct gator_tasks *tasks, const struct gator_record *record);

/*
 * Keeps a file beyond its last mapping, so that a program that runs again and again has one
 * cookie. The file is let go when it has CHANGED, or when a thousand others have followed.
 */
void gator_tasks_retain(struct gator_tasks *tasks, struct gator_file *file);

struct gator_task *gator_tasks_thread(const struct gator_tasks *tasks, uint32_t tid);
/* Process 0 holds the kernel's modules, and always exists. */
struct gator_process *gator_tasks_process(const struct gator_tasks *tasks, uint32_t pid);
const struct gator_range *gator_process_find(const struct gator_process *process, uint64_t address);

/*
 * Pushes THREAD and MAPPING records, stamped @time, that rebuild the present state from nothing.
 * They let a stream restart at a point that needs nothing earlier.
 */
int gator_tasks_replay(const struct gator_tasks *tasks, struct gator_sink *sink, uint32_t stream,
		       uint64_t time);

#endif

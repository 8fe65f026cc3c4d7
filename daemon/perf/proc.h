/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What already runs, from /proc. A process that has gone, or is hidden, yields nothing. */
#ifndef GATOR_DAEMON_PERF_PROC_H
#define GATOR_DAEMON_PERF_PROC_H

#include <sys/types.h>

#include "daemon/perf/output.h"
#include "protocol/buffer.h"

/* Appends the pid_t of every process. Each of these returns 0 or -ENOMEM. */
int gator_perf_list_processes(struct gator_buffer *pids);
/* Appends @roots and their descendants, leaving gatord out. */
int gator_perf_list_tree(const pid_t *roots, size_t count, struct gator_buffer *pids);
int gator_perf_list_threads(pid_t pid, struct gator_buffer *tids);

/* These put THREAD and MAPPING records, stamped @time. */
void gator_perf_describe_thread(struct gator_perf_output *output, pid_t pid, pid_t tid,
				uint64_t time);
/* Looks through thread @tid. Returns whether it has an address space. */
bool gator_perf_describe_mappings(struct gator_perf_output *output, pid_t pid, pid_t tid,
				  uint64_t time);
/* All of its threads and mappings. Returns whether it is a kernel thread. */
bool gator_perf_describe_process(struct gator_perf_output *output, pid_t pid, uint64_t time);
void gator_perf_describe_modules(struct gator_perf_output *output, uint64_t time);

/* Walks a buffer of int, such as a list of ids or descriptors. */
static inline size_t gator_perf_ints(const struct gator_buffer *list)
{
	return gator_buffer_size(list) / sizeof(int);
}

static inline int gator_perf_int_at(const struct gator_buffer *list, size_t index)
{
	return ((const int *)gator_buffer_front(list))[index];
}

#endif

/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Finding and watching processes through /proc. */
#ifndef GATOR_DAEMON_PROCESSES_H
#define GATOR_DAEMON_PROCESSES_H

#include "protocol/settings.h"

/* A zeroed one is empty. */
struct gator_processes {
	size_t count;
	size_t ended; /* this many at the front are known to have gone */
	pid_t pids[GATOR_PIDS_MAX + 1];
	uint64_t births[GATOR_PIDS_MAX + 1]; /* tell a process from a later one with its number */
};

/* Adds a living process. For the number of a thread, it adds the thread's process. */
int gator_processes_add(struct gator_processes *processes, pid_t pid, struct gator_error *error);
/* Adds the processes whose name, first argument or executable is @name. Returns how many match. */
size_t gator_processes_add_named(struct gator_processes *processes, const char *name);
bool gator_processes_ended(struct gator_processes *processes);

/* Sends @signal to every descendant of the caller. */
void gator_processes_signal_descendants(int signal);

#endif

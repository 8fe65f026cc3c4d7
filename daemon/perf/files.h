/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Small files of /proc and /sys. */
#ifndef GATOR_DAEMON_PERF_FILES_H
#define GATOR_DAEMON_PERF_FILES_H

#include <dirent.h>
#include <sched.h>
#include <sys/types.h>

#include "protocol/env.h"

/* Reads a file's start, without its last newline. Returns the length or a negative errno. */
ssize_t gator_perf_read_text(char *text, size_t size, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

/* The number in /proc/sys/kernel/@name, or @fallback. */
long gator_perf_sysctl(const char *name, long fallback);

/* Parses a list such as "0-3,6". */
void gator_perf_parse_cpus(const char *text, cpu_set_t *cpus);

/* The next entry of @folder whose name is a process or thread id; 0 at the end. */
pid_t gator_perf_next_id(DIR *folder);

#endif

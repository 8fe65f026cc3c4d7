// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/annotate/scope.h"

#include <stdio.h>
#include <unistd.h>

#define ANCESTORS_MAX 256
/* Fields of /proc/PID/stat, counted after the name. */
#define PARENT_FIELD 2
#define START_FIELD 20

struct process {
	pid_t parent;
	uint64_t start;
	bool adopts; /* orphans become its children */
};

uint64_t gator_scope_now(void)
{
	uint64_t ticks = sysconf(_SC_CLK_TCK);
	struct timespec now;

	clock_gettime(CLOCK_BOOTTIME, &now);
	return now.tv_sec * ticks + now.tv_nsec * ticks / GATOR_NS_PER_S;
}

static bool read_process(pid_t pid, struct process *process)
{
	char text[1024];
	const char *at;
	size_t size;
	FILE *file;

	snprintf(text, sizeof(text), "/proc/%d/stat", pid);
	file = fopen(text, "re");
	if (!file)
		return false;
	size = fread(text, 1, sizeof(text) - 1, file);
	fclose(file);
	text[size] = '\0';
	process->adopts = pid == 1 || strstr(text, " (systemd) ");
	at = strrchr(text, ')');
	for (int field = 1; at && (at = strchr(at + 1, ' ')); field++) {
		if (field == PARENT_FIELD)
			process->parent = (pid_t)strtol(at, NULL, 10);
		if (field == START_FIELD) {
			process->start = strtoull(at, NULL, 10);
			return true;
		}
	}
	return false;
}

bool gator_scope_contains(const struct gator_plan *plan, uint64_t since, pid_t pid)
{
	bool young_child = false;

	if (plan->system_wide)
		return true;
	for (int i = 0; pid > 0 && i < ANCESTORS_MAX; i++) {
		struct process process;

		for (size_t j = 0; j < plan->pid_count; j++)
			if (plan->pids[j] == pid)
				return true;
		/* The orphans of a launched command stay below gatord. */
		if (i && plan->launched && pid == getpid())
			return true;
		if (!read_process(pid, &process) || (young_child && process.adopts))
			return true;
		young_child = process.start >= since;
		pid = process.parent;
	}
	return false;
}

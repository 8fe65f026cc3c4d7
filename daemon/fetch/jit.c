// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/fetch/jit.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "daemon/fetch/images.h"

#define PROCESSES_MAX 16384
#define FOLDERS_MAX 128
#define PROC_PATH_SIZE sizeof("/proc/4294967295/root/tmp")

struct process {
	uint32_t pid;
	uint32_t inner_pid; /* in its own namespace */
	uid_t user;
	int folder; /* its /tmp, if that is not ours; else -1 */
};

static bool read_status(struct process *process)
{
	char path[PROC_PATH_SIZE];
	char status[4096];
	char *field;
	ssize_t size;
	int fd;

	snprintf(path, sizeof(path), "/proc/%" PRIu32 "/status", process->pid);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return false;
	size = read(fd, status, sizeof(status) - 1);
	close(fd);
	status[size > 0 ? size : 0] = '\0';

	/* The kernel escapes a newline in the process's name, so no line can be forged. */
	field = strstr(status, "\nUid:\t");
	field = field ? strchr(field + strlen("\nUid:\t"), '\t') : NULL;
	if (!field)
		return false;
	process->user = strtoul(field, NULL, 10); /* the second number: the effective user */
	process->inner_pid = process->pid;
	field = strstr(status, "\nNSpid:");
	for (field = field ? field + strlen("\nNSpid:") : NULL; field && *field == '\t';)
		process->inner_pid = strtoul(field, &field, 10);
	return true;
}

static int hold_other_tmp(uint32_t pid)
{
	char path[PROC_PATH_SIZE];
	struct stat theirs;
	struct stat ours;

	snprintf(path, sizeof(path), "/proc/%" PRIu32 "/root/tmp", pid);
	if (stat(path, &theirs) ||
	    (!stat("/tmp", &ours) && ours.st_dev == theirs.st_dev && ours.st_ino == theirs.st_ino))
		return -1;
	return open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
}

void gator_jit_note_sample(struct gator_jit *jit, uint32_t pid)
{
	struct process found = { .pid = pid, .folder = -1 };
	struct process *process;

	if (gator_table_get(&jit->processes, pid) || jit->processes.count == PROCESSES_MAX ||
	    !read_status(&found))
		return;
	process = malloc(sizeof(*process));
	if (!process || gator_table_set(&jit->processes, pid, process)) {
		free(process);
		return;
	}
	*process = found;
	if (jit->folders_held < FOLDERS_MAX)
		process->folder = hold_other_tmp(pid);
	jit->folders_held += process->folder >= 0;
}

/* Returns an O_PATH descriptor of whatever has the map's name, or -1. */
static int find_map(const struct process *process)
{
	char path[sizeof("/tmp/perf-4294967295.map")];

	snprintf(path, sizeof(path), "%sperf-%" PRIu32 ".map", process->folder < 0 ? "/tmp/" : "",
		 process->inner_pid);
	return openat(process->folder < 0 ? AT_FDCWD : process->folder, path,
		      O_PATH | O_NOFOLLOW | O_CLOEXEC);
}

static bool has_map(const struct process *process)
{
	int fd = find_map(process);

	if (fd >= 0)
		close(fd);
	return fd >= 0;
}

static void free_process(struct gator_jit *jit, struct process *process)
{
	if (process->folder >= 0) {
		close(process->folder);
		jit->folders_held--;
	}
	free(process);
}

void gator_jit_note_exit(struct gator_jit *jit, uint32_t tid)
{
	const struct process *process = gator_table_get(&jit->processes, tid);

	if (process && !has_map(process))
		free_process(jit, gator_table_remove(&jit->processes, tid));
}

size_t gator_jit_list(const struct gator_jit *jit, uint8_t *out, size_t room)
{
	const struct process *process;
	uint32_t cursor = 0;
	size_t used = 0;

	while ((process = gator_table_next(&jit->processes, &cursor)) &&
	       used + sizeof(process->pid) <= room) {
		if (has_map(process)) {
			memcpy(out + used, &process->pid, sizeof(process->pid));
			used += sizeof(process->pid);
		}
	}
	return used;
}

int gator_jit_open(const struct gator_jit *jit, uint32_t pid, struct gator_error *error)
{
	const struct process *process = gator_table_get(&jit->processes, pid);
	struct stat status;
	int held;
	int fd;

	if (!process)
		return gator_fail(error, -EPERM, "this capture did not sample that process");
	held = find_map(process);
	if (held < 0)
		return gator_fail_errno(error, "the agent cannot open it");
	if (fstat(held, &status) || !S_ISREG(status.st_mode) || status.st_uid != process->user) {
		fd = gator_fail(error, -EPERM, "it is not a regular file of the process's user");
	} else {
		fd = gator_reopen(held);
		if (fd < 0)
			fd = gator_fail_errno(error, "the agent cannot read it");
	}
	close(held);
	return fd;
}

void gator_jit_clear(struct gator_jit *jit)
{
	struct process *process;
	uint32_t cursor = 0;

	while ((process = gator_table_next(&jit->processes, &cursor)))
		free_process(jit, process);
	gator_table_clear(&jit->processes);
}

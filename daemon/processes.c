// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/processes.h"

#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "daemon/perf/files.h"
#include "protocol/record.h"

#define ANCESTORS_MAX 4096

struct status {
	char name[GATOR_COMM_SIZE];
	pid_t parent;
	unsigned long long birth;
};

/* Returns false if the process has gone, or is a zombie with no thread left. */
static bool read_status(pid_t pid, struct status *status)
{
	char text[1024], state;
	const char *open, *close;
	int threads;

	gator_perf_read_text(text, sizeof(text), "/proc/%d/stat", pid);
	open = strchr(text, '(');
	close = strrchr(text, ')');
	if (!open || !close ||
	    sscanf(close + 1,
		   " %c %d %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %d %*s %llu",
		   &state, &status->parent, &threads, &status->birth) != 4)
		return false;
	snprintf(status->name, sizeof(status->name), "%.*s", (int)(close - open - 1), open + 1);
	return (state != 'Z' && state != 'X') || threads > 1;
}

static pid_t process_of(pid_t tid)
{
	char text[512];
	const char *field;

	gator_perf_read_text(text, sizeof(text), "/proc/%d/status", tid);
	field = strstr(text, "\nTgid:");
	return field ? (pid_t)strtol(field + strlen("\nTgid:"), NULL, 10) : tid;
}

static void append(struct gator_processes *processes, pid_t pid, const struct status *status)
{
	for (size_t i = 0; i < processes->count; i++)
		if (processes->pids[i] == pid)
			return;
	if (processes->count == ARRAY_SIZE(processes->pids))
		return;
	processes->pids[processes->count] = pid;
	processes->births[processes->count++] = status->birth;
}

int gator_processes_add(struct gator_processes *processes, pid_t pid, struct gator_error *error)
{
	pid_t process = process_of(pid);
	struct status status;

	if (!read_status(process, &status))
		return gator_fail(error, -ESRCH, "there is no process %d", pid);
	append(processes, process, &status);
	return 0;
}

static bool is_word(const char *word, const char *name)
{
	return !strcmp(word, name) || !strcmp(basename(word), name);
}

/* @program is the real path of @name if that is a path, and otherwise NULL. */
static bool is_named(pid_t pid, const struct status *status, const char *name, const char *program)
{
	char text[PATH_MAX] = "", link[32];
	ssize_t length;

	if (!strcmp(status->name, name))
		return true;
	gator_perf_read_text(text, sizeof(text) - 1, "/proc/%d/cmdline", pid);
	if (is_word(text, name))
		return true;
	/* A script has its name, cut short, and is its interpreter's first argument. */
	if (!strncmp(status->name, basename(name), GATOR_COMM_SIZE - 1) &&
	    is_word(text + strlen(text) + 1, name))
		return true;
	if (!program)
		return false;
	snprintf(link, sizeof(link), "/proc/%d/exe", pid);
	length = readlink(link, text, sizeof(text));
	return length == (ssize_t)strlen(program) && !memcmp(text, program, length);
}

size_t gator_processes_add_named(struct gator_processes *processes, const char *name)
{
	char resolved[PATH_MAX];
	const char *program = strchr(name, '/') ? realpath(name, resolved) : NULL;
	DIR *proc = opendir("/proc");
	pid_t pid, self = getpid();
	struct status status;
	size_t found = 0;

	if (!proc)
		return 0;
	while ((pid = gator_perf_next_id(proc))) {
		if (pid == self || !read_status(pid, &status) ||
		    !is_named(pid, &status, name, program))
			continue;
		append(processes, pid, &status);
		found++;
	}
	closedir(proc);
	return found;
}

bool gator_processes_ended(struct gator_processes *processes)
{
	struct status status;

	for (; processes->ended < processes->count; processes->ended++)
		if (read_status(processes->pids[processes->ended], &status) &&
		    status.birth == processes->births[processes->ended])
			return false;
	return true;
}

static bool descends_from(pid_t pid, pid_t ancestor)
{
	struct status status;

	for (int step = 0; step < ANCESTORS_MAX && read_status(pid, &status); step++) {
		if (status.parent == ancestor)
			return true;
		pid = status.parent;
	}
	return false;
}

void gator_processes_signal_descendants(int signal)
{
	DIR *proc = opendir("/proc");
	pid_t pid, self = getpid();

	if (!proc)
		return;
	while ((pid = gator_perf_next_id(proc)))
		if (descends_from(pid, self))
			kill(pid, signal);
	closedir(proc);
}

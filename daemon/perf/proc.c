// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/perf/proc.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "daemon/perf/files.h"
#include "protocol/table.h"

#define PF_KTHREAD 0x00200000
/* Fields of /proc/PID/stat, counted from 1 as proc(5) does. */
#define STAT_STATE 3
#define STAT_PARENT 4
#define STAT_FLAGS 9
#define STAT_THREADS 20

struct task_status {
	char name[GATOR_COMM_SIZE];
	pid_t parent;
	bool kernel;
	unsigned long threads;
};

static bool read_status(pid_t pid, pid_t tid, struct task_status *status)
{
	char text[512];
	char *name, *at;

	/* A whole process's stat file adds up all of its threads, which takes long for many. */
	if (gator_perf_read_text(text, sizeof(text), "/proc/%d/task/%d/stat", pid, tid) <= 0)
		return false;
	name = strchr(text, '(');
	at = strrchr(text, ')');
	if (!name || !at)
		return false;
	*at++ = '\0';
	*status = (struct task_status){ 0 };
	memcpy(status->name, name + 1, strnlen(name + 1, sizeof(status->name) - 1));

	for (int field = STAT_STATE; at && field <= STAT_THREADS; field++) {
		if (field == STAT_PARENT)
			status->parent = (pid_t)strtol(at, NULL, 10);
		else if (field == STAT_FLAGS)
			status->kernel = strtoul(at, NULL, 10) & PF_KTHREAD;
		else if (field == STAT_THREADS)
			status->threads = strtoul(at, NULL, 10);
		at = strchr(at + 1, ' ');
	}
	return true;
}

static int list_ids(const char *path, struct gator_buffer *ids)
{
	DIR *folder = opendir(path);
	int result = 0;
	pid_t id;

	if (!folder)
		return 0;
	while (!result && (id = gator_perf_next_id(folder)))
		result = gator_buffer_append(ids, &id, sizeof(id));
	closedir(folder);
	return result;
}

int gator_perf_list_processes(struct gator_buffer *pids)
{
	return list_ids("/proc", pids);
}

int gator_perf_list_threads(pid_t pid, struct gator_buffer *tids)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d/task", pid);
	return list_ids(path, tids);
}

struct family_member {
	pid_t pid;
	bool listed;
	struct family_member *next_sibling;
};

static int add_member(struct family_member *member, struct gator_buffer *pids)
{
	if (member->listed || member->pid == getpid())
		return 0;
	member->listed = true;
	return gator_buffer_append(pids, &member->pid, sizeof(member->pid));
}

/* @members has room for each of @all. */
static int list_family(const struct gator_buffer *all, struct family_member *members,
		       const pid_t *roots, size_t count, struct gator_buffer *pids)
{
	struct gator_table children = { 0 };
	size_t next = gator_perf_ints(pids);
	int result = 0;

	for (size_t i = 0; !result && i < gator_perf_ints(all); i++) {
		struct family_member *member = &members[i];
		struct task_status status;

		member->pid = gator_perf_int_at(all, i);
		if (!read_status(member->pid, member->pid, &status))
			continue;
		member->next_sibling = gator_table_get(&children, status.parent);
		result = gator_table_set(&children, status.parent, member);
		for (size_t root = 0; !result && root < count; root++)
			if (roots[root] == member->pid)
				result = add_member(member, pids);
	}
	for (; !result && next < gator_perf_ints(pids); next++) {
		struct family_member *child =
			gator_table_get(&children, gator_perf_int_at(pids, next));

		for (; child && !result; child = child->next_sibling)
			result = add_member(child, pids);
	}
	gator_table_clear(&children);
	return result;
}

int gator_perf_list_tree(const pid_t *roots, size_t count, struct gator_buffer *pids)
{
	struct gator_buffer all = { 0 };
	int result = gator_perf_list_processes(&all);
	struct family_member *members = calloc(gator_perf_ints(&all) + 1, sizeof(*members));

	if (!result)
		result = members ? list_family(&all, members, roots, count, pids) : -ENOMEM;
	free(members);
	gator_buffer_clear(&all);
	return result;
}

static void put_name(struct gator_perf_output *output, pid_t pid, pid_t tid, uint64_t time,
		     const struct task_status *status)
{
	struct gator_thread thread = {
		.head = { .tid = tid, .time = time },
		.pid = pid,
		.event = GATOR_THREAD_NAME,
		.kernel = status->kernel,
	};

	gator_perf_put_thread(output, &thread, status->name);
}

void gator_perf_describe_thread(struct gator_perf_output *output, pid_t pid, pid_t tid,
				uint64_t time)
{
	struct task_status status;

	if (read_status(pid, tid, &status))
		put_name(output, pid, tid, time, &status);
}

/* Returns the path of a line of /proc/PID/maps that is executable, otherwise NULL. */
static const char *parse_mapping(char *line, struct gator_mapping *mapping)
{
	char *at = strchr(line, ' ');

	if (!at || strnlen(at, 6) < 6 || at[3] != 'x')
		return NULL;
	mapping->offset = strtoull(at + 5, &at, 16);
	mapping->major = strtoul(at, &at, 16);
	mapping->minor = strtoul(at + (*at == ':'), &at, 16);
	mapping->inode = strtoull(at, &at, 10);
	mapping->start = strtoull(line, &line, 16);
	mapping->end = strtoull(line + 1, NULL, 16);
	at[strcspn(at, "\n")] = '\0';
	return at + strspn(at, " ");
}

bool gator_perf_describe_mappings(struct gator_perf_output *output, pid_t pid, pid_t tid,
				  uint64_t time)
{
	struct gator_mapping mapping = { .head = { .tid = tid, .time = time }, .pid = pid };
	char path[48], program[GATOR_PATH_MAX], line[GATOR_PATH_MAX + 256];
	ssize_t length;
	FILE *maps;

	snprintf(path, sizeof(path), "/proc/%d/exe", tid);
	length = readlink(path, program, sizeof(program) - 1);
	if (length <= 0)
		return false;
	program[length] = '\0';
	snprintf(path, sizeof(path), "/proc/%d/maps", tid);
	maps = fopen(path, "re");
	if (!maps)
		return false;
	while (fgets(line, sizeof(line), maps)) {
		const char *name = parse_mapping(line, &mapping);

		if (!name)
			continue;
		mapping.kind =
			strcmp(name, program) ? GATOR_MAPPING_ANONYMOUS : GATOR_MAPPING_PROGRAM;
		gator_perf_put_mapping(output, &mapping, name);
	}
	fclose(maps);
	return true;
}

bool gator_perf_describe_process(struct gator_perf_output *output, pid_t pid, uint64_t time)
{
	struct gator_buffer tids = { 0 };
	struct task_status status;
	bool mapped;

	if (!read_status(pid, pid, &status))
		return false;
	mapped = status.kernel || gator_perf_describe_mappings(output, pid, pid, time);
	put_name(output, pid, pid, time, &status);
	if (status.threads > 1 && gator_perf_list_threads(pid, &tids))
		output->result = -ENOMEM;

	for (size_t i = 0; i < gator_perf_ints(&tids); i++) {
		pid_t tid = gator_perf_int_at(&tids, i);

		if (tid == pid)
			continue;
		/* The first thread may have left the others behind. */
		if (!mapped)
			mapped = gator_perf_describe_mappings(output, pid, tid, time);
		gator_perf_describe_thread(output, pid, tid, time);
	}
	gator_buffer_clear(&tids);
	return status.kernel;
}

struct module {
	uint64_t start;
	uint64_t size;
	char name[64];
};

static int compare_modules(const void *a, const void *b)
{
	const struct module *left = a, *right = b;

	return (left->start > right->start) - (left->start < right->start);
}

void gator_perf_describe_modules(struct gator_perf_output *output, uint64_t time)
{
	FILE *file = fopen("/proc/modules", "re");
	struct gator_buffer list = { 0 };
	struct module module, *modules;
	char line[1024];
	size_t count;

	if (!file)
		return;
	while (fgets(line, sizeof(line), file))
		if (sscanf(line, "%63s %" SCNu64 " %*s %*s %*s %" SCNx64, module.name, &module.size,
			   &module.start) == 3 &&
		    module.start && gator_buffer_append(&list, &module, sizeof(module)))
			output->result = -ENOMEM;
	fclose(file);

	/* A size includes data that may lie elsewhere. In this order, each trims the one below. */
	modules = (struct module *)list.data;
	count = gator_buffer_size(&list) / sizeof(module);
	if (count)
		qsort(modules, count, sizeof(module), compare_modules);
	for (size_t i = 0; i < count; i++) {
		struct gator_mapping mapping = {
			.head.time = time,
			.kind = GATOR_MAPPING_MODULE,
			.start = modules[i].start,
			.end = modules[i].start + modules[i].size,
		};

		gator_perf_put_mapping(output, &mapping, modules[i].name);
	}
	gator_buffer_clear(&list);
}

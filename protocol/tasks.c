// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "protocol/tasks.h"

#define RETAINED_MAX 1024

struct gator_tasks {
	struct gator_table threads;
	struct gator_table processes;
	struct gator_table files;
	uint32_t last_layout;
	uint32_t next_retained;
	struct gator_file *retained[RETAINED_MAX]; /* references, or NULL */
};

struct gator_task *gator_tasks_thread(const struct gator_tasks *tasks, uint32_t tid)
{
	return gator_table_get(&tasks->threads, tid);
}

struct gator_process *gator_tasks_process(const struct gator_tasks *tasks, uint32_t pid)
{
	return gator_table_get(&tasks->processes, pid);
}

const struct gator_range *gator_process_find(const struct gator_process *process, uint64_t address)
{
	return gator_space_find(process->space, address);
}

/* Adds a zeroed entry of @size bytes to @table. */
static void *add_entry(struct gator_table *table, uint32_t key, size_t size)
{
	void *entry = gator_alloc(size);

	if (entry && gator_table_set(table, key, entry)) {
		gator_free(entry);
		return NULL;
	}
	return entry;
}

static struct gator_process *ensure_process(struct gator_tasks *tasks, uint32_t pid)
{
	struct gator_process *process = gator_tasks_process(tasks, pid);

	if (process)
		return process;
	process = add_entry(&tasks->processes, pid, sizeof(*process));
	if (!process)
		return NULL;
	process->pid = pid;
	process->layout = ++tasks->last_layout;
	return process;
}

/* Replaces the mappings with those of @parent, or with none. */
static void reset_process(struct gator_tasks *tasks, struct gator_process *process,
			  const struct gator_process *parent)
{
	struct gator_space *space = parent ? gator_space_hold(parent->space) : NULL;
	struct gator_file *program = parent ? gator_file_hold(parent->program) : NULL;

	gator_space_put(&tasks->files, process->space);
	gator_file_put(&tasks->files, process->program);
	process->space = space;
	process->program = program;
	process->layout = parent ? parent->layout : ++tasks->last_layout;
}

static void drop_thread(struct gator_tasks *tasks, uint32_t tid)
{
	struct gator_task *task = gator_table_remove(&tasks->threads, tid);
	struct gator_process *process;

	if (!task)
		return;
	process = task->process;
	gator_free(task);
	if (--process->threads)
		return;
	gator_table_remove(&tasks->processes, process->pid);
	reset_process(tasks, process, NULL);
	gator_free(process);
}

static struct gator_task *add_thread(struct gator_tasks *tasks, uint32_t tid, uint32_t pid)
{
	struct gator_process *process = ensure_process(tasks, pid);
	struct gator_task *task = process ? add_entry(&tasks->threads, tid, sizeof(*task)) : NULL;

	if (!task)
		return NULL;
	task->tid = tid;
	task->process = process;
	process->threads++;
	return task;
}

static int apply_thread(struct gator_tasks *tasks, const struct gator_thread *thread)
{
	uint32_t tid = thread->head.tid;
	bool forked = thread->event == GATOR_THREAD_FORK;
	struct gator_task *task = gator_tasks_thread(tasks, tid);
	const struct gator_task *forker;

	if (!tid || !thread->pid)
		return 0;

	/* The number is in use again, and the exit of its last holder was lost. */
	if (task && (forked || task->process->pid != thread->pid)) {
		drop_thread(tasks, tid);
		task = NULL;
	}
	if (!task)
		task = add_thread(tasks, tid, thread->pid);
	if (!task)
		return -ENOMEM;

	forker = forked ? gator_tasks_thread(tasks, thread->parent_tid) : NULL;
	memmove(task->name, forker && !thread->name[0] ? forker->name : thread->name,
		GATOR_COMM_SIZE - 1);
	task->process->kernel = thread->kernel;

	if (thread->event == GATOR_THREAD_EXEC)
		reset_process(tasks, task->process, NULL);
	else if (forked && tid == thread->pid)
		reset_process(tasks, task->process,
			      thread->parent ? gator_tasks_process(tasks, thread->parent) : NULL);
	return 0;
}

static int apply_mapping(struct gator_tasks *tasks, const struct gator_mapping *mapping)
{
	struct gator_range range = { mapping->start, mapping->end, mapping->offset, NULL };
	struct gator_process *process;
	int result;

	/* Only modules belong to process 0. */
	if ((mapping->kind == GATOR_MAPPING_MODULE) != (mapping->pid == 0))
		return 0;
	process = ensure_process(tasks, mapping->pid);
	if (!process)
		return -ENOMEM;
	if (mapping->kind != GATOR_MAPPING_ANONYMOUS) {
		range.file = gator_file_get(&tasks->files, mapping);
		if (!range.file)
			return -ENOMEM;
	}

	if (mapping->kind == GATOR_MAPPING_PROGRAM ||
	    (mapping->kind == GATOR_MAPPING_FILE && !process->program)) {
		gator_file_put(&tasks->files, process->program);
		process->program = gator_file_hold(range.file);
	}
	result = gator_space_map(&tasks->files, &process->space, &range);
	if (result > 0)
		process->layout = ++tasks->last_layout;
	gator_file_put(&tasks->files, range.file);
	return result < 0 ? result : 0;
}

static void release(struct gator_tasks *tasks, struct gator_file **retained)
{
	gator_file_put(&tasks->files, *retained);
	*retained = NULL;
}

void gator_tasks_retain(struct gator_tasks *tasks, struct gator_file *file)
{
	struct gator_file **oldest = &tasks->retained[tasks->next_retained++ % RETAINED_MAX];

	gator_file_hold(file);
	release(tasks, oldest);
	*oldest = file;
}

static void apply_changed(struct gator_tasks *tasks, const struct gator_changed *changed)
{
	for (size_t i = 0; i < RETAINED_MAX; i++) {
		const struct gator_file *file = tasks->retained[i];

		if (file && file->inode == changed->inode && file->major == changed->major &&
		    file->minor == changed->minor)
			release(tasks, &tasks->retained[i]);
	}
}

int gator_tasks_apply(struct gator_tasks *tasks, const struct gator_record *record)
{
	switch (record->type) {
	case GATOR_RECORD_THREAD:
		return apply_thread(tasks, (const struct gator_thread *)record);
	case GATOR_RECORD_MAPPING:
		return apply_mapping(tasks, (const struct gator_mapping *)record);
	case GATOR_RECORD_EXIT:
		drop_thread(tasks, record->tid);
		return 0;
	case GATOR_RECORD_CHANGED:
		apply_changed(tasks, (const struct gator_changed *)record);
		return 0;
	default:
		return 0;
	}
}

static void describe_range(struct gator_mapping *mapping, const struct gator_process *process,
			   const struct gator_range *range, uint64_t time)
{
	const struct gator_file *file = range->file;
	size_t path_size = file ? strlen(file->path) + 1 : 1;

	memset(mapping, 0, gator_record_align(sizeof(*mapping) + path_size));
	gator_record_init(&mapping->head, GATOR_RECORD_MAPPING, sizeof(*mapping) + path_size, 0,
			  time);
	mapping->pid = process->pid;
	mapping->start = range->start;
	mapping->end = range->end;
	mapping->offset = range->offset;
	if (!file)
		return;
	mapping->kind = file == process->program ? GATOR_MAPPING_PROGRAM : file->kind;
	mapping->inode = file->inode;
	mapping->major = file->major;
	mapping->minor = file->minor;
	memcpy(mapping->path, file->path, path_size);
}

int gator_tasks_replay(const struct gator_tasks *tasks, struct gator_sink *sink, uint32_t stream,
		       uint64_t time)
{
	struct gator_mapping *mapping = gator_alloc(sizeof(*mapping) + GATOR_PATH_MAX);
	const struct gator_process *process;
	const struct gator_task *task;
	uint32_t cursor = 0;
	int result = mapping ? 0 : -ENOMEM;

	while (!result && (process = gator_table_next(&tasks->processes, &cursor))) {
		for (uint32_t i = 0; !result && process->space && i < process->space->count; i++) {
			describe_range(mapping, process, &process->space->ranges[i], time);
			result = gator_sink_put(sink, stream, &mapping->head);
		}
	}
	gator_free(mapping);

	cursor = 0;
	while (!result && (task = gator_table_next(&tasks->threads, &cursor))) {
		struct gator_thread thread = {
			.pid = task->process->pid,
			.event = GATOR_THREAD_NAME,
			.kernel = task->process->kernel,
		};

		gator_record_init(&thread.head, GATOR_RECORD_THREAD, sizeof(thread), task->tid,
				  time);
		memcpy(thread.name, task->name, sizeof(thread.name));
		result = gator_sink_put(sink, stream, &thread.head);
	}
	return result;
}

struct gator_tasks *gator_tasks_new(void)
{
	struct gator_tasks *tasks = gator_alloc(sizeof(*tasks));

	if (tasks && !ensure_process(tasks, 0)) {
		gator_tasks_free(tasks);
		return NULL;
	}
	return tasks;
}

void gator_tasks_free(struct gator_tasks *tasks)
{
	uint32_t cursor = 0;
	void *entry;

	if (!tasks)
		return;
	while ((entry = gator_table_next(&tasks->threads, &cursor)))
		gator_free(entry);
	cursor = 0;
	while ((entry = gator_table_next(&tasks->processes, &cursor))) {
		reset_process(tasks, entry, NULL);
		gator_free(entry);
	}
	for (size_t i = 0; i < RETAINED_MAX; i++)
		release(tasks, &tasks->retained[i]);
	gator_table_clear(&tasks->threads);
	gator_table_clear(&tasks->processes);
	gator_table_clear(&tasks->files);
	gator_free(tasks);
}

// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Names: of files, by cookie, and of threads and the programs that they run. */
#include "protocol/translate/translator.h"

/* Gives @file a cookie and announces it, the first time. */
int gator_translate_cookie(struct gator_translator *translator, struct gator_file *file)
{
	struct gator_frame *frame = &translator->frames[GATOR_FRAME_NAME];
	uint8_t *out;

	if (file->cookie)
		return 0;
	out = gator_frame_reserve(&translator->writer, frame, PACKED(3) + strlen(file->path));
	if (!out)
		return translator->writer.error;
	file->cookie = translator->next_cookie++;
	if (translator->told_of_changes && file->kind == GATOR_MAPPING_FILE)
		gator_tasks_retain(translator->tasks, file);
	out = gator_pack(out, GATOR_CODE_COOKIE_NAME);
	out = gator_pack(out, file->cookie);
	gator_frame_commit(frame, gator_pack_string(out, file->path));
	return 0;
}

/* The executable cookie of @process, which may be NULL. */
int gator_translate_program(struct gator_translator *translator,
			    const struct gator_process *process, int32_t *cookie)
{
	int result;

	if (process && (process->kernel || !process->pid)) {
		*cookie = GATOR_COOKIE_KERNEL;
		return 0;
	}
	if (!process || !process->program) {
		*cookie = GATOR_COOKIE_UNKNOWN;
		return 0;
	}
	result = gator_translate_cookie(translator, process->program);
	*cookie = process->program->cookie;
	return result;
}

int gator_translate_link(struct gator_translator *translator, const struct gator_record *record,
			 struct gator_task *task, int32_t cookie)
{
	struct gator_frame *frame = &translator->frames[GATOR_FRAME_ACTIVITY];
	uint8_t *out = gator_frame_reserve(&translator->writer, frame, PACKED(5));

	if (!out)
		return translator->writer.error;
	task->linked = true;
	task->linked_cookie = cookie;
	out = gator_pack(out, GATOR_CODE_ACTIVITY_LINK);
	out = gator_translate_stamp(translator, out, GATOR_FRAME_ACTIVITY, record);
	out = gator_pack(out, cookie);
	out = gator_pack32(out, task->process->pid);
	gator_frame_commit(frame, gator_pack32(out, task->tid));
	return 0;
}

static int write_name(struct gator_translator *translator, const struct gator_record *record,
		      const struct gator_task *task)
{
	struct gator_frame *frame = &translator->frames[GATOR_FRAME_NAME];
	uint8_t *out = gator_frame_reserve(&translator->writer, frame, PACKED(4) + GATOR_COMM_SIZE);

	if (!out)
		return translator->writer.error;
	out = gator_pack(out, GATOR_CODE_THREAD_NAME);
	out = gator_translate_stamp(translator, out, GATOR_FRAME_NAME, record);
	out = gator_pack32(out, task->tid);
	gator_frame_commit(frame, gator_pack_string(out, task->name));
	return 0;
}

/* The message for a thread that is older than the capture. */
static int write_proc(struct gator_translator *translator, const struct gator_task *task)
{
	struct gator_frame *frame = &translator->frames[GATOR_FRAME_PROC];
	const char *path = task->process->program ? task->process->program->path : "";
	size_t path_size = strlen(path) + 1;
	uint8_t *out = gator_frame_reserve(&translator->writer, frame,
					   PACKED(3) + path_size + GATOR_COMM_SIZE);

	if (!out)
		return translator->writer.error;
	out = gator_pack(out, GATOR_CODE_PROC_THREAD);
	out = gator_pack32(out, task->process->pid);
	out = gator_pack32(out, task->tid);
	out = gator_pack_bytes(out, path, path_size);
	gator_frame_commit(frame, gator_pack_bytes(out, task->name, strlen(task->name) + 1));
	return 0;
}

/* The record has been applied to the tasks already. */
int gator_translate_thread(struct gator_translator *translator, const struct gator_thread *thread)
{
	struct gator_task *task = gator_tasks_thread(translator->tasks, thread->head.tid);
	bool only_name = thread->event == GATOR_THREAD_NAME;
	int32_t cookie;
	int result;

	if (!task)
		return 0;
	result = write_name(translator, &thread->head, task);
	if (result || (only_name && task->linked))
		return result;
	if (only_name && !translator->options.without_proc)
		result = write_proc(translator, task);
	if (!result)
		result = gator_translate_program(translator, task->process, &cookie);
	return result ? result : gator_translate_link(translator, &thread->head, task, cookie);
}

// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Samples into Backtrace messages. A cache keeps each address in its packed form. */
#include "protocol/translate/translator.h"

#define NO_LAYOUT (~0U)

int gator_translator_touch(struct gator_translator *translator, struct gator_file *file,
			   uint32_t pid)
{
	const struct gator_translator_options *options = &translator->options;
	int result = gator_translate_cookie(translator, file);

	if (!result && !file->sampled && options->sampled)
		result = options->sampled(options->context, file, pid);
	file->sampled = true;
	return result;
}

static int fill_entry(struct gator_translator *translator, struct gator_entry *entry,
		      const struct gator_process *process, uint64_t address)
{
	const struct gator_translator_options *options = &translator->options;
	const struct gator_range *range = process ? gator_process_find(process, address) : NULL;
	struct gator_file *file = range ? range->file : NULL;
	int32_t cookie =
		process == translator->modules ? GATOR_COOKIE_KERNEL : GATOR_COOKIE_UNKNOWN;
	uint64_t offset = address;

	if (file && (file->kind != GATOR_MAPPING_VDSO || options->extended)) {
		int result = gator_translator_touch(translator, file, process->pid);

		if (result)
			return result;
		cookie = file->cookie;
		offset = address - range->start + range->offset;
	}

	entry->address = address;
	entry->layout = process ? process->layout : NO_LAYOUT;
	entry->mapped = range != NULL;
	entry->size = gator_pack64(gator_pack(entry->bytes, cookie), offset) - entry->bytes;
	return 0;
}

static inline struct gator_entry *entry_for(struct gator_translator *translator, uint64_t address,
					    uint32_t layout)
{
	uint32_t hash = ((uint32_t)address + layout) * 0x9e3779b1U;

	return &translator->entries[hash >> (32 - GATOR_ENTRY_CACHE_BITS)];
}

/* Returns the position after the entries, or NULL with the writer's error set. */
static uint8_t *pack_entries(struct gator_translator *translator, uint8_t *out,
			     const struct gator_process *process, const uint64_t *addresses,
			     size_t count)
{
	uint32_t layout = process ? process->layout : NO_LAYOUT;

	for (const uint64_t *end = addresses + count; addresses < end; addresses++) {
		uint64_t address = *addresses;
		struct gator_entry *entry = entry_for(translator, address, layout);

		if (unlikely(entry->address != address || entry->layout != layout)) {
			translator->writer.error = fill_entry(translator, entry, process, address);
			if (translator->writer.error)
				return NULL;
		}
		memcpy(out, entry->bytes, sizeof(entry->bytes));
		out += entry->size;
	}
	return out;
}

static uint8_t *pack_user(struct gator_translator *translator, struct gator_translator_cpu *cpu,
			  uint8_t *out, const struct gator_process *process,
			  const struct gator_sample *sample)
{
	const uint64_t *user = sample->data + sample->counters + sample->kernel;

	out = pack_entries(translator, out, process, user, 1);
	if (!out)
		return NULL;
	if (!process || !entry_for(translator, user[0], process->layout)->mapped)
		cpu->unmapped++;

	/* The link register's place is fixed: where there is none, the next entry fills it. */
	if (translator->link_register && (sample->link || sample->user > 1))
		out = pack_entries(translator, out, process,
				   sample->link ? &sample->link : user + 1, 1);
	if (out)
		out = pack_entries(translator, out, process, user + 1, sample->user - 1);
	if (out && translator->options.extended && (sample->flags & GATOR_SAMPLE_CUT))
		out = gator_pack(gator_pack(out, GATOR_COOKIE_UNKNOWN), 0);
	return out;
}

/* Finds the sample's process and program, and links the thread anew if the program is news. */
static int identify(struct gator_translator *translator, const struct gator_sample *sample,
		    const struct gator_process **process, int32_t *program)
{
	struct gator_task *task = translator->recent;
	int result;

	if (likely(task && task->tid == sample->head.tid && task->process->pid == sample->pid)) {
		*process = task->process;
		*program = task->linked_cookie;
		return 0;
	}

	*process = gator_tasks_process(translator->tasks, sample->pid);
	result = gator_translate_program(translator, *process, program);
	if (!sample->pid)
		*process = NULL;
	task = gator_tasks_thread(translator->tasks, sample->head.tid);
	if (result || !task || task->process != *process)
		return result;
	translator->recent = task;
	if (task->linked && task->linked_cookie == *program)
		return 0;
	return gator_translate_link(translator, &sample->head, task, *program);
}

int gator_translate_stack(struct gator_translator *translator, struct gator_translator_cpu *cpu,
			  const struct gator_sample *sample)
{
	size_t entries = (size_t)sample->kernel + sample->user + 2;
	const struct gator_process *process;
	int32_t program;
	uint8_t *out;
	int result = identify(translator, sample, &process, &program);

	if (result)
		return result;
	out = gator_frame_reserve(&translator->writer, &cpu->backtrace,
				  PACKED(5) + entries * sizeof(translator->entries->bytes));
	if (!out)
		return translator->writer.error;

	out = gator_pack64(out, cpu->time);
	out = gator_pack(out, program);
	out = gator_pack32(out, sample->pid);
	out = gator_pack32(out, sample->head.tid);
	if (sample->kernel)
		out = pack_entries(translator, out, translator->modules,
				   sample->data + sample->counters, sample->kernel);
	if (out && sample->user)
		out = pack_user(translator, cpu, out, process, sample);
	if (!out)
		return translator->writer.error;
	gator_frame_commit(&cpu->backtrace, gator_pack(out, GATOR_COOKIE_END));
	translator->progress.samples++;
	return 0;
}

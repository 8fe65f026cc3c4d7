// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/perf/output.h"

void gator_perf_output_flush(struct gator_perf_output *output)
{
	if (output->used && !output->result)
		output->result = output->sink->push(output->sink, output->stream, output->data,
						    output->used);
	output->used = 0;
}

void gator_perf_output_select(struct gator_perf_output *output, uint32_t stream)
{
	if (stream != output->stream)
		gator_perf_output_flush(output);
	output->stream = stream;
}

void gator_perf_put_thread(struct gator_perf_output *output, const struct gator_thread *thread,
			   const char *name)
{
	struct gator_thread *record = gator_perf_output_next(output);

	*record = *thread;
	memcpy(record->name, name, strnlen(name, sizeof(record->name) - 1));
	gator_perf_output_commit(output, GATOR_RECORD_THREAD, sizeof(*record), thread->head.tid,
				 thread->head.time);
}

static bool names_file(const char *path)
{
	/* perf says "//anon", and "//toolong" or "//enomem" for a path that it cannot give. */
	return path[0] == '/' && path[1] != '/' && strcmp(path, "/dev/zero (deleted)") != 0 &&
	       strcmp(path, "/anon_hugepage (deleted)") != 0;
}

static void note_code(struct gator_perf_output *output, const struct gator_mapping *mapping)
{
	uint64_t first = mapping->start >> GATOR_PERF_CODE_SHIFT;
	uint64_t count = (mapping->end >> GATOR_PERF_CODE_SHIFT) - first;

	for (uint32_t i = 0; i < count && i < GATOR_PERF_CODE_PAGES; i++) {
		uint32_t page = (first + i) % GATOR_PERF_CODE_PAGES;

		output->code[page / 8] |= 1 << page % 8;
	}
}

void gator_perf_put_mapping(struct gator_perf_output *output, const struct gator_mapping *mapping,
			    const char *path)
{
	struct gator_mapping *record = gator_perf_output_next(output);
	size_t length;

	if (mapping->start >= mapping->end)
		return;
	if (output->notes_code)
		note_code(output, mapping);
	*record = *mapping;
	if (mapping->kind == GATOR_MAPPING_ANONYMOUS && names_file(path)) {
		record->kind = GATOR_MAPPING_FILE;
	} else if (mapping->kind == GATOR_MAPPING_ANONYMOUS) {
		bool vdso = !strcmp(path, "[vdso]");

		record->offset = record->inode = record->major = record->minor = 0;
		if (vdso)
			record->kind = GATOR_MAPPING_VDSO;
		if (!vdso)
			path = "";
		else if (output->wide_kernel && mapping->start <= UINT32_MAX)
			path = "[vdso32]";
	}

	length = strnlen(path, GATOR_PATH_MAX - 1);
	memcpy(record->path, path, length);
	memset(record->path + length, 0, sizeof(uint64_t));
	gator_perf_output_commit(output, GATOR_RECORD_MAPPING, sizeof(*record) + length + 1,
				 mapping->head.tid, mapping->head.time);
}

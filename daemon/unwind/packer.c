// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/unwind/packer.h"

#include "protocol/merge.h"
#include "protocol/stack_delta.h"

#define MERGE_LIMIT (32U << 20)
#define FIXED_WORDS_MAX (sizeof(struct gator_sample) / 8 + GATOR_CARRIED_MAX + 2 * GATOR_DEPTH_MAX)

struct gator_packer {
	struct gator_sink ordered;
	struct gator_sink *next;
	struct gator_merge *merge;
	struct gator_tasks *tasks;
	struct gator_stack_delta *delta;
	uint64_t record[FIXED_WORDS_MAX + GATOR_STACK_DELTA_MAX / 8 + 2];
};

static int pack(struct gator_packer *packer, uint32_t stream, const struct gator_sample *sample)
{
	const struct gator_process *process = gator_tasks_process(packer->tasks, sample->pid);
	size_t fixed = gator_user_state_offset(sample);
	struct gator_sample *packed = memcpy(packer->record, sample, fixed);
	uint8_t *end =
		gator_stack_delta_write(packer->delta, sample, process, (uint8_t *)packed + fixed);

	if (!end)
		return -ENOMEM;
	/* Functions keep all kinds of data in the link register. */
	if (packed->link && !(process && gator_process_find(process, packed->link)))
		packed->link = 0;
	memset(end, 0, sizeof(uint64_t));
	packed->head.words = gator_record_align(end - (uint8_t *)packed) / 8;
	return gator_sink_put(packer->next, stream, &packed->head);
}

static int push(struct gator_sink *sink, uint32_t stream, const void *records, size_t size)
{
	struct gator_packer *packer = container_of(sink, struct gator_packer, ordered);
	const struct gator_record *record;

	gator_for_each_record(record, records, size) {
		int result = gator_has_user_state(record) ?
				     pack(packer, stream, (const void *)record) :
			     gator_tasks_apply(packer->tasks, record) ?:
				     gator_sink_put(packer->next, stream, record);

		if (result)
			return result;
	}
	return 0;
}

static int advance(struct gator_sink *sink, uint64_t horizon)
{
	struct gator_sink *next = container_of(sink, struct gator_packer, ordered)->next;

	return next->advance(next, horizon);
}

struct gator_packer *gator_packer_new(struct gator_sink *next, bool lossy)
{
	struct gator_packer *packer = calloc(1, sizeof(*packer));

	if (!packer)
		return NULL;
	packer->ordered = (struct gator_sink){ push, advance };
	packer->next = next;
	packer->merge = gator_merge_new(&packer->ordered, MERGE_LIMIT);
	packer->tasks = gator_tasks_new();
	packer->delta = gator_stack_delta_new(lossy);
	if (packer->merge && packer->tasks && packer->delta)
		return packer;
	gator_packer_free(packer);
	return NULL;
}

void gator_packer_free(struct gator_packer *packer)
{
	if (!packer)
		return;
	if (packer->merge)
		gator_merge_free(packer->merge);
	gator_tasks_free(packer->tasks);
	gator_stack_delta_free(packer->delta);
	free(packer);
}

struct gator_sink *gator_packer_sink(struct gator_packer *packer)
{
	return gator_merge_sink(packer->merge);
}

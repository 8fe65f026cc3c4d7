// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "host/web/chunk.h"

#include <zlib.h>

#include "host/web/parts.h"

/* A program stamps its annotations itself, so they can arrive after their time has been sent. */
#define LATE_NOTES (2 * (int64_t)GATOR_NS_PER_S)

static char *lane_title(const struct gator_note *note, const struct gator_identity *thread)
{
	const struct gator_lane *lane = note->lane;

	if (note->kind == GATOR_NOTE_MARKER || note->kind == GATOR_NOTE_PICTURE)
		return g_strdup("Markers");
	if (note->kind == GATOR_NOTE_JOB)
		return g_strdup_printf("%s%s%s", lane->group, lane->group[0] ? ": " : "",
				       lane->name);
	return g_strdup_printf("%s%s%s (%s %u)", lane->group, lane->group[0] ? ": " : "",
			       lane->name[0] ? lane->name : "Annotations", thread->name,
			       thread->tid);
}

static json_t *list_notes(const struct gator_export *job, int64_t from)
{
	const struct gator_model *model = job->model;
	json_t *notes = json_array();

	for (size_t i = 0; i < model->notes->len; i++) {
		const struct gator_note *note = model->notes->pdata[i];
		const struct gator_identity *thread;
		g_autofree char *lane = NULL;

		if (note->time >= job->filter.to || note->end < from)
			continue;
		thread = gator_model_thread(model, note->tid, note->time);
		if (!gator_filter_has_thread(&job->filter, thread,
					     gator_model_process(model, thread, note->time)))
			continue;
		lane = lane_title(note, thread);
		json_array_append_new(
			notes, json_pack("{sI sI sb ss so ss si}", "start", (json_int_t)note->time,
					 "end", (json_int_t)MIN(note->end, job->filter.to),
					 "instant", note->end == note->time, "lane", lane, "thread",
					 json_sprintf("%s %u", thread->name, thread->tid), "text",
					 note->text, "colour", note->colour));
	}
	return notes;
}

/* Puts the head before the columns, and compresses both. */
static GBytes *seal(const json_t *head, GString *body)
{
	g_autofree char *text = json_dumps(head, JSON_COMPACT);
	g_autoptr(GString) start = g_string_new(NULL);
	uint8_t *sealed;
	uLongf size;

	gator_column_add(start, (int64_t)strlen(text));
	g_string_append(start, text);
	g_string_prepend_len(body, start->str, (gssize)start->len);
	size = compressBound(body->len);
	sealed = g_malloc(size);
	if (compress2(sealed, &size, (const uint8_t *)body->str, body->len, Z_BEST_SPEED) != Z_OK)
		g_error("out of memory");
	return g_bytes_new_take(g_realloc(sealed, size), size);
}

GBytes *gator_chunk_make(const struct gator_export *job, bool live)
{
	const struct gator_model *model = job->model;
	struct gator_export part = *job;
	struct gator_filter *filter = &part.filter;
	g_autoptr(GString) body = g_string_new(NULL);
	g_autoptr(GArray) nameless = NULL;
	json_auto_t *head = NULL;

	filter->from = CLAMP(filter->from, model->start, model->end);
	filter->to = CLAMP(filter->to, filter->from, model->end + 1);
	head = json_pack("{sI sI sb so}", "from", (json_int_t)filter->from / 1000 * 1000, "to",
			 (json_int_t)filter->to, "processScope", model->process_scope, "notes",
			 list_notes(&part, filter->from - (live ? LATE_NOTES : 0)));
	nameless = gator_part_samples(&part, head, body);
	gator_part_counters(&part, head, body);
	gator_part_facts(&part, live ? NULL : nameless, head);
	return seal(head, body);
}

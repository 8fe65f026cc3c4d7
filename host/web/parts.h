/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the writers of a chunk's parts share. */
#ifndef GATOR_HOST_WEB_PARTS_H
#define GATOR_HOST_WEB_PARTS_H

#include <jansson.h>

#include "host/export/export.h"
#include "protocol/pack.h"

static inline void gator_column_add(GString *column, int64_t value)
{
	uint8_t bytes[GATOR_PACKED_MAX];
	const uint8_t *end = gator_pack(bytes, value);

	for (const uint8_t *byte = bytes; byte < end; byte++)
		g_string_append_c(column, (char)*byte);
}

/* Appends @column to @body, and empties it. */
static inline void gator_column_move(GString *body, GString *column)
{
	g_string_append_len(body, column->str, (gssize)column->len);
	g_string_truncate(column, 0);
}

/* Catalogues give cycles the unit of their rate, and other events a unit that repeats the label. */
static inline const char *gator_part_units(const struct gator_metric *metric)
{
	if (metric->kind == GATOR_VALUE_STATE)
		return "%";
	return metric->hardware ? "" : metric->units;
}

/* Each adds its members to @head. The job's filter lies within the capture. */

/* samples.c. Returns, for each library's index, the samples in it that have no name. */
GArray *gator_part_samples(const struct gator_export *job, json_t *head, GString *body);

/* counters.c */
void gator_part_counters(const struct gator_export *job, json_t *head, GString *body);

/* facts.c. @nameless may be NULL. */
void gator_part_facts(const struct gator_export *job, const GArray *nameless, json_t *head);

#endif

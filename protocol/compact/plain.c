// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Every other record goes in COLUMN_TEXT, where zlib matches it with earlier ones. The fields
 * that would spoil the match are first lifted out of the copy, and coded as numbers. What is left
 * of the records of each live interval is always the same, and is named in COLUMN_RECORD instead,
 * so that a quiet block needs no deflating.
 */
#include "protocol/compact/model.h"
#include "protocol/trace.h"

#define PAGE_SHIFT 12

/* One piece of code serves both directions: it lifts fields out of a record, or puts them back. */
struct lift {
	struct gator_model *model;
	bool encoding;
};

/* Returns the true value of the field. */
static uint64_t lift_wide(const struct lift *lift, enum gator_column column, uint64_t *field,
			  uint64_t predicted)
{
	uint64_t value = *field;

	if (!lift->encoding)
		return *field = predicted + get_difference(&lift->model->columns, column);
	put_difference(&lift->model->columns, column, value - predicted);
	*field = 0;
	return value;
}

static uint32_t lift_id(const struct lift *lift, uint32_t *field, uint32_t predicted)
{
	uint64_t wide = *field;
	uint32_t value = lift_wide(lift, COLUMN_FIELD, &wide, predicted);

	*field = wide;
	return value;
}

static void lift_values(const struct lift *lift, struct gator_value *values, size_t count,
			uint64_t owner)
{
	for (size_t i = 0; i < count; i++) {
		uint64_t *last =
			&lift->model->values[first_slot(owner << 32 ^ values[i].key, MODEL_VALUES)];

		*last = lift_wide(lift, COLUMN_FIELD, &values[i].value, *last);
	}
}

/* What stays behind is the mapping as it would be in the first page of memory. */
static void lift_mapping(const struct lift *lift, struct gator_mapping *mapping)
{
	struct gator_model *model = lift->model;
	uint64_t page = mapping->start >> PAGE_SHIFT;
	uint64_t shift;

	model->mapping_page = lift_wide(lift, COLUMN_DISTANCE, &page, model->mapping_page);
	shift = model->mapping_page << PAGE_SHIFT;
	mapping->start += lift->encoding ? -shift : shift;
	mapping->end += lift->encoding ? -shift : shift;
}

/* The record is valid both with its fields and without them. */
static void lift_fields(const struct lift *lift, void *record)
{
	struct gator_model *model = lift->model;
	struct gator_stream_model *stream = gator_model_stream(model);
	struct gator_record *head = record;
	struct gator_totals *totals = record;
	struct gator_values *values = record;
	struct gator_thread *thread = record;
	struct gator_mapping *mapping = record;
	uint32_t tid = 0;

	stream->time = lift_wide(lift, COLUMN_FIELD, &head->time, stream->time);
	/* A tid of 0 stays; any other leaves a 1 behind. */
	if (head->tid) {
		tid = model->plain_tid = lift_id(lift, &head->tid, model->plain_tid);
		if (lift->encoding)
			head->tid = 1;
	}

	switch (head->type) {
	case GATOR_RECORD_TOTALS:
		lift_values(lift, totals->values, totals->count, model->stream_number);
		break;
	case GATOR_RECORD_VALUES:
		lift_values(lift, values->values, values->count,
			    (uint64_t)values->process * GATOR_CPUS_MAX + values->cpu);
		break;
	case GATOR_RECORD_THREAD:
		tid = lift_id(lift, &thread->pid, tid);
		if (thread->event == GATOR_THREAD_FORK)
			lift_id(lift, &thread->parent_tid, lift_id(lift, &thread->parent, tid));
		break;
	case GATOR_RECORD_MAPPING:
		model->plain_tid = lift_id(lift, &mapping->pid, model->plain_tid);
		lift_mapping(lift, mapping);
		break;
	default:
		break;
	}
}

/* Instruction trace is packed already and may come faster than zlib works, so it goes as noise. */
static size_t text_size(const struct gator_record *record)
{
	size_t size = gator_record_size(record);

	if (record->type == GATOR_RECORD_TRACE_DATA && size > sizeof(struct gator_trace_data))
		return sizeof(struct gator_trace_data);
	return size;
}

static void add_text(struct gator_model *model, const void *text, size_t size)
{
	if (size <= sizeof(*model->texts))
		memcpy(model->texts[model->texts_added++ % MODEL_TEXTS], text, size);
}

/* Returns the place of a text among the recent ones, from 1, or else 0. */
static unsigned int find_text(const struct gator_model *model, const uint64_t *text, size_t size)
{
	for (unsigned int i = 0; size <= sizeof(*model->texts) && i < MODEL_TEXTS; i++)
		if (model->texts[i][0] == text[0] && !memcmp(model->texts[i], text, size))
			return i + 1;
	return 0;
}

void gator_plain_put(struct gator_model *model, const struct gator_record *record)
{
	struct lift lift = { .model = model, .encoding = true };
	size_t size = text_size(record);
	unsigned int place;
	void *text;

	put_symbol(&model->columns, COLUMN_OP, OP_PLAIN);
	for (size_t at = size; at < gator_record_size(record); at += sizeof(uint32_t)) {
		uint32_t word;

		memcpy(&word, (const char *)record + at, sizeof(word));
		put_bits(&model->columns, word, 32);
	}
	/* All that goes in this column is a multiple of 8 bytes long, so the copy is aligned. */
	text = put_bytes(&model->columns, COLUMN_TEXT, record, size);
	lift_fields(&lift, text);
	place = find_text(model, text, size);
	put_symbol(&model->columns, COLUMN_RECORD, place);
	if (place)
		model->columns.at[COLUMN_TEXT] = text;
	else
		add_text(model, text, size);
}

/* Returns whether the record's size is possible. */
static bool get_text(struct gator_model *model, struct gator_record *record)
{
	struct gator_columns *in = &model->columns;
	unsigned int place = in->format_1 ? 0 : get_symbol(in, COLUMN_RECORD);
	size_t size;

	if (place)
		memcpy(record, model->texts[(place - 1) % MODEL_TEXTS], sizeof(*model->texts));
	else
		get_bytes(in, COLUMN_TEXT, record, sizeof(*record));
	size = gator_record_size(record);
	if (size < sizeof(*record) || size > GATOR_RECORD_MAX)
		return false;
	if (!place) {
		get_bytes(in, COLUMN_TEXT, record + 1, text_size(record) - sizeof(*record));
		add_text(model, record, text_size(record));
	}
	return true;
}

void gator_plain_get(struct gator_model *model, struct gator_record *record)
{
	struct lift lift = { .model = model };
	struct gator_columns *in = &model->columns;
	size_t size;

	if (!get_text(model, record)) {
		in->damaged = true;
		return;
	}
	size = gator_record_size(record);
	for (size_t at = text_size(record); at < size; at += sizeof(uint32_t)) {
		uint32_t word = get_bits(in, 32);

		memcpy((char *)record + at, &word, sizeof(word));
	}
	if (gator_record_valid(record, size))
		lift_fields(&lift, record);
	else
		in->damaged = true;
}

// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Annotations: texts, markers and jobs become notes, and a program's counters become metrics. */
#include "host/model/store.h"
#include "protocol/annotation.h"

/* Channels and their groups are numbered within a thread, tracks and views within a process. */
enum place_kind {
	PLACE_CHANNEL,
	PLACE_GROUP,
	PLACE_TRACK,
	PLACE_VIEW,
	PLACE_JOB,
};

struct place_key {
	uint32_t kind;
	uint32_t owner;
	int32_t view;
	int32_t number;
};

/* Anything that annotations number. */
struct place {
	struct place_key key;
	struct gator_lane lane;
	const struct place *parent; /* a channel's group, or a track's view */
	struct gator_note *open;    /* a channel's current text, or a job that has begun */
};

struct gator_notes {
	GHashTable *connections; /* struct gator_annotation_stream, by id */
	GHashTable *writers;	 /* the same for gatorfs, by tid */
	GHashTable *places;
	struct gator_table counters; /* by process and id */
	struct gator_table twins;    /* likewise; see take_value() */
	uint32_t lanes;
	bool unsorted;
	bool renamed;
};

struct delivery {
	struct gator_store *store;
	uint64_t base; /* to take off each time */
	uint32_t tid;  /* for gatorfs, whose messages state none */
};

static const struct gator_lane no_lane = { .name = "", .group = "" };

static guint place_hash(const void *data)
{
	const struct place_key *key = data;

	return ((key->owner * 7919 + (uint32_t)key->view) * 7919 + (uint32_t)key->number) * 5 +
	       key->kind;
}

static gboolean place_equal(const void *a, const void *b)
{
	return !memcmp(a, b, sizeof(struct place_key));
}

static void stream_free(void *stream)
{
	gator_annotation_stream_clear(stream);
	g_free(stream);
}

struct gator_notes *gator_notes_new(void)
{
	struct gator_notes *notes = g_new0(struct gator_notes, 1);

	notes->connections = g_hash_table_new_full(NULL, NULL, NULL, stream_free);
	notes->writers = g_hash_table_new_full(NULL, NULL, NULL, stream_free);
	notes->places = g_hash_table_new_full(place_hash, place_equal, g_free, NULL);
	return notes;
}

void gator_notes_free(struct gator_notes *notes)
{
	g_hash_table_unref(notes->connections);
	g_hash_table_unref(notes->writers);
	g_hash_table_unref(notes->places);
	gator_table_clear(&notes->counters);
	gator_table_clear(&notes->twins);
	g_free(notes);
}

void gator_note_free(void *note)
{
	if (note)
		g_free(((struct gator_note *)note)->text);
	g_free(note);
}

static struct place *place_at(struct gator_notes *notes, enum place_kind kind, uint32_t owner,
			      int32_t view, int32_t number)
{
	struct place_key key = { kind, owner, view, number };
	struct place *place = g_hash_table_lookup(notes->places, &key);

	if (place)
		return place;
	place = g_new0(struct place, 1);
	place->key = key;
	place->lane = no_lane;
	place->lane.index = ++notes->lanes;
	g_hash_table_add(notes->places, place);
	return place;
}

/* A channel or a track, which goes by its number until it is named. */
static struct place *lane_at(struct gator_store *store, enum place_kind kind, uint32_t owner,
			     int32_t view, int32_t number)
{
	struct place *place = place_at(store->notes, kind, owner, view, number);

	if (number && !place->lane.name[0]) {
		g_autofree char *name =
			g_strdup_printf("%s %d", kind == PLACE_TRACK ? "track" : "channel", number);

		place->lane.name = gator_store_string(store, name);
	}
	if (kind == PLACE_TRACK && !place->parent) {
		place->parent = place_at(store->notes, PLACE_VIEW, owner, view, 0);
		place->lane.group = place->parent->lane.name;
	}
	return place;
}

static void name_place(struct gator_store *store, struct place *place, struct gator_span name)
{
	place->lane.name = gator_store_text(store, name);
	store->notes->renamed = true;
}

static char *copy_text(struct gator_span text)
{
	return g_utf8_make_valid(text.size ? text.data : "", text.size);
}

static struct gator_note *add_note(struct gator_store *store, const struct gator_annotation *from,
				   enum gator_note_kind kind, const struct place *place)
{
	struct gator_note *note = g_new0(struct gator_note, 1);
	const struct gator_colour *colour = &from->colour;
	GPtrArray *all = store->model.notes;

	note->time = from->time;
	note->end = place ? GATOR_TIME_OPEN : note->time;
	note->kind = kind;
	note->tid = from->tid;
	note->colour = colour->mode < GATOR_COLOUR_RGB ?
			       -1 :
			       colour->red << 16 | colour->green << 8 | colour->blue;
	note->lane = place ? &place->lane : &no_lane;
	note->text = copy_text(from->text);
	if (all->len && ((struct gator_note *)all->pdata[all->len - 1])->time > note->time)
		store->notes->unsorted = true;
	g_ptr_array_add(all, note);
	return note;
}

static void end_note(struct place *place, int64_t time)
{
	if (place->open)
		place->open->end = MAX(time, place->open->time);
	place->open = NULL;
}

static uint64_t counter_key(const struct gator_annotation *message)
{
	return (uint64_t)(message->global_ids ? 0 : message->pid) << 32 | (uint32_t)message->id;
}

static struct gator_metric *add_counter(struct gator_store *store, struct gator_table *table,
					const struct gator_annotation *message, const char *name)
{
	struct gator_metric *metric = gator_metrics_invent(store);

	gator_metrics_name(store, metric, name);
	metric->label = metric->name;
	metric->kind =
		message->kind == GATOR_ANNOTATION_ACTIVITY ? GATOR_VALUE_STATE : GATOR_VALUE_LEVEL;
	gator_table_put(table, counter_key(message), metric);
	return metric;
}

static struct gator_metric *counter_of(struct gator_store *store,
				       const struct gator_annotation *message)
{
	struct gator_metric *metric =
		gator_table_get(&store->notes->counters, counter_key(message));
	g_autofree char *name = metric ? NULL : g_strdup_printf("annotation_%d", message->id);

	return metric ?: add_counter(store, &store->notes->counters, message, name);
}

/* A program may send both values and activities under one id. Each sort has its own counter. */
static void take_value(struct gator_store *store, const struct gator_annotation *message)
{
	struct gator_metric *metric = counter_of(store, message);
	bool activity = message->kind == GATOR_ANNOTATION_ACTIVITY;

	if (activity != (metric->kind == GATOR_VALUE_STATE)) {
		g_autofree char *name =
			g_strconcat(metric->name, activity ? " (activity)" : " (value)", NULL);

		metric = gator_table_get(&store->notes->twins, counter_key(message)) ?:
				 add_counter(store, &store->notes->twins, message, name);
	}
	gator_metrics_add(store, metric, MAX(message->core, 0), 0, message->time, message->value);
}

static void define_counter(struct gator_store *store, const struct gator_annotation *message)
{
	static const enum gator_value_kind kinds[] = { GATOR_VALUE_LEVEL, GATOR_VALUE_DELTA,
						       GATOR_VALUE_LEVEL, GATOR_VALUE_STATE,
						       GATOR_VALUE_INCIDENT };
	const struct gator_annotation_counter *counter = &message->counter;
	struct gator_metric *metric = counter_of(store, message);
	g_autofree char *title = copy_text(counter->title);
	g_autofree char *name = copy_text(counter->name);
	g_autofree char *joined = g_strconcat(title, title[0] && name[0] ? ": " : "", name, NULL);
	const char *label = gator_store_string(store, joined);

	if (label[0] && label != metric->label) {
		gator_metrics_name(store, metric, label);
		metric->label = label;
	}
	metric->units = gator_store_text(store, counter->units);
	metric->kind = kinds[(uint32_t)counter->class < G_N_ELEMENTS(kinds) ? counter->class : 0];
	metric->scale = 1.0 / counter->scale;
	metric->per_cpu = counter->per_core;
}

static void take_job(struct gator_store *store, const struct gator_annotation *message)
{
	struct gator_note *note = NULL;
	struct place *job;

	if (message->kind != GATOR_ANNOTATION_JOB_END)
		note = add_note(
			store, message, GATOR_NOTE_JOB,
			lane_at(store, PLACE_TRACK, message->pid, message->view, message->track));
	if (message->kind == GATOR_ANNOTATION_JOB) {
		/* A job may be planned to outlast the capture, which must not grow for it. */
		note->end = note->time + (int64_t)MIN(message->duration, INT64_MAX / 4);
		return;
	}
	job = place_at(store->notes, PLACE_JOB, message->pid, message->view, message->job);
	end_note(job, message->time);
	job->open = note;
	if (!note)
		g_hash_table_remove(store->notes->places, job);
}

static void take(struct gator_store *store, const struct gator_annotation *message)
{
	struct gator_notes *notes = store->notes;
	struct place *place;

	switch (message->kind) {
	case GATOR_ANNOTATION_TEXT:
	case GATOR_ANNOTATION_COLOUR_TEXT:
		place = lane_at(store, PLACE_CHANNEL, message->tid, 0, message->channel);
		end_note(place, message->time);
		if (message->text.size)
			place->open = add_note(store, message, GATOR_NOTE_TEXT, place);
		break;
	case GATOR_ANNOTATION_CHANNEL:
		place = place_at(notes, PLACE_CHANNEL, message->tid, 0, message->channel);
		place->parent = place_at(notes, PLACE_GROUP, message->tid, 0, message->group);
		name_place(store, place, message->text);
		break;
	case GATOR_ANNOTATION_GROUP:
		name_place(store, place_at(notes, PLACE_GROUP, message->tid, 0, message->group),
			   message->text);
		break;
	case GATOR_ANNOTATION_PICTURE:
		add_note(store, message, GATOR_NOTE_PICTURE, NULL);
		break;
	case GATOR_ANNOTATION_MARKER:
	case GATOR_ANNOTATION_COLOUR_MARKER:
		add_note(store, message, GATOR_NOTE_MARKER, NULL);
		break;
	case GATOR_ANNOTATION_COUNTER:
		define_counter(store, message);
		break;
	case GATOR_ANNOTATION_VALUE:
	case GATOR_ANNOTATION_ACTIVITY:
		take_value(store, message);
		break;
	case GATOR_ANNOTATION_TRACK:
		name_place(store,
			   lane_at(store, PLACE_TRACK, message->pid, message->view, message->track),
			   message->text);
		break;
	case GATOR_ANNOTATION_VIEW:
		name_place(store, place_at(notes, PLACE_VIEW, message->pid, message->view, 0),
			   message->text);
		break;
	case GATOR_ANNOTATION_JOB:
	case GATOR_ANNOTATION_JOB_BEGIN:
	case GATOR_ANNOTATION_JOB_END:
		take_job(store, message);
		break;
	case GATOR_ANNOTATION_JOB_DEPENDENCIES:
		break;
	}
}

static int deliver(void *context, const struct gator_annotation *annotation)
{
	const struct delivery *delivery = context;
	struct gator_store *store = delivery->store;
	struct gator_annotation message = *annotation;

	/* Any local program can state any time, so none of them may stretch the capture. */
	message.time = CLAMP((int64_t)(annotation->time - delivery->base), 0, INT64_MAX / 4);
	message.tid = annotation->tid ?: delivery->tid;
	gator_threads_mention(store, message.tid);
	store->model.annotation_messages++;
	take(store, &message);
	return 0;
}

static struct gator_annotation_stream *stream_of(GHashTable *streams, uint32_t id)
{
	struct gator_annotation_stream *stream = g_hash_table_lookup(streams, GUINT_TO_POINTER(id));

	if (!stream) {
		stream = g_new0(struct gator_annotation_stream, 1);
		g_hash_table_insert(streams, GUINT_TO_POINTER(id), stream);
	}
	return stream;
}

void gator_notes_external(struct gator_store *store, uint32_t id, struct gator_span bytes)
{
	struct delivery delivery = { .store = store, .base = store->clock_base };

	if (gator_annotation_feed(stream_of(store->notes->connections, id), bytes.data, bytes.size,
				  deliver, &delivery))
		store->model.damaged_frames++;
}

void gator_notes_close(struct gator_store *store, uint32_t id)
{
	g_hash_table_remove(store->notes->connections, GUINT_TO_POINTER(id));
}

void gator_notes_gatorfs(struct gator_store *store, uint32_t tid, int64_t time,
			 struct gator_span bytes)
{
	struct delivery delivery = { .store = store, .tid = tid };

	if (gator_annotation_feed_gatorfs(stream_of(store->notes->writers, tid), bytes.data,
					  bytes.size, time, deliver, &delivery))
		store->model.damaged_frames++;
	if (!bytes.size)
		g_hash_table_remove(store->notes->writers, GUINT_TO_POINTER(tid));
}

static int compare_notes(const void *a, const void *b)
{
	return GATOR_COMPARE((*(struct gator_note *const *)a)->time,
			     (*(struct gator_note *const *)b)->time);
}

static void take_group_name(void *key, G_GNUC_UNUSED void *value, G_GNUC_UNUSED void *data)
{
	struct place *place = key;

	if (place->parent)
		place->lane.group = place->parent->lane.name;
}

void gator_notes_settle(struct gator_store *store)
{
	struct gator_notes *notes = store->notes;

	if (notes->unsorted)
		g_ptr_array_sort(store->model.notes, compare_notes);
	if (notes->renamed)
		g_hash_table_foreach(notes->places, take_group_name, NULL);
	notes->unsorted = notes->renamed = false;
}

/* Channels and groups are the places that belong to a thread. */
static bool has_gone(const struct gator_model *model, const struct place *place)
{
	return place->key.kind <= PLACE_GROUP && place->key.owner &&
	       !gator_model_thread(model, place->key.owner, model->end)->tid;
}

static void end_orphan(void *place, G_GNUC_UNUSED void *value, void *model)
{
	if (has_gone(model, place))
		end_note(place, 0);
}

struct sweep {
	const struct gator_model *model;
	GHashTable *owners; /* the threads that still have notes */
};

static gboolean is_unused(void *key, G_GNUC_UNUSED void *value, void *data)
{
	const struct sweep *sweep = data;
	const struct place *place = key;

	return has_gone(sweep->model, place) &&
	       !g_hash_table_contains(sweep->owners, GUINT_TO_POINTER(place->key.owner));
}

static gboolean writer_has_gone(void *tid, G_GNUC_UNUSED void *stream, void *model)
{
	return tid && !gator_model_thread(model, GPOINTER_TO_UINT(tid), INT64_MAX)->tid;
}

void gator_notes_drop(struct gator_store *store, int64_t time)
{
	g_autoptr(GHashTable) owners = g_hash_table_new(NULL, NULL);
	struct sweep sweep = { &store->model, owners };
	GPtrArray *all = store->model.notes;
	size_t kept = 0;

	g_hash_table_foreach(store->notes->places, end_orphan, &store->model);
	for (size_t i = 0; i < all->len; i++) {
		struct gator_note *note = g_steal_pointer(&all->pdata[i]);

		if (note->end < time) {
			gator_note_free(note);
			continue;
		}
		all->pdata[kept++] = note;
		g_hash_table_add(owners, GUINT_TO_POINTER(note->tid));
	}
	g_ptr_array_set_size(all, kept);
	g_hash_table_foreach_remove(store->notes->places, is_unused, &sweep);
	g_hash_table_foreach_remove(store->notes->writers, writer_has_gone, &store->model);
}

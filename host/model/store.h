/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The inside of a model, for the files that fill it. */
#ifndef GATOR_HOST_MODEL_STORE_H
#define GATOR_HOST_MODEL_STORE_H

#include "host/model/model.h"
#include "protocol/frame_reader.h"

/* A stack entry as frames give it. */
struct gator_raw_entry {
	uint64_t offset;
	int32_t cookie;
	uint32_t entry;
};

struct gator_stacks;
struct gator_threads;
struct gator_notes;
struct gator_arm;

struct gator_store {
	struct gator_model model;
	bool summarised;
	uint64_t clock_base;
	GStringChunk *strings;
	GHashTable *unsorted; /* the timelines that have taken an item out of order */
	struct gator_inventory inventory;
	struct gator_table metrics; /* by key */
	GHashTable *metric_names;   /* from an interned name to how many have asked for it */
	int32_t last_own_key;
	struct gator_stacks *stacks;
	struct gator_threads *threads;
	struct gator_notes *notes;
	struct gator_arm *arm; /* NULL until a frame needs it */
};

static inline struct gator_store *gator_store_of(const struct gator_model *model)
{
	return (struct gator_store *)model;
}

static inline const char *gator_account_name(enum gator_key key)
{
	return gator_account_names[(key - GATOR_KEY_TAKEN) / 2];
}

/* model.c */

/* Returns a copy that is valid UTF-8 and lasts as long as the model. */
const char *gator_store_text(struct gator_store *store, struct gator_span text);
const char *gator_store_string(struct gator_store *store, const char *text);
/* Brings a time into a range where differences cannot overflow, and extends the model to it. */
int64_t gator_store_time(struct gator_store *store, int64_t time);
/* NULL for a number that no CPU has. */
struct gator_cpu *gator_store_cpu(struct gator_store *store, int64_t number);
/* Adds a tick, a turn or a point. */
void gator_store_append(struct gator_store *store, GArray *timeline, const void *item);

/* frames.c: takes a frame, with no check that the first is a Summary. */
void gator_store_frame(struct gator_store *store, const void *data, size_t size);

/* stacks.c */

struct gator_stacks *gator_stacks_new(struct gator_model *model);
void gator_stacks_free(struct gator_stacks *stacks);
void gator_stacks_name(struct gator_store *store, int32_t cookie, struct gator_span name);
/* NULL if the cookie has no name yet. */
const char *gator_stacks_cookie_name(const struct gator_store *store, int32_t cookie);
/* Interns @count entries, innermost first, and at most GATOR_STACK_MAX. */
uint32_t gator_stacks_add(struct gator_store *store, uint32_t pid,
			  const struct gator_raw_entry *entries, size_t count);
/* The same for the entries of a Backtrace message, up to and with their end mark. */
uint32_t gator_stacks_read(struct gator_store *store, uint32_t pid, struct gator_cursor *in);
/* Frees the entries that no sample uses, if they are many. */
void gator_stacks_collect(struct gator_store *store);

/* threads.c */

struct gator_threads *gator_threads_new(void);
void gator_threads_free(struct gator_threads *threads);
/* @program is the cookie of the executable. */
void gator_threads_link(struct gator_store *store, int64_t time, uint32_t pid, uint32_t tid,
			int32_t program);
/* The same, for a thread that was seen running: repeats cost nothing. */
void gator_threads_seen(struct gator_store *store, int64_t time, uint32_t pid, uint32_t tid,
			int32_t program);
/* Notes a thread of which a switch or an annotation tells only the number. */
void gator_threads_mention(struct gator_store *store, uint32_t tid);
void gator_threads_name(struct gator_store *store, int64_t time, uint32_t tid,
			struct gator_span name);
bool gator_threads_named(const struct gator_store *store, uint32_t tid);
void gator_threads_exit(struct gator_store *store, int64_t time, uint32_t tid);
void gator_threads_settle(struct gator_store *store);
void gator_threads_drop(struct gator_store *store, int64_t time);

/* metrics.c */

/* Returns the counter with @key, making an unnamed one if there is none. */
struct gator_metric *gator_metrics_get(struct gator_store *store, int32_t key);
/* Makes a counter with a key that frames do not use. */
struct gator_metric *gator_metrics_invent(struct gator_store *store);
/* Names a counter, with a suffix if another has the name. */
void gator_metrics_name(struct gator_store *store, struct gator_metric *metric, const char *name);
/* Names and describes a counter, unless that has been done. */
void gator_metrics_define(struct gator_store *store, struct gator_metric *metric,
			  const struct gator_counter *counter);
/* Returns false, and adds nothing, for a number that no CPU has. */
bool gator_metrics_add(struct gator_store *store, struct gator_metric *metric, int64_t cpu,
		       uint32_t pid, int64_t time, int64_t value);
void gator_metrics_settle(struct gator_store *store);
/* Removes the series of processes that have had no value since @time. */
void gator_metrics_drop(struct gator_metric *metric, int64_t time);
void gator_metric_free(void *data);

/* notes.c */

struct gator_notes *gator_notes_new(void);
void gator_notes_free(struct gator_notes *notes);
void gator_note_free(void *note);
void gator_notes_external(struct gator_store *store, uint32_t id, struct gator_span bytes);
void gator_notes_close(struct gator_store *store, uint32_t id);
void gator_notes_gatorfs(struct gator_store *store, uint32_t tid, int64_t time,
			 struct gator_span bytes);
void gator_notes_settle(struct gator_store *store);
void gator_notes_drop(struct gator_store *store, int64_t time);

#endif

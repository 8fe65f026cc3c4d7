/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A capture in memory. It is opened from a folder or a bare data file, or fed frame by frame.
 *
 * Frames arrive in any order, so the contents are valid to read only after gator_model_settle(),
 * and until the next feed or drop. Readers change nothing. Times are nanoseconds since the start
 * of the capture. Every string is valid UTF-8 but may hold control codes and markup: escape it
 * for wherever it goes. The model has no lock.
 */
#ifndef GATOR_HOST_MODEL_MODEL_H
#define GATOR_HOST_MODEL_MODEL_H

#include <glib.h>

#include "protocol/error.h"
#include "protocol/record.h"
#include "protocol/table.h"
#include "xml/documents.h"

#define gator_array_at(array, type, index) (&g_array_index(array, type, index))
#define GATOR_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* gator_table_set(), ending the program when out of memory as GLib's containers do. */
void gator_table_put(struct gator_table *table, uint64_t key, void *value);

/* The index in @items that @table has for @key. A new one gets a copy of @item, or NULL's zeros. */
uint32_t gator_intern(struct gator_table *table, GArray *items, uint64_t key, const void *item);

/* A build ID in hex, for g_free(). */
char *gator_build_id_text(const void *bytes, size_t size);

/* A capture's values are untrusted, so their sums wrap round. */
static inline void gator_accumulate(int64_t *sum, int64_t value)
{
	*sum = (int64_t)((uint64_t)*sum + (uint64_t)value);
}

enum gator_image_kind {
	GATOR_IMAGE_UNNAMED, /* a cookie whose name has not come */
	GATOR_IMAGE_FILE,
	GATOR_IMAGE_VDSO,
	GATOR_IMAGE_KERNEL,
	GATOR_IMAGE_MODULE,
	GATOR_IMAGE_ANONYMOUS, /* the memory of process @pid that no file backs */
};

/* What a cookie stands for. Several images may have one name. */
struct gator_image {
	const char *name; /* a path, byte for byte and so perhaps not UTF-8; or a module's name */
	enum gator_image_kind kind;
	int32_t cookie;
	uint32_t pid;
};

/*
 * Stacks form a tree, and a stack is the index of its innermost entry. Entry 0 is the empty
 * stack, and a caller's index is below its callee's. host/symbols gives them meaning.
 */
struct gator_entry {
	uint64_t offset;
	uint32_t image;
	uint32_t caller;
};

struct gator_tick {
	int64_t time;
	uint32_t tid;
	uint32_t stack;
};

struct gator_turn {
	int64_t time;
	uint32_t tid;	 /* now running */
	uint32_t reason; /* why the previous thread left: enum gator_switch_reason */
};

struct gator_point {
	int64_t time;
	int64_t value;
};

struct gator_cpu {
	const char *name; /* of the core, or NULL */
	uint32_t cpuid;
	GArray *ticks; /* struct gator_tick: the samples, by time */
	GArray *turns; /* struct gator_turn: the switches, by time */
	GArray *idle;  /* struct gator_point: the idle state entered, or -1 on waking */
	/* Since the start, dropped data included. */
	uint64_t samples;
	uint64_t switches;
};

enum gator_value_kind {
	GATOR_VALUE_DELTA,    /* the amount since the previous point */
	GATOR_VALUE_INCIDENT, /* an amount at that instant */
	GATOR_VALUE_LEVEL,    /* holds until the next point */
	GATOR_VALUE_STATE,    /* the number of an activity, 0 for none; holds likewise */
};

/* One counter's values on one CPU, for the system (@pid 0) or for one process. */
struct gator_series {
	uint32_t cpu;
	uint32_t pid;
	GArray *points; /* struct gator_point, by time */
	int64_t sum;	/* of all values since the start, dropped ones included */
};

/* A series is never empty. */
static inline const struct gator_point *gator_series_last(const struct gator_series *series)
{
	return gator_array_at(series->points, struct gator_point, series->points->len - 1);
}

/* A counter. It has no series if it never counted. */
struct gator_metric {
	const struct gator_model *model;
	int32_t key;	   /* negative for a counter that a program defined */
	const char *name;  /* unique: "ARMv8_Cortex_A53_cnt0" */
	const char *label; /* alike on every cluster: "instructions" */
	const char *units; /* may be empty */
	int64_t event;	   /* -1 for none */
	enum gator_value_kind kind;
	double scale; /* multiplies the values */
	bool per_cpu;
	bool hardware;	 /* a PMU event */
	bool accounting; /* one of enum gator_key */
	bool hidden;	 /* a request for a chart, or a signal: it has no values to show */
	bool estimated;	 /* multiplexed, and scaled up */
	GPtrArray *series;
};

/* A thread under one name. A rename, an exec or the reuse of a number makes another. */
struct gator_identity {
	uint32_t index; /* in gator_model.threads; 0 is thread 0 */
	uint32_t tid;
	uint32_t pid;
	uint32_t life; /* shared by the names of one thread, and by no other thread */
	int64_t exit;  /* when that thread ended, or INT64_MAX */
	const char *name;
};

enum gator_note_kind {
	GATOR_NOTE_TEXT, /* a range on a thread's channel */
	GATOR_NOTE_MARKER,
	GATOR_NOTE_PICTURE, /* only the caption is kept */
	GATOR_NOTE_JOB,	    /* a range on a track of a custom activity map */
};

#define GATOR_TIME_OPEN INT64_MAX

/* An annotation. */
struct gator_note {
	int64_t time;
	int64_t end; /* @time for an instant; GATOR_TIME_OPEN if it has not ended */
	enum gator_note_kind kind;
	uint32_t tid;
	int32_t colour; /* 0xRRGGBB, or -1 */
	/* The channel or track. The name is empty for instants and for an unnamed channel 0. */
	const struct gator_lane *lane;
	char *text;
};

struct gator_lane {
	uint32_t index;
	const char *name;
	const char *group; /* the channel's group or the track's view; may be empty */
};

/* Stacks with more entries are cut. */
#define GATOR_STACK_MAX 1024

struct gator_model {
	char *folder;	    /* NULL for a bare file or a stream */
	const char *source; /* "module", "perf", or "unknown" */
	const char *target; /* the board's name; may be empty */
	bool foreign;	    /* made by Arm's gatord in perf mode */
	bool complete;
	bool cut;		 /* the data ends inside a frame */
	uint64_t damaged_frames; /* frames of which a part could not be read */
	bool process_scope;	 /* thread 0 is any other thread, not only idle */
	bool kernel_excluded;
	bool link_register;
	bool checked_walks;  /* frame pointers are believed only as far as unwind tables agree */
	double rate;	     /* of the timer in hertz; 0 for none */
	int32_t trigger_key; /* the counter whose overflow took the samples, or 0 */
	uint64_t trigger_period;
	int64_t wall_clock; /* at the start, in nanoseconds since 1970; 0 if unknown */
	int64_t start;	    /* 0, until old data is dropped */
	int64_t end;	    /* the latest time seen */
	uint64_t annotation_messages;
	GHashTable *attributes;	 /* the Summary's, from name to value */
	GHashTable *build_ids;	 /* from path to hex, where the frames carried them */
	GString *kernel_symbols; /* the text of kallsyms where the frames carried it, or empty */

	GPtrArray *cpus;    /* struct gator_cpu, by number */
	GPtrArray *metrics; /* struct gator_metric */
	GPtrArray *threads; /* struct gator_identity; settling renumbers them */
	GPtrArray *notes;   /* struct gator_note, by time */
	GArray *images;	    /* struct gator_image */
	GArray *entries;    /* struct gator_entry */
	/* Changes when entries are renumbered, or an image in use gets its name late. */
	uint32_t generation;
};

/* Opens a folder or a bare data file, and settles the model. */
int gator_model_open(const char *path, struct gator_model **result, struct gator_error *error);

/* Replaces the model of a folder with one whose data file is @fd, which stays the caller's. */
int gator_model_reopen(struct gator_model **model, int fd, struct gator_error *error);

/* A capture may hold anything under a name, so these refuse devices and pipes. */
int gator_open_regular(const char *path);
/* Returns a file's content for g_free(), or NULL. */
char *gator_read_text(const char *path);
char *gator_model_side_file(const struct gator_model *model, const char *name);

struct gator_model *gator_model_new(void);
void gator_model_free(struct gator_model *model);

/*
 * Takes the text of a document, before the first frame: COUNTERS and EVENTS if they are at hand,
 * then CAPTURED. A stream of ours can do without, since its Summary names the keys.
 */
int gator_model_describe(struct gator_model *model, enum gator_document kind, const void *text,
			 size_t size, struct gator_error *error);

/* Takes one frame without its length. Only a first frame that is no Summary is an error. */
int gator_model_feed(struct gator_model *model, const void *frame, size_t size,
		     struct gator_error *error);
void gator_model_settle(struct gator_model *model);

/*
 * Forgets what happened before @time, and settles. Each series and each CPU's switches keep their
 * last item before it. The cost follows the amount kept, so call it every few seconds at most.
 */
void gator_model_drop(struct gator_model *model, int64_t time);

/* Who thread @tid was at @time. Never NULL. */
const struct gator_identity *gator_model_thread(const struct gator_model *model, uint32_t tid,
						int64_t time);
/* When, after @time, that next changes; or INT64_MAX. */
int64_t gator_model_thread_until(const struct gator_model *model, uint32_t tid, int64_t time);
/* The main thread, which names the process, of @thread at @time. Never NULL. */
const struct gator_identity *gator_model_process(const struct gator_model *model,
						 const struct gator_identity *thread, int64_t time);

/* Each of these four returns NULL if there is none. */
const struct gator_metric *gator_model_metric(const struct gator_model *model, int32_t key);
const struct gator_metric *gator_model_named(const struct gator_model *model, const char *name);
const struct gator_metric *gator_model_accounting(const struct gator_model *model,
						  enum gator_key key);
const struct gator_series *gator_metric_series(const struct gator_metric *metric, uint32_t cpu);

static inline bool gator_metric_adds_up(const struct gator_metric *metric)
{
	return metric->kind == GATOR_VALUE_DELTA || metric->kind == GATOR_VALUE_INCIDENT;
}

/* Since the start, unscaled, on @cpu or with -1 on all: the sum, or the highest last level. */
int64_t gator_metric_total(const struct gator_metric *metric, int cpu);
/* The same for an accounting counter, and 0 if the capture lacks it. */
uint64_t gator_model_account(const struct gator_model *model, enum gator_key key, int cpu);
uint64_t gator_model_samples(const struct gator_model *model);

/* The index of the first item at or after @time, in an array of ticks, turns or points. */
size_t gator_timeline_find(const GArray *items, int64_t time);

#endif

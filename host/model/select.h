/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Walks over a part of a settled model, joining samples, switches, threads and counters. */
#ifndef GATOR_HOST_MODEL_SELECT_H
#define GATOR_HOST_MODEL_SELECT_H

#include "host/model/model.h"

struct gator_filter {
	int64_t from;
	int64_t to; /* not included */
	/* Each is NULL for all, or a NULL-terminated list of names and decimal ids. */
	char **processes;
	char **threads;
	const bool *cpus; /* NULL for all, or GATOR_CPUS_MAX flags */
};

#define GATOR_FILTER_ALL ((struct gator_filter){ .from = INT64_MIN, .to = INT64_MAX })

bool gator_filter_has_cpu(const struct gator_filter *filter, uint32_t cpu);
bool gator_filter_has_thread(const struct gator_filter *filter, const struct gator_identity *thread,
			     const struct gator_identity *process);
bool gator_filter_has_note(const struct gator_filter *filter, const struct gator_model *model,
			   const struct gator_note *note);

#define GATOR_COLUMNS_MAX 32

/* The counters that were read at samples. Those of one label, from any cluster, are a column. */
struct gator_columns {
	unsigned int count;
	int trigger; /* the column whose overflow took the samples, or -1 */
	const struct gator_metric *first[GATOR_COLUMNS_MAX]; /* gives the label and the units */
};

void gator_columns_find(const struct gator_model *model, struct gator_columns *columns);
/* The column with this label or counter name, in any letter case; or -1. */
int gator_columns_index(const struct gator_columns *columns, const char *label);

struct gator_hit {
	int64_t time;
	uint32_t cpu;
	uint32_t stack;
	const struct gator_identity *thread; /* tid 0 is idle */
	const struct gator_identity *process;
	/* For each column, the amount in the interval before the sample; 0 if that spans a loss. */
	int64_t amounts[GATOR_COLUMNS_MAX];
};

/* Visits the samples, one CPU after another. @columns may be NULL. */
void gator_each_sample(const struct gator_model *model, const struct gator_filter *filter,
		       const struct gator_columns *columns,
		       void (*visit)(void *context, const struct gator_hit *hit), void *context);

/* The time between two switches on a CPU, cut to the filter's range and where a name changes. */
struct gator_run {
	int64_t start;
	int64_t end;
	uint32_t cpu;
	bool gap; /* records were lost: it belongs to no thread, and is not idle */
	int left; /* enum gator_switch_reason, or -1 if unknown */
	const struct gator_identity *thread;
	const struct gator_identity *process;
	int64_t amounts[GATOR_COLUMNS_MAX];
};

/* Visits the runs, one CPU after another. Gaps pass any filter of threads. */
void gator_each_run(const struct gator_model *model, const struct gator_filter *filter,
		    const struct gator_columns *columns,
		    void (*visit)(void *context, const struct gator_run *run), void *context);

/*
 * When the interval of point @index began. Agents leave out a zero that follows a zero, so after
 * one it began at the CPU's previous sample or switch, or at the previous poll.
 */
int64_t gator_series_since(const struct gator_metric *metric, const struct gator_series *series,
			   size_t index);

/*
 * Fills @count bins of @width nanoseconds from @start with scaled values: the amount in the bin,
 * with each delta spread over its interval, or the mean level (NAN before the first point). For
 * states it is the share of the time with any activity.
 */
void gator_series_bin(const struct gator_metric *metric, const struct gator_series *series,
		      int64_t start, int64_t width, size_t count, double *bins);

#endif

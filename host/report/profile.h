/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The samples and runs of a view, added up, and the rows of tables made from them. */
#ifndef GATOR_HOST_REPORT_PROFILE_H
#define GATOR_HOST_REPORT_PROFILE_H

#include "host/report/view.h"

/* A tally is the number of samples, then the amount of each column. */
#define GATOR_TALLY_MAX (1 + GATOR_COLUMNS_MAX)

#define GATOR_INNER_SHARE 0.01
#define GATOR_UNSAMPLED_NAME "[kernel, not sampled]"

/* How the CPUs' time was spent. */
struct gator_usage {
	int64_t samples; /* but for the idle ones */
	int64_t idle_samples;
	/* From switches, in nanoseconds. */
	int64_t busy;
	int64_t idle;
	int64_t gaps;
};

void gator_usage_find(const struct gator_model *model, const struct gator_filter *filter,
		      struct gator_usage *usage);
/* Samples for each second that threads ran; 0 where that says nothing about the timer. */
double gator_usage_rate(const struct gator_model *model, const struct gator_usage *usage);

struct gator_profile {
	const struct gator_view *view;
	struct gator_columns columns;
	struct gator_usage usage;
	unsigned int weight; /* the place in a tally by which shares are taken */
	int64_t whole;	     /* the weight of all but idle, @unsampled included */
	int64_t unsampled;   /* samples that the kernel would have had, were it not excluded */
	bool flat;     /* an inlined function has a row of its own, not one under its holder's */
	GArray *calls; /* for each call, the tally of the stacks that end there */
};

/* @weight is a column's label, or NULL for samples. Returns an exit status, having said why. */
int gator_profile_init(struct gator_profile *profile, const struct gator_view *view,
		       const char *weight);
void gator_profile_clear(struct gator_profile *profile);

int64_t *gator_profile_tally(const struct gator_profile *profile, uint32_t call);
void gator_profile_add(int64_t *tally, const struct gator_profile *profile,
		       const struct gator_hit *hit);
int64_t gator_profile_weight(const struct gator_profile *profile, const struct gator_hit *hit);

/* Returns the place of @label in a tally, or a negative errno. */
int gator_weight_find(const struct gator_columns *columns, const char *label,
		      struct gator_error *error);

struct gator_row {
	const char *name;
	const char *place;   /* a function's library, a library's path or a thread's process */
	const void *subject; /* the function, library or identity; NULL for time not sampled */
	bool inlined;
	uint32_t id;   /* pid, tid or line; 0 for none */
	int64_t share; /* of the whole */
	int64_t total; /* the same with callees */
	int64_t time;  /* on a CPU */
	int64_t tally[GATOR_TALLY_MAX];
	GPtrArray *inner; /* NULL, or rows for the parts of @share that lie in inlined functions */
};

enum gator_grouping {
	GATOR_BY_PROCESS,
	GATOR_BY_THREAD,
	GATOR_BY_LIBRARY,
	GATOR_BY_FUNCTION,
};

struct gator_rows {
	GPtrArray *rows; /* struct gator_row, the largest share first */
	int64_t whole;
	bool exact; /* the amounts come from runs, and are no estimates */
	struct gator_table index;
};

void gator_rows_group(struct gator_rows *rows, const struct gator_profile *profile,
		      enum gator_grouping grouping);
/*
 * Gives inner rows to the rows of functions that have GATOR_INNER_SHARE or more. Only their debug
 * information is read, which for a large program is a small part.
 */
void gator_rows_find_inlined(struct gator_rows *rows, const struct gator_profile *profile);
/* The direct callers or callees of the functions that are set in @chosen, which is by index. */
void gator_rows_neighbours(struct gator_rows *rows, const struct gator_profile *profile,
			   const bool *chosen, bool callers);
/* The source lines of those functions. The symbols must have been made with lines. */
void gator_rows_lines(struct gator_rows *rows, const struct gator_profile *profile,
		      const bool *chosen);
void gator_rows_sort_by_total(struct gator_rows *rows);
void gator_rows_clear(struct gator_rows *rows);

#endif

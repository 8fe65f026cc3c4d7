/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Writers of other tools' formats. The caller checks the stream for write errors. */
#ifndef GATOR_HOST_EXPORT_EXPORT_H
#define GATOR_HOST_EXPORT_EXPORT_H

#include <stdio.h>

#include "host/model/select.h"
#include "host/symbols/symbols.h"

struct gator_export {
	const struct gator_model *model;
	struct gator_symbols *symbols; /* pprof wants them with lines */
	struct gator_filter filter;
	const char *weight; /* folded: the label of a column to count in place of samples */
	int64_t interval; /* csv and trace-json: nanoseconds for each counter value; 0 to choose */
	bool per_cpu;	  /* csv: a column for each CPU of a counter, not their sum */
};

/* Refuses an interval of @width nanoseconds that would give too many values. */
int gator_export_intervals(const struct gator_export *job, int64_t width,
			   struct gator_error *error);

/* To write to memory, pass a stream from open_memstream(). */
int gator_export_folded(const struct gator_export *job, FILE *out, struct gator_error *error);
int gator_export_pprof(const struct gator_export *job, FILE *out, struct gator_error *error);
int gator_export_trace_json(const struct gator_export *job, FILE *out, struct gator_error *error);
int gator_export_csv(const struct gator_export *job, FILE *out, struct gator_error *error);

#endif

/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The options that `report` and `export` share, and a capture opened with them. */
#ifndef GATOR_HOST_REPORT_VIEW_H
#define GATOR_HOST_REPORT_VIEW_H

#include <stdio.h>

#include "host/model/select.h"
#include "host/symbols/symbols.h"

/* A zeroed one is ready to parse into. It must not move afterwards. */
struct gator_view_options {
	struct gator_symbol_options symbols;
	struct gator_filter filter;
	bool cpus[GATOR_CPUS_MAX];
};

/*
 * Parses a command line of @entries, the shared options and one capture, which is then argv[1].
 * Returns an exit status, having said what is wrong.
 */
int gator_view_parse(struct gator_view_options *options, int *argc, char ***argv,
		     const char *summary, const GOptionEntry *entries);
void gator_view_options_clear(struct gator_view_options *options);

/* Reads seconds, or a number with the unit ns, us, ms, s or min. Says so if it is neither. */
bool gator_time_parse(const char *option, const char *text, int64_t *ns);

struct gator_view {
	const char *path;
	struct gator_model *model;
	struct gator_symbols *symbols;
	struct gator_filter filter;
};

/* Returns an exit status, having said what is wrong. @path and @options outlive the view. */
int gator_view_open(struct gator_view *view, const char *path,
		    const struct gator_view_options *options);
void gator_view_close(struct gator_view *view);

/*
 * Calls @write with the file @path, which only its owner can read, or with standard output for
 * NULL or "-". A regular file is replaced only once all is written. Returns an exit status.
 */
int gator_view_write(const struct gator_view *view, const char *path,
		     int (*write)(const void *context, FILE *out, struct gator_error *error),
		     const void *context);

#endif

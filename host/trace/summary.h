/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What `gator trace` says of a decoded trace. */
#ifndef GATOR_HOST_TRACE_SUMMARY_H
#define GATOR_HOST_TRACE_SUMMARY_H

#include <jansson.h>

#include "host/trace/decode.h"

/* An array of sentences on what is missing, lost or not real. */
json_t *gator_trace_warnings(const struct gator_trace *trace);

/* An object with warnings, sources, breaks, and the @limit hottest functions (0 for all). */
json_t *gator_trace_summary(const struct gator_trace *trace, struct gator_code *code,
			    GHashTable *ranges, size_t limit);

/* Shows that object as tables, with at most @limit breaks. */
void gator_trace_print(const json_t *summary, size_t limit);

#endif

/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What is said of a capture before anything else. */
#ifndef GATOR_HOST_REPORT_SUMMARY_H
#define GATOR_HOST_REPORT_SUMMARY_H

#include "host/report/profile.h"

/* Dropped and missed samples, on @cpu or with -1 on all. */
uint64_t gator_summary_lost(const struct gator_model *model, int cpu);
/* Returns a sentence for each way in which the capture is not whole: none if it is. */
GPtrArray *gator_summary_faults(const struct gator_model *model);
/* The machine, its cores and its kernel, for g_free(). */
char *gator_summary_target(const struct gator_model *model);
/* The launched command as a shell would take it, for g_free(); or NULL. */
char *gator_summary_command(const struct gator_model *model);
/* The part of the capture that @filter leaves, in nanoseconds. */
int64_t gator_summary_duration(const struct gator_model *model, const struct gator_filter *filter);

/* Prints the faults, with @prefix before each. */
void gator_summary_warn(const struct gator_model *model, const char *prefix);
/* Prints what was recorded, how it was sampled, and the idle time. */
void gator_summary_print(const struct gator_view *view, const struct gator_usage *usage);

#endif

/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The sections of `gator report`. Each prints at most @limit rows, and says how many are left. */
#ifndef GATOR_HOST_REPORT_SECTIONS_H
#define GATOR_HOST_REPORT_SECTIONS_H

#include "host/report/profile.h"

/* tables.c */

void gator_section_group(const struct gator_profile *profile, enum gator_grouping grouping,
			 bool by_total, size_t limit);
void gator_section_compare(const struct gator_profile *profile, const struct gator_profile *base,
			   enum gator_grouping grouping, bool by_total, size_t limit);

enum gator_focus {
	GATOR_FOCUS_CALLERS,
	GATOR_FOCUS_CALLEES,
	GATOR_FOCUS_LINES,
	GATOR_FOCUSES,
};

/* Returns a flag for each function that @name means, for g_free(); or NULL, having said so. */
bool *gator_functions_choose(const struct gator_profile *profile, const char *name);
void gator_section_focus(const struct gator_profile *profile, enum gator_focus focus,
			 const char *name, const bool *chosen, size_t limit);
void gator_section_rest(size_t count, size_t limit, const char *option);

/* off_cpu.c */
void gator_section_off_cpu(const struct gator_view *view, size_t limit);

/* annotations.c. Unless @asked, it prints nothing for a capture that has none. */
void gator_section_annotations(const struct gator_view *view, size_t limit, bool asked);

/* cut.c. It prints nothing if hardly any stack is cut. */
void gator_section_cut(const struct gator_profile *profile, size_t limit);

/* missing.c. Unless @asked, it is brief, and prints nothing when all files were found. */
void gator_section_missing(const struct gator_profile *profile, size_t limit, bool asked);

#endif

/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Figures derived from two counters, such as instructions per cycle. */
#ifndef GATOR_HOST_REPORT_RATES_H
#define GATOR_HOST_REPORT_RATES_H

#include "host/report/text.h"

struct gator_ratio {
	char title[64];	   /* for a column: "IPC" */
	const char *means; /* "instructions per cycle" */
	size_t above;	   /* these two are indexes in the labels */
	size_t below;
	double factor; /* 100 for a percentage */
};

/* Returns each struct gator_ratio whose inputs are among the labels. */
GArray *gator_ratios_find(const char *const *labels, size_t count);
/* "-" where the divisor is zero. */
struct gator_figure gator_ratio_text(const struct gator_ratio *ratio, double above, double below);

#endif

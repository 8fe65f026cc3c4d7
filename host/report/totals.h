/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Counters over a part of a capture, with those of one label taken together. */
#ifndef GATOR_HOST_REPORT_TOTALS_H
#define GATOR_HOST_REPORT_TOTALS_H

#include "host/model/select.h"

struct gator_total {
	const struct gator_metric *metric; /* the first with the label */
	bool estimated;
	int64_t sum; /* of amounts, unscaled */
	/* Of levels and states, scaled. The mean is over time, and over CPUs. */
	double mean;
	double lowest;
	double highest;
	double span; /* the time for which the level was known, on all CPUs together */
};

/*
 * Returns a struct gator_total for each label that has values, but for the accounting counters.
 * With a filter of threads, only the counters that were read at switches can be told, and are
 * there.
 */
GArray *gator_totals_find(const struct gator_model *model, const struct gator_filter *filter);
/* The scaled sum, or the mean. */
double gator_total_value(const struct gator_total *total);

/* Prints the section, with derived figures. @base may be NULL, or totals to compare with. */
void gator_totals_print(const GArray *totals, int64_t duration, const GArray *base);

#endif

// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "host/report/rates.h"

#include <stdio.h>

#define CYCLES "cycles"
#define INSTRUCTIONS "instructions"
#define REFILL "_REFILL"

/* Each counter takes the first of its rows whose divisor exists. */
static const struct {
	const char *above;
	const char *below;
	const char *title;
	const char *means;
	double factor;
} known[] = {
	{ INSTRUCTIONS, CYCLES, "IPC", "instructions per cycle", 1 },
	{ INSTRUCTIONS " (stand-in)", CYCLES, "IPC (stand-in)", "instructions per cycle", 1 },
	{ "BR_MIS_PRED_RETIRED", "BR_RETIRED", "branch miss", "of branches", 100 },
	{ "BR_MIS_PRED", "BR_PRED", "branch miss", "of predicted branches", 100 },
	{ "BR_MIS_PRED", "BR_RETIRED", "branch miss", "of branches", 100 },
	{ "BR_MIS_PRED", "PC_WRITE_RETIRED", "branch miss", "of branches", 100 },
	{ "BR_MIS_PRED", INSTRUCTIONS, "branch MPKI", "misses per 1,000 instructions", 1000 },
	{ "CACHE_MISSES", "CACHE_REFERENCES", "cache miss", "of accesses", 100 },
	{ "CACHE_MISSES", INSTRUCTIONS, "cache MPKI", "misses per 1,000 instructions", 1000 },
	{ "LL_CACHE_MISS", "LL_CACHE", "LL_CACHE miss", "of accesses", 100 },
	{ "LL_CACHE_MISS_RD", "LL_CACHE_RD", "LL_CACHE_RD miss", "of accesses", 100 },
	{ "STALL_FRONTEND", CYCLES, "front-end stall", "of cycles", 100 },
	{ "STALL_BACKEND", CYCLES, "back-end stall", "of cycles", 100 },
};

static bool find_label(const char *const *labels, size_t count, const char *label, size_t *index)
{
	for (*index = 0; *index < count; ++*index)
		if (!strcmp(labels[*index], label))
			return true;
	return false;
}

/* The refills of a cache or a TLB are named after its accesses: L1D_CACHE_REFILL, L1D_CACHE. */
static bool miss_rate(const char *const *labels, size_t count, struct gator_ratio *ratio)
{
	g_autoptr(GString) accesses = g_string_new(labels[ratio->above]);
	bool counted;

	if (!g_string_replace(accesses, REFILL, "", 1))
		return false;
	counted = find_label(labels, count, accesses->str, &ratio->below);
	snprintf(ratio->title, sizeof(ratio->title), "%.40s %s", accesses->str,
		 counted ? "miss" : "MPKI");
	ratio->means = counted ? "of accesses" : "misses per 1,000 instructions";
	ratio->factor = counted ? 100 : 1000;
	return counted || find_label(labels, count, INSTRUCTIONS, &ratio->below);
}

static bool derive(const char *const *labels, size_t count, struct gator_ratio *ratio)
{
	for (size_t i = 0; i < G_N_ELEMENTS(known); i++) {
		if (strcmp(known[i].above, labels[ratio->above]) ||
		    !find_label(labels, count, known[i].below, &ratio->below))
			continue;
		g_strlcpy(ratio->title, known[i].title, sizeof(ratio->title));
		ratio->means = known[i].means;
		ratio->factor = known[i].factor;
		return true;
	}
	return miss_rate(labels, count, ratio);
}

GArray *gator_ratios_find(const char *const *labels, size_t count)
{
	GArray *ratios = g_array_new(FALSE, FALSE, sizeof(struct gator_ratio));

	for (size_t i = 0; i < count; i++) {
		struct gator_ratio ratio = { .above = i };

		if (derive(labels, count, &ratio))
			g_array_append_val(ratios, ratio);
	}
	return ratios;
}

struct gator_figure gator_ratio_text(const struct gator_ratio *ratio, double above, double below)
{
	struct gator_figure figure = { "-" };

	if (ratio->factor == 100)
		return gator_percent(above, below);
	if (below)
		snprintf(figure.text, sizeof(figure.text), "%.2f", ratio->factor * above / below);
	return figure;
}

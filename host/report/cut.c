// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The share of stacks that are cut, by the file in which they end. */
#include <inttypes.h>

#include "host/report/sections.h"
#include "host/report/text.h"
#include "protocol/frame.h"

#define NOTABLE_SHARE 0.001

struct ending {
	const struct gator_library *library;
	int64_t weight;
};

static int heaviest_first(const void *a, const void *b)
{
	return GATOR_COMPARE(((const struct ending *)b)->weight,
			     ((const struct ending *)a)->weight);
}

/* Adds each cut stack to the entry of @endings for its outermost library. Returns their sum. */
static int64_t add_up(const struct gator_profile *profile, GArray *endings)
{
	const GArray *calls = gator_symbols_calls(profile->view->symbols);
	g_autofree const struct gator_library **outermost =
		g_new0(const struct gator_library *, calls->len);
	int64_t sum = 0;

	for (uint32_t i = 1; i < MIN(calls->len, profile->calls->len); i++) {
		const struct gator_call *call = &g_array_index(calls, struct gator_call, i);
		const struct gator_call *caller =
			&g_array_index(calls, struct gator_call, call->caller);
		struct ending *ending;

		outermost[i] = outermost[call->caller];
		if (call->caller && !caller->caller &&
		    g_str_equal(caller->function->name, GATOR_CUT_NAME))
			outermost[i] = call->function->library;
		if (!outermost[i])
			continue;
		ending = &g_array_index(endings, struct ending, outermost[i]->index);
		ending->library = outermost[i];
		ending->weight += gator_profile_tally(profile, i)[profile->weight];
		sum += gator_profile_tally(profile, i)[profile->weight];
	}
	return sum;
}

static void explain(const struct gator_model *model)
{
	const char *method = g_hash_table_lookup(model->attributes, GATOR_ATTRIBUTE_UNWIND);
	const struct gator_metric *lost = gator_model_named(model, GATOR_LOST_STACKS);
	int64_t count = lost ? gator_metric_total(lost, -1) : 0;
	const char *opening = count ? "For any others, that" : "That";

	if (count)
		gator_say("  For %" PRId64 " samples, gatord fell too far behind to keep a copy of "
			  "the stack. Record as root, or at a lower rate.",
			  count);
	if (g_strcmp0(method, GATOR_UNWIND_NAME_TABLES))
		gator_say("  %s code has no frame pointers, or the stack is too deep. Record with "
			  "--unwind tables.",
			  opening);
	else
		gator_say("  %s code has no unwind tables, or the stack is too deep. Record with "
			  "its debug files in --sysroot.",
			  opening);
}

void gator_section_cut(const struct gator_profile *profile, size_t limit)
{
	g_autoptr(GArray) endings = g_array_new(FALSE, TRUE, sizeof(struct ending));
	int64_t sum;

	g_array_set_size(endings, gator_symbols_libraries(profile->view->symbols)->len);
	sum = add_up(profile, endings);
	if (!sum || (double)sum < NOTABLE_SHARE * (double)profile->whole)
		return;
	gator_heading("Cut stacks: %s of samples lack their outer callers, and lie under %s",
		      gator_percent((double)sum, (double)profile->whole).text, GATOR_CUT_NAME);
	g_array_sort(endings, heaviest_first);
	for (size_t i = 0; i < MIN(endings->len, limit); i++) {
		const struct ending *ending = &g_array_index(endings, struct ending, i);

		if (ending->weight)
			gator_say(
				"  %6s  end in %s%s",
				gator_percent((double)ending->weight, (double)profile->whole).text,
				ending->library->path,
				ending->library->missing &&
						ending->library->kind == GATOR_IMAGE_FILE ?
					", which was not found" :
					"");
	}
	explain(profile->view->model);
}

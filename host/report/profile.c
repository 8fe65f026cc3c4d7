// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "host/report/profile.h"

#include <math.h>

#include "host/cli.h"

/* With fewer samples, their number says little about the rate. */
#define RATE_SAMPLES_MIN 100

static void use_sample(void *context, const struct gator_hit *hit)
{
	struct gator_usage *usage = context;

	++*(hit->thread->tid ? &usage->samples : &usage->idle_samples);
}

static void use_run(void *context, const struct gator_run *run)
{
	struct gator_usage *usage = context;

	gator_accumulate(run->gap	  ? &usage->gaps :
			 run->thread->tid ? &usage->busy :
					    &usage->idle,
			 run->end - run->start);
}

void gator_usage_find(const struct gator_model *model, const struct gator_filter *filter,
		      struct gator_usage *usage)
{
	*usage = (struct gator_usage){ 0 };
	gator_each_sample(model, filter, NULL, use_sample, usage);
	gator_each_run(model, filter, NULL, use_run, usage);
}

double gator_usage_rate(const struct gator_model *model, const struct gator_usage *usage)
{
	if (model->trigger_key || model->kernel_excluded || usage->busy <= 0 ||
	    usage->samples < RATE_SAMPLES_MIN)
		return 0;
	return usage->samples * 1e9 / usage->busy;
}

int gator_weight_find(const struct gator_columns *columns, const char *label,
		      struct gator_error *error)
{
	g_autoptr(GString) known = g_string_new("samples");
	int column;

	if (!label || !g_ascii_strcasecmp(label, "samples"))
		return 0;
	column = gator_columns_index(columns, label);
	if (column >= 0)
		return 1 + column;
	for (size_t i = 0; i < columns->count; i++)
		g_string_append_printf(known, ", %s", columns->first[i]->label);
	return gator_fail(
		error, -ENOENT,
		"'%s' is not a counter that was read at each sample; this capture has: %s", label,
		known->str);
}

void gator_profile_add(int64_t *tally, const struct gator_profile *profile,
		       const struct gator_hit *hit)
{
	tally[0]++;
	for (size_t i = 0; i < profile->columns.count; i++)
		gator_accumulate(&tally[1 + i], hit->amounts[i]);
}

int64_t gator_profile_weight(const struct gator_profile *profile, const struct gator_hit *hit)
{
	return profile->weight ? hit->amounts[profile->weight - 1] : 1;
}

int64_t *gator_profile_tally(const struct gator_profile *profile, uint32_t call)
{
	return (int64_t *)profile->calls->data + (size_t)call * (1 + profile->columns.count);
}

static void tally_sample(void *context, const struct gator_hit *hit)
{
	struct gator_profile *profile = context;
	uint32_t call;

	use_sample(&profile->usage, hit);
	if (!hit->thread->tid)
		return;
	call = gator_symbols_call(profile->view->symbols, hit->stack);
	if (call >= profile->calls->len)
		g_array_set_size(profile->calls, call + 1);
	gator_profile_add(gator_profile_tally(profile, call), profile, hit);
	gator_accumulate(&profile->whole, gator_profile_weight(profile, hit));
}

/* Periods that the timer is known to have missed are not the kernel's, so they are taken off. */
static int64_t count_unsampled(const struct gator_profile *profile)
{
	const struct gator_model *model = profile->view->model;
	double kept = gator_model_samples(model);
	double missed = gator_model_account(model, GATOR_KEY_MISSED, -1);
	double sampled = profile->usage.samples * (kept ? 1 + missed / kept : 0);

	if (!model->kernel_excluded || model->trigger_key || profile->weight)
		return 0;
	return llround(CLAMP(profile->usage.busy * model->rate / 1e9 - sampled, 0, 1e18));
}

int gator_profile_init(struct gator_profile *profile, const struct gator_view *view,
		       const char *weight)
{
	struct gator_error error;
	int place;

	*profile = (struct gator_profile){ .view = view };
	gator_columns_find(view->model, &profile->columns);
	place = gator_weight_find(&profile->columns, weight, &error);
	if (place < 0)
		return gator_failure("%s: %s", view->path, error.text);
	profile->weight = place;
	profile->calls = g_array_new(FALSE, TRUE, (1 + profile->columns.count) * sizeof(int64_t));
	gator_each_sample(view->model, &view->filter, &profile->columns, tally_sample, profile);
	gator_each_run(view->model, &view->filter, NULL, use_run, &profile->usage);
	profile->unsampled = count_unsampled(profile);
	profile->whole += profile->unsampled;
	return GATOR_EXIT_DONE;
}

void gator_profile_clear(struct gator_profile *profile)
{
	g_clear_pointer(&profile->calls, g_array_unref);
}

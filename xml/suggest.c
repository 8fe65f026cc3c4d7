// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "xml/suggest.h"

#include <ctype.h>
#include <stdio.h>
#include <sys/param.h>

#include "xml/pmu.h"

/* What a name that merely contains the typed text counts as. */
#define PARTIAL_DISTANCE 3

static int fold(char character)
{
	return character == '-' ? '_' : tolower((unsigned char)character);
}

/* Levenshtein's, by one row of its table. */
static unsigned int distance_between(const char *typed, const char *name)
{
	unsigned int row[GATOR_NAME_SIZE];
	size_t length = strlen(typed);

	for (size_t i = 0; i <= length; i++)
		row[i] = i;
	for (; *name; name++) {
		unsigned int diagonal = row[0]++;

		for (size_t i = 1; i <= length; i++) {
			unsigned int changed = diagonal + (fold(typed[i - 1]) != fold(*name));
			unsigned int skipped = MIN(row[i], row[i - 1]) + 1;

			diagonal = row[i];
			row[i] = MIN(changed, skipped);
		}
	}
	return row[length];
}

void gator_suggestions_consider(void *suggestions, const char *name)
{
	struct gator_suggestions *best = suggestions;
	unsigned int distance = distance_between(best->typed, name);
	size_t length = strlen(best->typed);
	size_t place = best->count;

	if (distance > PARTIAL_DISTANCE && length > 2 && strcasestr(name, best->typed))
		distance = PARTIAL_DISTANCE;
	else if (distance > length / 3 + 1)
		return;
	for (size_t i = 0; i < best->count; i++)
		if (gator_same_name(best->names[i], name))
			return;
	if (best->count < GATOR_SUGGESTIONS)
		best->count++;
	for (; place && best->distances[place - 1] > distance; place--) {
		if (place < GATOR_SUGGESTIONS) {
			best->names[place] = best->names[place - 1];
			best->distances[place] = best->distances[place - 1];
		}
	}
	if (place < GATOR_SUGGESTIONS) {
		best->names[place] = name;
		best->distances[place] = distance;
	}
}

int gator_suggestions_fail(const struct gator_suggestions *suggestions, struct gator_error *error)
{
	gator_fail(error, -EINVAL, "unknown counter '%s'", suggestions->typed);
	for (size_t i = 0; i < suggestions->count; i++)
		gator_fail(error, -EINVAL, "%s%s%s", error->text, i ? " or " : "; did you mean ",
			   suggestions->names[i]);
	return gator_fail(error, -EINVAL, "%s%s `gator list` shows what this target has",
			  error->text, suggestions->count ? "?" : ";");
}

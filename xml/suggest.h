/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The nearest names to one that was mistyped. */
#ifndef GATOR_XML_SUGGEST_H
#define GATOR_XML_SUGGEST_H

#include "xml/counters.h"

#define GATOR_SUGGESTIONS 3

/* Set @typed, shorter than GATOR_NAME_SIZE, and zero the rest. */
struct gator_suggestions {
	const char *typed;
	size_t count;
	const char *names[GATOR_SUGGESTIONS];
	unsigned int distances[GATOR_SUGGESTIONS];
};

/* Weighs a @name that outlives the struct gator_suggestions. Of equals, the earlier is kept. */
void gator_suggestions_consider(void *suggestions, const char *name);

/* Sets the message for an unknown counter, and returns -EINVAL. */
int gator_suggestions_fail(const struct gator_suggestions *suggestions, struct gator_error *error);

#endif

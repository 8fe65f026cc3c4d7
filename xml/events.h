/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Descriptions of counters: entries of an events document, and those that sources add. */
#ifndef GATOR_XML_EVENTS_H
#define GATOR_XML_EVENTS_H

#include "protocol/buffer.h"
#include "protocol/error.h"

enum gator_class {
	GATOR_CLASS_DELTA,
	GATOR_CLASS_INCIDENT,
	GATOR_CLASS_ABSOLUTE,
	GATOR_CLASS_ACTIVITY,
};

/* By enum gator_class, then NULL. */
extern const char *const gator_class_names[];

#define GATOR_NO_EVENT (-1)

/* In a catalogue no string is NULL: one that is not given is empty. */
struct gator_event {
	const char *category;
	const char *counter;	 /* a fixed counter's name; empty for an event of a slot */
	const char *counter_set; /* "ARMv8_Cortex_A53_cnt", for an event of a slot */
	int64_t event;		 /* or GATOR_NO_EVENT */
	const char *title;	 /* the chart: "Memory" */
	const char *name;	 /* the series: "Free" */
	const char *mnemonic;	 /* "L1D_CACHE_REFILL" */
	const char *description;
	const char *units;
	const char *display; /* "accumulate", "hertz", "maximum", "minimum" or "average" */
	const char *path;    /* a file that gatord polls */
	const char *regex;   /* what to take from it */
	double multiplier;   /* applied to each value; 0 is stored as 1 */
	enum gator_class class;
	bool per_cpu;
	bool proc;    /* values also come for each process */
	bool derived; /* the host computes it; no values are sent */
	bool parsed;  /* it came from a document */
};

/* A zeroed one is empty. It owns its strings. */
struct gator_catalogue {
	struct gator_event *events;
	size_t count;
	bool replaces; /* gatord -e: set it to leave the built-in entries out of events XML */
	struct _xmlNode *kept; /* private: the parsed documents' elements, to be passed on */
};

/* Copies @event, whose strings may be NULL. Returns 0 or -ENOMEM. */
int gator_catalogue_add(struct gator_catalogue *catalogue, const struct gator_event *event);

/*
 * Adds the entries of an events document, with option sets expanded. With @keep, the document's
 * elements are also kept for gator_events_build(), as gatord needs for -e and -E.
 */
int gator_catalogue_parse(struct gator_catalogue *catalogue, const void *text, size_t size,
			  bool keep, struct gator_error *error);

/*
 * The entry for a fixed counter, or for @event in a slot such as "ARMv8_Cortex_A53_cnt2"; NULL if
 * there is none. Letter case is ignored, and later entries win. Valid until the next addition.
 */
const struct gator_event *gator_catalogue_find(const struct gator_catalogue *catalogue,
					       const char *counter, int64_t event);

void gator_catalogue_clear(struct gator_catalogue *catalogue);

#endif

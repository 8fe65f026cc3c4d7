/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The checks that a -C list and a configuration share. */
#ifndef GATOR_XML_BIND_H
#define GATOR_XML_BIND_H

#include "xml/counters.h"

/* Whether @name takes an event number: it looks like a slot, and no file makes it a fixed counter.
 */
bool gator_is_slot(const struct gator_inventory *inventory, const char *name);

/* Refuses an event that the core of slot @name lacks, unless an events file has added it. */
int gator_check_event(const struct gator_inventory *inventory, const char *name, int64_t event,
		      struct gator_error *error);

/* Refuses a period on a counter that cannot interrupt, and periods on two different events. */
int gator_check_periods(const struct gator_selection *selection,
			const struct gator_inventory *inventory, struct gator_error *error);

/* Whether @text has the form "system:event". Such a name cannot lead out of tracefs. */
bool gator_is_tracepoint_name(const char *text);

#endif

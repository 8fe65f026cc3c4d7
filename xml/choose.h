/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* From what users type to a selection, and from a captured counter back to a short label. */
#ifndef GATOR_XML_CHOOSE_H
#define GATOR_XML_CHOOSE_H

#include "xml/counters.h"

/*
 * Adds the counters of a -C list to @selection; call it once for each -C. Items are separated by
 * commas: a counter's name, SLOT:EVENT, a short name (cycles, instructions, page-faults), a
 * mnemonic (L1D_CACHE_REFILL), an event number, or a tracepoint (sched:sched_wakeup), each with an
 * optional "/period=N". An event takes a slot on every cluster.
 *
 * Returns -EINVAL for a list that is wrong on any target (an unknown name too), and -ENODEV or
 * -ENOSPC for one that this target cannot count.
 */
int gator_choose(struct gator_selection *selection, const struct gator_inventory *inventory,
		 const char *list, struct gator_error *error);

/*
 * Adds, as optional counters, what is recorded when nothing is asked for: cycles and instructions
 * where the target has them, and the CPU activity charts, which cost nothing as they are derived.
 * Returns 0 or -ENOMEM.
 */
int gator_choose_defaults(struct gator_selection *selection,
			  const struct gator_inventory *inventory);

/*
 * Readies a selection for the sources' prepare(); gatord does this for every capture, on a copy if
 * the original is to be kept. It spells names as the target does, drops counters that the target
 * lacks (as the protocol asks), zeroes keys, gives fixed counters their event numbers, looks up the
 * ids of tracepoints in tracefs, and refuses an event that a core lacks.
 */
int gator_selection_bind(struct gator_selection *selection, const struct gator_inventory *inventory,
			 struct gator_error *error);

/*
 * Writes the short label of @counter, the same on every cluster and accepted by -C: "cycles",
 * "instructions", "L1D_CACHE_REFILL", "page-faults", "sched:sched_wakeup", "0x1f3", or else the
 * counter's name. A stand-in is labelled as one: "instructions (stand-in)". @inventory may be
 * NULL. Returns @label.
 */
const char *gator_counter_label(const struct gator_counter *counter,
				const struct gator_inventory *inventory,
				char label[GATOR_NAME_SIZE]);

/*
 * Fills @event with the description of @counter: from the inventory's catalogue, or else the
 * built-in one, or else as a plain delta. Its strings last as long as @inventory (which may be
 * NULL) and @counter.
 */
void gator_counter_describe(const struct gator_counter *counter,
			    const struct gator_inventory *inventory, struct gator_event *event);

/* Appends the text of `gator list` and `gatord -R counters`. Returns 0 or -ENOMEM. */
int gator_inventory_list(const struct gator_inventory *inventory, struct gator_buffer *out);

#endif

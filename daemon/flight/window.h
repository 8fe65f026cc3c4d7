/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A sink that cuts off the start of a capture. Of the records before the cut it keeps what later
 * ones depend on, and hands on a capture that begins at the cut: its clock base, names, mappings,
 * totals and levels are those of that time. It wants all streams in time order.
 */
#ifndef GATOR_DAEMON_FLIGHT_WINDOW_H
#define GATOR_DAEMON_FLIGHT_WINDOW_H

#include "xml/counters.h"

struct gator_window;

/* The arguments outlive it, and @inventory may be NULL. Returns NULL when out of memory. */
struct gator_window *gator_window_new(const struct gator_selection *selection,
				      const struct gator_inventory *inventory,
				      struct gator_sink *next);
/* Takes NULL. */
void gator_window_free(struct gator_window *window);
struct gator_sink *gator_window_sink(struct gator_window *window);

/* Until this call, every record lies before the cut. */
void gator_window_start_at(struct gator_window *window, uint64_t time);

#endif

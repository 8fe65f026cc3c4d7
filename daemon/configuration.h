/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The choice of counters that plain hosts hand over, and that local captures read. */
#ifndef GATOR_DAEMON_CONFIGURATION_H
#define GATOR_DAEMON_CONFIGURATION_H

#include "daemon/options.h"
#include "xml/counters.h"

/* A zeroed one stands for the defaults. */
struct gator_configuration {
	bool given;
	struct gator_selection selection;
};

/* Reads the -c file, or else a configuration.xml beside gatord that can be trusted. */
int gator_configuration_load(struct gator_configuration *configuration,
			     const struct gator_options *options, struct gator_error *error);
/* Replaces that file. */
int gator_configuration_store(const struct gator_configuration *configuration,
			      const struct gator_options *options, struct gator_error *error);

#endif

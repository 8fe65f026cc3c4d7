/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Our settings in the terms of protocol 680, which are all that Arm's gatord knows. */
#ifndef GATOR_HOST_CLIENT_PLAIN_H
#define GATOR_HOST_CLIENT_PLAIN_H

#include "protocol/settings.h"
#include "xml/counters.h"

/* Refuses, by name, a setting that a gatord of protocol @version has no way to take. */
int gator_plain_check(const struct gator_settings *settings, uint32_t version,
		      struct gator_error *error);

/* These append a document. The second fails with -EINVAL for a list that is wrong anywhere. */
int gator_plain_session(const struct gator_settings *settings, struct gator_buffer *out,
			struct gator_error *error);
int gator_plain_configuration(const struct gator_settings *settings,
			      const struct gator_inventory *inventory, struct gator_buffer *out,
			      struct gator_error *error);

#endif

/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The target's side of `gator doctor`: tries each ability, and names causes and remedies. */
#ifndef GATOR_DAEMON_DOCTOR_DOCTOR_H
#define GATOR_DAEMON_DOCTOR_DOCTOR_H

#include "protocol/buffer.h"
#include "protocol/error.h"

struct gator_doctor_options {
	/* The module file that gatord would load, or NULL. It is read, never loaded. */
	const char *module_path;
	/* Why gatord could not use the module, or NULL. */
	const char *module_error;
};

/*
 * Runs every probe, which takes some tenths of a second, and appends one line for each finding:
 *
 *	ABILITY <tab> VERDICT <tab> CAUSE <tab> REMEDY <newline>
 *
 * ABILITY is a fixed word such as `pmu` or `locked-memory`, and may repeat. VERDICT is `ok`,
 * `limited` or `missing`. CAUSE says what was seen, also when all is well. REMEDY is empty when
 * there is nothing to mend. No field holds a control character. Call it between captures.
 * Fails only for want of memory.
 */
int gator_doctor_run(const struct gator_doctor_options *options, struct gator_buffer *text,
		     struct gator_error *error);

struct gator_inventory;

/*
 * Adds each finding that is not ok as a setup warning. It takes as long as gator_doctor_run(), so
 * it is for a counters document; a source's describe() adds the quick ones by itself.
 */
int gator_doctor_warn(const struct gator_doctor_options *options,
		      struct gator_inventory *inventory);

#endif

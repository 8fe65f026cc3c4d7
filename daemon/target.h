/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* This machine as gatord offers it: the sources, and the counters that they have. */
#ifndef GATOR_DAEMON_TARGET_H
#define GATOR_DAEMON_TARGET_H

#include <limits.h>

#include "daemon/doctor/doctor.h"
#include "daemon/launch.h"
#include "daemon/options.h"
#include "daemon/source.h"
#include "xml/documents.h"

/* In the order in which they describe, prepare and start. */
enum gator_source_slot {
	GATOR_SLOT_SAMPLER, /* the module or perf */
	GATOR_SLOT_SYSTEM,
	GATOR_SLOT_ANNOTATE,
	GATOR_SLOT_TRACE,
	GATOR_SOURCE_SLOTS,
};

struct gator_target {
	const struct gator_options *options;
	struct gator_origin origin;
	struct gator_source *sources[GATOR_SOURCE_SLOTS];
	struct gator_inventory inventory; /* after gator_target_describe() */
	struct gator_doctor_options doctor;
	bool capturing;

	struct gator_source *module;
	struct gator_source *perf;
	struct gator_pmus pmus;
	bool described;
	bool inventory_used;
	char module_path[PATH_MAX];
	struct gator_error module_error;
};

/* Reads the files that @options name. Call gator_target_uninit() whatever the result. */
int gator_target_init(struct gator_target *target, const struct gator_options *options,
		      struct gator_error *error);
void gator_target_uninit(struct gator_target *target);

/* Settles the sampling source, and loads the module if that is it. */
int gator_target_choose(struct gator_target *target, enum gator_source_choice choice,
			struct gator_error *error);
/* The same, and fills the inventory, which holds until the source changes or it is forgotten. */
int gator_target_describe(struct gator_target *target, enum gator_source_choice choice,
			  struct gator_error *error);
void gator_target_forget(struct gator_target *target);

/* Appends the EVENTS, COUNTERS or DEFAULTS document of a target that has been described. */
int gator_target_document(struct gator_target *target, enum gator_document subject,
			  struct gator_buffer *out, struct gator_error *error);

/* Adds the doctor's findings to the inventory as setup warnings. It takes tenths of a second. */
int gator_target_diagnose(struct gator_target *target, struct gator_error *error);

#endif

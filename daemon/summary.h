/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What a capture says about itself: the captured document, and its first records. */
#ifndef GATOR_DAEMON_SUMMARY_H
#define GATOR_DAEMON_SUMMARY_H

#include "daemon/job.h"

int gator_summary_document(const struct gator_job *job, const struct gator_target *target,
			   struct gator_buffer *out, struct gator_error *error);

/* Pushes BEGIN and the CORE records for a capture whose clock base, @base, lies in the past. */
int gator_summary_push(const struct gator_job *job, const struct gator_target *target,
		       uint64_t base, struct gator_sink *sink);

#endif

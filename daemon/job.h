/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What a capture is to collect: settings from all sides resolved, and counters with their keys. */
#ifndef GATOR_DAEMON_JOB_H
#define GATOR_DAEMON_JOB_H

#include "daemon/configuration.h"
#include "daemon/target.h"
#include "daemon/unwind/choice.h"

/* What a host, or the files of a local capture, ask for. gatord's flags come before all of it. */
struct gator_wishes {
	const struct gator_settings *settings; /* of an extended host, or NULL */
	const struct gator_session *session;   /* or NULL */
	const struct gator_configuration *configuration;
	enum gator_audience audience;
};

/* A zeroed one is empty. It must not move once prepared. */
struct gator_job {
	bool prepared;
	struct gator_settings settings;
	struct gator_selection selection;
	struct gator_plan plan; /* with gatord's own pid standing in until the capture starts */
	pid_t stand_in;
	const char *unwind_notice; /* or NULL */
	bool stop_on_exit;
	size_t one_shot; /* bytes after which the capture ends, or 0 */
};

/* Fills @settings, which start empty. It refuses a host's command without --allow-command. */
int gator_wishes_resolve(const struct gator_wishes *wishes, const struct gator_options *options,
			 struct gator_settings *settings, struct gator_error *error);

/* Clears @job first. -EINVAL says that the wishes are wrong on any target. */
int gator_job_prepare(struct gator_job *job, struct gator_target *target,
		      const struct gator_wishes *wishes, struct gator_error *error);
void gator_job_clear(struct gator_job *job);

#endif

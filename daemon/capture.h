/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* One capture, from waiting for its process to the end of its command, in turns of the loop. */
#ifndef GATOR_DAEMON_CAPTURE_H
#define GATOR_DAEMON_CAPTURE_H

#include "daemon/job.h"
#include "daemon/loop.h"
#include "daemon/processes.h"

enum gator_capture_state {
	GATOR_CAPTURE_WAITING, /* for the process of --wait-process */
	GATOR_CAPTURE_RUNNING,
	GATOR_CAPTURE_ENDING, /* the sources have stopped; the command and the saving may not have
			       */
	GATOR_CAPTURE_DONE,
};

/* Where a capture's results go. It is embedded in the owner's structure. */
struct gator_outlet {
	struct gator_sink *sink;
	/* Optional. The sources run and the command has called exec; no record has been pushed. */
	int (*started)(struct gator_outlet *outlet, struct gator_error *error);
	void (*notice)(struct gator_outlet *outlet, const char *text);
	struct gator_launch_options launch;
	/* While the owner sets this, nothing is pushed, and the sources count what they lose. */
	bool congested;
};

struct gator_capture {
	enum gator_capture_state state;
	int result; /* 0, or the first failure, which @error explains */
	struct gator_error error;
	bool began; /* the outlet has had BEGIN, or will */
	struct gator_launch launch;

	struct gator_target *target;
	struct gator_job *job;
	struct gator_outlet *outlet;
	struct gator_sink *sink;
	struct gator_flight *flight;
	struct gator_packer *packer;
	struct gator_processes processes;
	int sources_started;
	uint64_t interval; /* between drains of all sources */
	uint64_t live;	   /* between horizons */
	uint64_t next_drain;
	uint64_t next_horizon;
	uint64_t horizon;
	uint64_t deadline; /* or 0 */
};

/* The arguments outlive the capture. A failure shows as a state past RUNNING with a result. */
void gator_capture_start(struct gator_capture *capture, struct gator_target *target,
			 struct gator_job *job, struct gator_outlet *outlet);
void gator_capture_watch(const struct gator_capture *capture, struct gator_loop *loop);
void gator_capture_step(struct gator_capture *capture, const struct gator_loop *loop);

/* Ends it with all its data. */
void gator_capture_stop(struct gator_capture *capture);
/* The same, but a flight recording first goes on for its --after time. */
void gator_capture_trigger(struct gator_capture *capture);
/* Ends it without giving the outlet anything more. */
void gator_capture_abandon(struct gator_capture *capture);
/* Abandons it, and waits for its command to be gone. */
void gator_capture_uninit(struct gator_capture *capture);

#endif

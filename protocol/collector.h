/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Fills a capture's side files by asking an agent, which it does not trust (protocol/fetch.h).
 * While sampling it saves only identities; contents follow gator_collector_finish(). It never
 * waits. `gator record` and `gatord -o` share it.
 */
#ifndef GATOR_PROTOCOL_COLLECTOR_H
#define GATOR_PROTOCOL_COLLECTOR_H

#include "protocol/apc.h"
#include "protocol/fetch.h"
#include "protocol/tasks.h"

/* Something that the capture should hold. */
struct gator_wanted {
	enum gator_fetch_object object;
	const char *path; /* what the target calls it; untrusted */
	const char *name; /* its file in the capture, such as "images/ID" */
	struct gator_fetch_identity identity;
};

struct gator_collector_options {
	struct gator_apc *apc;
	bool identities_only; /* gator_collector_finish() fetches nothing */
	bool eager; /* contents are fetched while sampling, for names that are wanted at once */
	bool name_mapped; /* for a recorder, as for its translator */
	bool all_mapped;  /* with that: it collects files that were mapped but not sampled */
	/* Queues a request for the agent. */
	int (*send)(void *context, const struct gator_fetch_request *request);
	/*
	 * The rest are optional. The first two see only what has a build ID. supply() returns 1 if
	 * it has put the file into the capture from some other place, 0 if not, or a negative
	 * errno.
	 */
	int (*supply)(void *context, const struct gator_wanted *wanted, struct gator_error *error);
	void (*fetched)(void *context, const struct gator_wanted *wanted);
	void (*missed)(void *context, const struct gator_wanted *wanted, const char *reason);
	void *context;
};

struct gator_collector;

/* Returns NULL when out of memory. */
struct gator_collector *gator_collector_new(const struct gator_collector_options *options);
/* Drops a file that was under way. Call it before gator_apc_close(). Takes NULL. */
void gator_collector_free(struct gator_collector *collector);

/* For a translator's sampled(). Returns 0 or -ENOMEM. */
int gator_collector_add(struct gator_collector *collector, const struct gator_file *file);

/*
 * For whoever needs an image during the capture, such as an unwinder; @file needs no cookie.
 * Returns 0 once it is in the capture, -EAGAIN until replies have brought it, -ENOENT if it cannot
 * be had, or -ENOMEM. Sets *id, which lasts as long as the collector, as soon as that is known.
 */
int gator_collector_demand(struct gator_collector *collector, const struct gator_file *file,
			   const char **id);

/* Says that sampling is over, so that contents may be fetched. Returns 0 or -ENOMEM. */
int gator_collector_finish(struct gator_collector *collector);

/* Sends the requests that are due. Call it after any of the calls above and below. */
int gator_collector_step(struct gator_collector *collector, struct gator_error *error);

/* Takes a reply. Fails if that is out of place or the capture cannot be written. */
int gator_collector_receive(struct gator_collector *collector, const uint8_t *reply, size_t size,
			    struct gator_error *error);

/* Whether any request is still to be sent or answered. */
bool gator_collector_busy(const struct gator_collector *collector);

#endif

/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The perf frames of Arm's gatord 7 to 9. Their perf records become our records, which pass through
 * the same merge and translator as a live capture, and so reach the model as ordinary frames.
 */
#ifndef GATOR_HOST_MODEL_ARM_H
#define GATOR_HOST_MODEL_ARM_H

#include <linux/perf_event.h>

#include "host/model/store.h"
#include "protocol/merge.h"
#include "protocol/translate.h"

struct gator_arm_event {
	int32_t key;
	struct perf_event_attr attr;
};

/* One of the kernel's events, of which an event has one for each core and thread. */
struct gator_arm_id {
	int32_t key;
	uint64_t total;
};

struct gator_arm_field {
	uint32_t offset;
	uint32_t size;
};

/* The two tracepoints that are more than a count. */
struct gator_arm_formats {
	int64_t switch_id;
	struct gator_arm_field prev_state;
	struct gator_arm_field next_pid;
	int64_t frequency_id;
	struct gator_arm_field frequency;
	struct gator_arm_field frequency_cpu;
};

struct gator_arm {
	struct gator_store *store;
	struct gator_translator *translator;
	struct gator_merge *merge;
	struct gator_table events; /* struct gator_arm_event, by key */
	struct gator_table ids;	   /* struct gator_arm_id */
	struct gator_arm_formats formats;
	bool identified;	   /* records carry PERF_SAMPLE_IDENTIFIER */
	struct gator_metric *lost; /* NULL until records are lost */
	bool synchronised;
	uint64_t perf_base; /* the perf clock at the start */
	/* Each core's records wait here until settling, since the ids that they use may follow. */
	GByteArray *pending[GATOR_CPUS_MAX];
};

/* arm_frames.c */

struct gator_arm *gator_arm_of(struct gator_store *store);
void gator_arm_free(struct gator_arm *arm);
/* Takes one message of an attributes frame, after its code. */
void gator_arm_attribute(struct gator_arm *arm, int64_t code, struct gator_cursor *in);
/* Takes one block of a perf data frame. */
void gator_arm_block(struct gator_arm *arm, struct gator_cursor *in);
void gator_arm_settle(struct gator_arm *arm);

/* These take times since the start. */
void gator_arm_put(struct gator_arm *arm, uint32_t stream, const struct gator_record *record);
void gator_arm_put_thread(struct gator_arm *arm, uint32_t stream, struct gator_thread *thread,
			  uint32_t tid, int64_t time);
/* Completes the header and the kind of @range, and sends it with @path. */
void gator_arm_put_mapping(struct gator_arm *arm, uint32_t stream, int64_t time,
			   const struct gator_mapping *range, const char *path);

/* arm_records.c: both take a run of whole perf records. */

void gator_arm_synchronise(struct gator_arm *arm, const GByteArray *records);
void gator_arm_convert(struct gator_arm *arm, uint32_t cpu, const GByteArray *records);

#endif

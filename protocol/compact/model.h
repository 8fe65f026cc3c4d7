/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * What encoder and decoder both remember. Each gator_X_put() has its gator_X_get() beside it, and
 * the two change the model in the same way. A zeroed model is that of a first block.
 */
#ifndef GATOR_PROTOCOL_COMPACT_MODEL_H
#define GATOR_PROTOCOL_COMPACT_MODEL_H

#include "protocol/compact/predict.h"
#include "protocol/compact/stacks.h"

#define MODEL_THREADS 256
#define MODEL_VALUES 512
#define MODEL_TEXTS 32
#define MODEL_TEXT_WORDS 32

/* How a switch, or OP_THREAD, names the thread. */
enum gator_naming {
	NAMING_IDLE,
	NAMING_SUCCESSOR, /* the one that followed the last busy thread before */
	NAMING_RECENT,	  /* by its place in gator_model.threads */
	NAMING_NEW,
	NAMINGS,
};

/* The bits that OP_SAMPLE carries above the stack's form. */
#define SAMPLE_CUT STACK_FORMS
#define SAMPLE_USER_STATE (2 * STACK_FORMS)
#define SAMPLE_FORMS (4 * STACK_FORMS)

/* The symbols of COLUMN_OP. */
enum gator_op {
	OP_SAMPLE,			      /* plus its form */
	OP_SWITCH = OP_SAMPLE + SAMPLE_FORMS, /* plus NAMINGS times the reason, plus the naming */
	OP_THREAD = OP_SWITCH + NAMINGS * (GATOR_SWITCH_IO + 1), /* plus the naming */
	OP_TRAITS = OP_THREAD + NAMINGS,
	OP_CARRIED,
	OP_PLAIN,
	OP_STREAM,
	OP_PERIOD,
	OP_HORIZON,
};

/* The fields of a sample that seldom change within a thread. They lie as in the sample. */
struct gator_traits {
	uint32_t pid;
	uint8_t counters;
	uint8_t zero[2];
	uint8_t abi;
	uint32_t weight;
	uint16_t trigger;
	uint16_t flags; /* without GATOR_SAMPLE_CUT */
};

struct gator_thread_model {
	struct gator_traits traits;
	uint32_t tid;
	uint32_t successor;
	uint16_t paths[PARTS];
} __attribute__((aligned(32)));

struct gator_stream_model {
	uint64_t time; /* of the last record */
	uint64_t switch_time;
	struct gator_phase phase;
	uint64_t overflow_time; /* of the last sample that no timer took */
	uint64_t overflow_interval;
	uint32_t tid;	  /* running */
	uint32_t busy;	  /* the last tid other than 0 */
	uint32_t carried; /* totals in a switch */
	struct gator_meter meter;
};

struct gator_model {
	struct gator_columns columns;
	struct gator_stacks stacks;
	/* A first block zeroes everything from here on. */
	uint32_t streams_used;
	uint32_t stream_number;
	uint32_t period;
	uint32_t plain_tid;
	uint64_t horizon;
	uint64_t mapping_page;
	uint32_t texts_added;
	uint64_t texts[MODEL_TEXTS][MODEL_TEXT_WORDS]; /* of recent short records, filled in turn */
	uint64_t values[MODEL_VALUES];		       /* the last, by a hash of the key */
	struct gator_thread_model threads[MODEL_THREADS]; /* by the low bits of the tid */
	struct gator_stream_model streams[GATOR_STREAMS_MAX];
};

static inline struct gator_stream_model *gator_model_stream(struct gator_model *model)
{
	return &model->streams[model->stream_number];
}

static inline void gator_model_select(struct gator_model *model, uint32_t stream)
{
	model->stream_number = stream;
	if (model->streams_used < stream)
		model->streams_used = stream;
}

/* Touches no more memory than was in use. */
static inline void gator_model_clear(struct gator_model *model, bool encoding)
{
	char *start = (char *)&model->streams_used;

	gator_stacks_clear(&model->stacks, encoding);
	memset(start, 0, (char *)&model->streams[model->streams_used + 1] - start);
}

/* These write the record's operations, and take any valid record of their type. */
void gator_sample_put(struct gator_model *model, struct gator_stream_model *stream,
		      const struct gator_sample *sample);
void gator_switch_put(struct gator_model *model, struct gator_stream_model *stream,
		      const struct gator_switch *change);
void gator_plain_put(struct gator_model *model, const struct gator_record *record);

/*
 * These follow an operation, and take what it has added to its OP_ constant. A record has room
 * for GATOR_RECORD_MAX bytes, and is still to be validated.
 */
void gator_sample_get(struct gator_model *model, unsigned int form, struct gator_sample *sample);
void gator_switch_get(struct gator_model *model, unsigned int form, struct gator_switch *change);
void gator_plain_get(struct gator_model *model, struct gator_record *record);
void gator_thread_get(struct gator_model *model, enum gator_naming naming);
void gator_traits_get(struct gator_model *model);

#endif

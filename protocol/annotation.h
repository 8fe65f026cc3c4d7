/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The incremental decoder of annotations, from the sockets and from gatorfs `annotate`. */
#ifndef GATOR_PROTOCOL_ANNOTATION_H
#define GATOR_PROTOCOL_ANNOTATION_H

#include "protocol/buffer.h"
#include "protocol/frame_reader.h"

/* A connection opens with "ANNOTATE 5\n", a tid, a pid and a flag. */
#define GATOR_ANNOTATION_OPENING 20
/* A message starts with its code and the length of its body. */
#define GATOR_ANNOTATION_HEADER 5
/* Longer messages, which only pictures can be, are skipped and counted as damaged. */
#define GATOR_ANNOTATION_MAX (16U << 20)

/* The message codes, with the fields of struct gator_annotation that each one fills. */
enum gator_annotation_kind {
	/* channel, text. It lasts until the next on the thread's channel; empty text just ends it.
	 */
	GATOR_ANNOTATION_TEXT = 1,
	GATOR_ANNOTATION_COLOUR_TEXT,	/* the same, and colour */
	GATOR_ANNOTATION_CHANNEL,	/* channel, group, text */
	GATOR_ANNOTATION_GROUP,		/* group, text */
	GATOR_ANNOTATION_PICTURE,	/* text, image */
	GATOR_ANNOTATION_MARKER,	/* text */
	GATOR_ANNOTATION_COLOUR_MARKER, /* colour, text */
	GATOR_ANNOTATION_COUNTER,	/* id, counter, colour, text (its description); no time */
	GATOR_ANNOTATION_VALUE,		/* core, id, value */
	GATOR_ANNOTATION_ACTIVITY,	/* core, id, value (the activity; 0 is idle), thread */
	GATOR_ANNOTATION_TRACK,		/* view, track, parent, text; no time */
	GATOR_ANNOTATION_JOB,  /* view, job, track, duration, colour, parent, dependencies, text */
	GATOR_ANNOTATION_VIEW, /* view, text; no time */
	GATOR_ANNOTATION_JOB_BEGIN,	   /* view, job, track, colour, text */
	GATOR_ANNOTATION_JOB_DEPENDENCIES, /* view, job, parent, dependencies */
	GATOR_ANNOTATION_JOB_END,	   /* view, job */
};

/* Modes from this one up mean the RGB bytes; lower ones pick a colour of the viewer's theme. */
#define GATOR_COLOUR_RGB 5

struct gator_colour {
	uint8_t red;
	uint8_t green;
	uint8_t blue;
	uint8_t mode;
};

struct gator_annotation_counter {
	bool per_core;
	int32_t class;	 /* 1 delta, 2 absolute, 3 activity, 4 incident */
	int32_t display; /* 1 average, 2 accumulate, 3 hertz, 4 maximum, 5 minimum */
	int32_t scale;	 /* divide each value by it; at least 1 */
	int32_t composition;
	int32_t rendering;
	bool average_selection;
	bool average_cores;
	bool percentage;
	int32_t cores;
	int32_t activity_count;
	struct gator_span activities; /* for each: a NUL-terminated name and four bytes of colour */
	struct gator_span title;
	struct gator_span name;
	struct gator_span units;
};

/* Fields that a kind does not fill are zero. Text is as it was sent, so not always UTF-8. */
struct gator_annotation {
	enum gator_annotation_kind kind;
	/* From a socket: absolute CLOCK_MONOTONIC_RAW. From gatorfs: what the caller passed in. */
	uint64_t time;
	/* As a socket's opening states them. All are zero for gatorfs. */
	uint32_t tid;
	uint32_t pid;
	bool global_ids; /* counter ids are shared by all processes */
	int32_t channel;
	int32_t group;
	int32_t core;
	int32_t id;
	int32_t thread; /* -1 for none */
	int32_t view;
	int32_t track;
	int32_t job;
	int32_t parent; /* the parent track, or a job's main dependency; -1 for none */
	int64_t value;
	uint64_t duration;
	struct gator_colour colour;
	struct gator_span text;
	struct gator_span image;
	int32_t dependency_count;
	struct gator_span dependencies; /* packed job ids, for gator_unpack() */
	struct gator_annotation_counter counter;
};

/* The annotation's spans last for the call only. A non-zero result stops the feed. */
typedef int (*gator_annotation_fn)(void *context, const struct gator_annotation *annotation);

/*
 * One stream: a connection (External frames of one id), or one thread's writes to gatorfs
 * (Annotate frames of one tid). A zeroed one is at the start of either.
 */
struct gator_annotation_stream {
	uint64_t damaged; /* messages skipped as malformed or too long */
	/* Private. */
	struct gator_buffer pending;
	uint64_t skip;
	size_t scanned;
	uint64_t time;
	uint32_t tid;
	uint32_t pid;
	bool global_ids;
	bool opened;
};

/*
 * Decodes a connection's bytes, cut anywhere, opening line included. A source of another kind
 * (ftrace, a GPU) is ignored. Returns 0, -ENOMEM, or what @deliver returned.
 */
int gator_annotation_feed(struct gator_annotation_stream *stream, const void *bytes, size_t size,
			  gator_annotation_fn deliver, void *context);

/*
 * The same for the older format of gatorfs, written at @time. A @size of 0 says that the writer
 * has closed, which delivers a last line that lacks its newline.
 */
int gator_annotation_feed_gatorfs(struct gator_annotation_stream *stream, const void *bytes,
				  size_t size, uint64_t time, gator_annotation_fn deliver,
				  void *context);

/* Whether these first GATOR_ANNOTATION_OPENING bytes of a connection announce annotations. */
bool gator_annotation_is_opening(const void *bytes);

/* Frees the memory and zeroes the stream, ready for another connection. */
void gator_annotation_stream_clear(struct gator_annotation_stream *stream);

#endif

/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Instruction trace, from a capture or from an OpenCSD snapshot folder. All of it is untrusted. */
#ifndef GATOR_HOST_TRACE_TRACE_H
#define GATOR_HOST_TRACE_TRACE_H

#include <glib.h>

#include "protocol/error.h"
#include "protocol/trace.h"

#define GATOR_NO_CPU (-1)
#define GATOR_TRACE_IDS 128

/* Where the data of a buffer does not continue what came before, or where a window ends. */
struct gator_trace_mark {
	size_t offset;
	uint64_t time;	/* since the capture began; 0 in a snapshot */
	uint32_t flags; /* GATOR_TRACE_*; 0 only gives the time of the data that follows */
	uint64_t lost;
	bool barrier; /* the frame at @offset is one */
};

/* What one sink gave or, unless it is in frames, one CPU. */
struct gator_trace_buffer {
	char *name;
	enum gator_trace_format format;
	uint32_t sink;
	int cpu;
	GByteArray *data;
	GArray *marks;	  /* by offset */
	uint64_t unowned; /* bytes in frames that follow no ID */
	uint64_t faults;  /* places where the decoder had to start afresh */
};

struct gator_trace_unit {
	char *name;
	struct gator_trace_buffer *buffer; /* NULL if it has no sink */
	int cpu;
	char profile;			  /* 'A', 'R' or 'M' */
	struct gator_trace_source source; /* its header and CPU are not used */

	uint64_t bytes;
	uint64_t ranges;
	uint64_t instructions;
	uint64_t no_image; /* times that the trace led to an address without code */
	uint64_t first_missing;
};

struct gator_object;

/* Code at an address. Of those that cover an address, the last one that applies holds. */
struct gator_trace_region {
	uint64_t start;
	uint64_t size;
	int cpu;	 /* GATOR_NO_CPU for all */
	uint32_t pid;	 /* 0 for all */
	uint64_t time;	 /* from when */
	int32_t cookie;	 /* of the capture's file that it comes from; 0 for none */
	uint64_t offset; /* in that file, or in @file */
	GBytes *file;	 /* NULL until the cookie has been looked up */
	bool used;	 /* the decoder has read from it */
};

struct gator_trace {
	GPtrArray *buffers;
	GPtrArray *units;
	GArray *regions;
	bool simulated;
	bool cut; /* the capture's file ends inside an entry */
};

struct gator_trace *gator_trace_new(void);
void gator_trace_free(struct gator_trace *trace);

/* Each takes @name, and returns what the trace now owns. */
struct gator_trace_buffer *gator_trace_add_buffer(struct gator_trace *trace, char *name,
						  enum gator_trace_format format);
struct gator_trace_unit *gator_trace_add_unit(struct gator_trace *trace, char *name);

/* Returns the content of a regular file. */
GBytes *gator_trace_map_file(const char *path, struct gator_error *error);

/* entries.c: reads the content of a capture's side file. */
int gator_trace_read_entries(struct gator_trace *trace, GBytes *file, struct gator_error *error);

/* snapshot.c */
bool gator_trace_is_snapshot(const char *folder);
int gator_trace_read_snapshot(struct gator_trace *trace, const char *folder,
			      struct gator_error *error);
/* Writes the buffers, the units, and the regions that were used, into a new folder. */
int gator_trace_write_snapshot(const struct gator_trace *trace, const char *folder,
			       struct gator_error *error);

/*
 * frames.c: gives each unit its bytes, and marks each barrier. An ID that no unit has gets a unit
 * that cannot be decoded.
 */
void gator_trace_count(struct gator_trace *trace);

const char *gator_trace_protocol_name(enum gator_trace_protocol protocol);

#endif

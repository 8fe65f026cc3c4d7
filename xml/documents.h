/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The XML documents of the protocol.
 *
 * A builder appends a UTF-8 document, with no NUL, to @out, and returns 0 or -ENOMEM. A parser
 * takes untrusted bytes in UTF-8 or UTF-16 and returns 0 or a negative errno; its message names the
 * line, and the caller adds the file. After a failure the result still needs clearing.
 */
#ifndef GATOR_XML_DOCUMENTS_H
#define GATOR_XML_DOCUMENTS_H

#include "xml/counters.h"

#define GATOR_XML_MAX (32U << 20)

enum gator_document {
	GATOR_DOCUMENT_OTHER,
	GATOR_DOCUMENT_REQUEST,
	GATOR_DOCUMENT_EVENTS,
	GATOR_DOCUMENT_COUNTERS,
	GATOR_DOCUMENT_CONFIGURATION,
	GATOR_DOCUMENT_DEFAULTS, /* only as the subject of a request */
	GATOR_DOCUMENT_SESSION,
	GATOR_DOCUMENT_CAPTURED,
	GATOR_DOCUMENT_PMUS,
};

/* Appends the content of a file of at most GATOR_XML_MAX bytes. The message names the file. */
int gator_document_read(const char *path, struct gator_buffer *out, struct gator_error *error);

/* Returns the enum gator_document that the root element says, or a negative errno. */
int gator_document_kind(const void *text, size_t size, struct gator_error *error);

/* @subject is EVENTS, COUNTERS, CONFIGURATION, DEFAULTS or CAPTURED. */
int gator_request_build(enum gator_document subject, struct gator_buffer *out);
/* Returns one of those five, or a negative errno with the text for a NAK. */
int gator_request_parse(const void *text, size_t size, struct gator_error *error);

/* The built-in entries for the clusters of @inventory, then its catalogue. To parse: xml/events.h.
 */
int gator_events_build(const struct gator_inventory *inventory, struct gator_buffer *out);

/* Lists the accounting counters too; nobody needs to add them to the inventory. */
int gator_counters_build(const struct gator_inventory *inventory, struct gator_buffer *out);
int gator_counters_parse(struct gator_inventory *inventory, const void *text, size_t size,
			 struct gator_error *error);

/* Also for `defaults`, with the result of gator_choose_defaults(). */
int gator_configuration_build(const struct gator_selection *selection, struct gator_buffer *out);
/* Replaces the content of @selection, but only on success. */
int gator_configuration_parse(struct gator_selection *selection, const void *text, size_t size,
			      struct gator_error *error);

/* The session document. The parser allocates the strings; the builder only reads them. */
struct gator_session {
	uint32_t buffer_mib; /* 0 for streaming; 1, 4 or 16 for a one-shot buffer */
	uint32_t rate;	   /* hertz, 0 for none; built as the nearest of the four that have names */
	uint32_t duration; /* seconds; 0 for no limit */
	uint32_t live_rate; /* milliseconds; 0 for none */
	bool unwind;
	bool exclude_kernel;
	bool stop_on_exit; /* stop_gator */
	char *command; /* capture_command, for a shell; these three are NULL if absent or empty */
	char *working_dir;
	char *user;
	char **images;
	size_t image_count;
};

int gator_session_build(const struct gator_session *session, struct gator_buffer *out);
/* Replaces the content of @session, zeroed or parsed before, but only on success. */
int gator_session_parse(struct gator_session *session, const void *text, size_t size,
			struct gator_error *error);
void gator_session_clear(struct gator_session *session);

struct gator_captured {
	uint32_t protocol; /* the builder writes 680 whatever this says */
	bool perf;	   /* type="Perf": the perf frames of Arm's gatord. Never built. */
	bool unwind;
	uint64_t created; /* Unix seconds; 0 to leave it out */
	char target[GATOR_NAME_SIZE];
	uint32_t rate;
	uint32_t cores;
	uint32_t cpuid;
	bool live;
	bool local;
	/*
	 * The builder writes the counters that have a key, and the five accounting counters. The
	 * parser fills it (the accounting counters included); free it with gator_selection_clear().
	 */
	struct gator_selection selection;
};

int gator_captured_build(const struct gator_captured *captured, struct gator_buffer *out);
int gator_captured_parse(struct gator_captured *captured, const void *text, size_t size,
			 struct gator_error *error);
/* Appends a copy of a captured document, with `created` added if it lacks it. */
int gator_captured_stamp(const void *text, size_t size, uint64_t created, struct gator_buffer *out,
			 struct gator_error *error);

/* The cores of gatord -P files. A zeroed one is empty. */
struct gator_pmus {
	struct gator_core_type *cores;
	size_t count;
};

/* Adds the document's cores. Uncore units, which gatord does not count, are refused. */
int gator_pmus_parse(struct gator_pmus *pmus, const void *text, size_t size,
		     struct gator_error *error);
/* gator_core_find(), with the cores of @pmus (which may be NULL) first. */
const struct gator_core_type *gator_pmus_find(const struct gator_pmus *pmus, uint32_t cpuid,
					      enum gator_pmu_family fallback);
void gator_pmus_clear(struct gator_pmus *pmus);

#endif

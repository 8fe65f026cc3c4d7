/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A sink in front of the translator that keeps trace records in the capture's side file. From the
 * first of them on, it notes there where code is mapped, and has that code collected.
 */
#ifndef GATOR_PROTOCOL_TRACE_FILE_H
#define GATOR_PROTOCOL_TRACE_FILE_H

#include "protocol/apc.h"
#include "protocol/buffer.h"
#include "protocol/translate.h"

struct gator_trace_file {
	struct gator_sink sink;
	struct gator_sink replay;
	struct gator_translator *translator;
	struct gator_sink *next;
	struct gator_apc *apc;
	struct gator_buffer entries;
	uint64_t clock_base;
	bool tracing;
};

/* Returns the sink. It wants records in time order. */
struct gator_sink *gator_trace_file_init(struct gator_trace_file *file,
					 struct gator_translator *translator,
					 struct gator_apc *apc);
void gator_trace_file_uninit(struct gator_trace_file *file);

#endif

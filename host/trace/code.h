/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The code that a trace ran through, and the names of its functions. */
#ifndef GATOR_HOST_TRACE_CODE_H
#define GATOR_HOST_TRACE_CODE_H

#include "host/symbols/symbols.h"
#include "host/trace/trace.h"

/* Who is executing. */
struct gator_trace_context {
	int cpu;
	uint32_t pid; /* 0 if the trace does not say */
	uint64_t time;
};

struct gator_code;

/* @model is NULL for a snapshot. It and @trace outlive the result. */
struct gator_code *gator_code_new(struct gator_trace *trace, const struct gator_model *model,
				  const struct gator_symbol_options *options);
void gator_code_free(struct gator_code *code);

/* Adds "FILE", an ELF file such as vmlinux, or "FILE@ADDRESS", a dump. Call it before the rest. */
int gator_code_add_image(struct gator_code *code, const char *image, struct gator_error *error);

/* The process of thread @tid, or 0. */
uint32_t gator_code_process(const struct gator_code *code, uint32_t tid, uint64_t time);

/* Copies up to @size bytes from @address, and returns how many there were. */
size_t gator_code_read(struct gator_code *code, const struct gator_trace_context *context,
		       uint64_t address, void *bytes, size_t size);

/* The function that holds @address, for g_free(); or NULL. */
char *gator_code_function(struct gator_code *code, const struct gator_trace_context *context,
			  uint64_t address);

#endif

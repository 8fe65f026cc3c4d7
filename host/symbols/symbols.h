/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Names for a model's stacks. Files are opened when an address first needs them, and each
 * distinct address is resolved once. Strings are valid UTF-8, untrusted, and last as long as the
 * symbols do. Site and call numbers last until the model's generation changes.
 */
#ifndef GATOR_HOST_SYMBOLS_SYMBOLS_H
#define GATOR_HOST_SYMBOLS_SYMBOLS_H

#include "host/model/model.h"

struct gator_symbol_options {
	char **sysroots; /* NULL, or a NULL-terminated list; copied */
	char *kallsyms;	 /* NULL, or a copy of /proc/kallsyms for a capture that has none; copied */
	bool no_inline;	 /* leave inlined functions out, and read no DWARF */
	bool late_inline; /* leave them out of stacks, but not of gator_symbols_inlined() */
	bool lines;	  /* look up source lines */
	bool offline;	  /* ask no debuginfod server */
};

/* An executable, a library, the kernel, a module, or anonymous memory. */
struct gator_library {
	uint32_t index;
	enum gator_image_kind kind;
	const char *name; /* the last part of the path, "[kernel]", "[NAME]" for a module */
	const char *path;
	const char *build_id; /* in hex; empty if unknown */
	bool missing;	      /* no file of it was found */
	bool refused;	      /* a file was found that is not the one that ran */
	GPtrArray *tried;     /* strings: each path tried, with the reason if it was refused */
};

struct gator_function {
	uint32_t index;
	const char *name; /* interned, so equal names are equal pointers */
	const struct gator_library *library;
	bool inlined;
	bool unknown; /* stands for all addresses of the library that have no name */
};

struct gator_source_frame {
	const struct gator_function *function;
	const char *file; /* NULL if unknown or not asked for */
	uint32_t line;
};

/* An address with its functions, from the innermost inlined one to the one that holds it. */
struct gator_site {
	uint32_t index;
	uint32_t count;
	uint64_t offset; /* in the file; for a caller, inside the call instruction */
	struct gator_source_frame frames[];
};

/* A node of the call tree. Call 0 is the root, with no function. Callers have lower numbers. */
struct gator_call {
	const struct gator_function *function;
	uint32_t caller;
};

#define GATOR_CUT_NAME "[cut stack]"

struct gator_symbols;

/* @model outlives the symbols. To look again for missing files, make new symbols. */
struct gator_symbols *gator_symbols_new(const struct gator_model *model,
					const struct gator_symbol_options *options);
void gator_symbols_free(struct gator_symbols *symbols);

/*
 * The innermost call of a stack; never 0. The link register is left out unless it is confirmed,
 * and a cut stack has GATOR_CUT_NAME as its outermost function.
 */
uint32_t gator_symbols_call(struct gator_symbols *symbols, uint32_t stack);
/* The calls made so far, as struct gator_call. */
const GArray *gator_symbols_calls(const struct gator_symbols *symbols);

/* Replaces the contents of @sites with the same stack as addresses, innermost first; never none. */
void gator_symbols_sites(struct gator_symbols *symbols, uint32_t stack, GPtrArray *sites);

/* The innermost function at the PC of a stack if it is an inlined one, or else NULL. */
const struct gator_function *gator_symbols_inlined(struct gator_symbols *symbols, uint32_t stack);

/* Unmaps the pages of files that have been read so far. They are read again when needed. */
void gator_symbols_release(const struct gator_symbols *symbols);

/* Those met so far, by index. */
const GPtrArray *gator_symbols_functions(const struct gator_symbols *symbols);
const GPtrArray *gator_symbols_libraries(const struct gator_symbols *symbols);

#endif

/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What is known of one library: its files, its symbols, and its code. */
#ifndef GATOR_HOST_SYMBOLS_OBJECT_H
#define GATOR_HOST_SYMBOLS_OBJECT_H

#include <elfutils/libdw.h>

#include "host/symbols/symbols.h"
#include "host/symbols/table.h"

/* Where to look for files. */
struct gator_search {
	const struct gator_model *model;
	struct gator_symbol_options options;
	GHashTable *image_ids; /* from cookie to ID */
	char **kernel_index;   /* lines */
	char *cache;
};

struct gator_segment {
	uint64_t offset;
	uint64_t size;
	uint64_t address;
};

struct gator_inlines;

struct gator_object {
	struct gator_library library;
	const char *raw_path; /* as the frames gave it */
	char *id;	      /* names its files in the capture and the cache; NULL if unknown */
	uint32_t pid;	      /* of anonymous memory */
	uint64_t base;	      /* of the kernel, where its symbols are offsets */
	GArray *symbols;
	GArray *stubs; /* NULL until an address has no other name */
	char *text;    /* holds the names, where they came from a text file */

	/* Each of the three is NULL or one of @files. */
	GPtrArray *files;
	Elf *code;
	Elf *symtab;
	Elf *debug;
	int machine;
	GArray *segments;

	bool dwarf_opened;
	Dwarf *dwarf;
	Dwarf *shared_dwarf; /* what dwz has moved out */
	struct gator_inlines *inlines;
	bool cfi_opened;
	Dwarf_CFI *cfi;		  /* from .eh_frame */
	struct gator_table rules; /* see host/unwind/rule.h */

	struct gator_table sites;     /* by offset */
	struct gator_table functions; /* by the address of a symbol */
	GHashTable *inlined;	      /* functions, by raw name */
	struct gator_function *unknown;
};

/* search.c */

void gator_search_init(struct gator_search *search, const struct gator_model *model,
		       const struct gator_symbol_options *options);
void gator_search_clear(struct gator_search *search);
/* Returns the ID of @image for g_free(), or NULL. */
char *gator_search_id(const struct gator_search *search, const struct gator_image *image);
/* Sets @code, @symtab and @debug from the files that match, and notes the paths tried. */
void gator_search_elf(const struct gator_search *search, struct gator_object *object);
/* Sets @text and @base for the kernel, a module or anonymous memory. */
void gator_search_text(const struct gator_search *search, struct gator_object *object);
/* Returns the debug file with this build ID, which @object then owns; or NULL. */
Elf *gator_search_debug_file(const struct gator_search *search, struct gator_object *object,
			     const void *id, size_t size);

/* object.c */

/* Takes @id, and finds and reads the symbols. */
struct gator_object *gator_object_new(const struct gator_search *search,
				      const struct gator_image *image, char *id);
void gator_object_free(void *data);
void gator_object_release(const struct gator_object *object);
/* Turns a frame's offset into an address of the symbols. Returns false if it lies in no segment. */
bool gator_object_address(const struct gator_object *object, uint64_t offset, uint64_t *address);
const struct gator_symbol *gator_object_symbol(struct gator_object *object, uint64_t address);
/* Reads the 32 bits of code at @address. Returns false if they are not at hand. */
bool gator_object_word(const struct gator_object *object, uint64_t address, uint32_t *word);
/* NULL if it has no debug information. */
Dwarf *gator_object_dwarf(const struct gator_search *search, struct gator_object *object);
/* The call frame information for @address, for free(); or NULL. */
Dwarf_Frame *gator_object_frame(const struct gator_search *search, struct gator_object *object,
				uint64_t address);

/* inlines.c */

struct gator_source_place {
	const char *inlined; /* the raw name, or NULL for the function that holds the code */
	const char *file;
	int line;
};

/* Fills in at most @room places, the innermost first, and returns how many: at least 1. */
size_t gator_inlines_find(struct gator_object *object, Dwarf *dwarf, uint64_t address, bool lines,
			  struct gator_source_place *places, size_t room);
void gator_inlines_free(struct gator_inlines *inlines);

/* link.c */

/* An offset in a library. */
struct gator_spot {
	struct gator_object *object;
	uint64_t offset;
};

/*
 * Whether the link register @link_spot, sampled at @pc_spot, is a caller that the walk of frame
 * records has missed. @repeats says that the walk's first entry has the same value.
 */
bool gator_link_confirmed(const struct gator_search *search, struct gator_spot pc_spot,
			  struct gator_spot link_spot, bool repeats);
/* Whether the Arm or AArch64 instruction before @address is a call. */
bool gator_link_follows_call(const struct gator_object *object, uint64_t address, bool thumb);

#endif

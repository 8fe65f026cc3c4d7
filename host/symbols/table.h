/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Tables from addresses to the raw names of functions. */
#ifndef GATOR_HOST_SYMBOLS_TABLE_H
#define GATOR_HOST_SYMBOLS_TABLE_H

#include <gelf.h>
#include <glib.h>
#include <stdbool.h>

struct gator_symbol {
	uint64_t start;
	const char *name; /* in the text or the file that it came from; NULL only ends the last */
	uint32_t size;
	uint32_t rank : 29; /* the higher wins where two cover an address */
	uint32_t sized : 1; /* otherwise it reaches to the next symbol, and @size at most */
	uint32_t thumb : 1;
	uint32_t stub : 1; /* a PLT entry that leads to @name */
};

/* Each of these adds to an array of struct gator_symbol. The two parsers cut @text into names. */

void gator_symtab_add_elf(GArray *table, Elf *elf, GElf_Word section_type);
/* @table is finished, and has the functions of @elf. */
void gator_symtab_add_stubs(GArray *stubs, const GArray *table, Elf *elf);
void gator_symtab_add_kallsyms(GArray *table, char *text);
void gator_symtab_add_jit(GArray *table, char *text);

/* Orders the table, and keeps the best name of each address. */
void gator_symtab_finish(GArray *table);
/* NULL if no function covers @address. */
const struct gator_symbol *gator_symtab_find(const GArray *table, uint64_t address);

/* In a sorted array of items that start with a uint64_t, the index of the first above @address. */
size_t gator_addresses_after(const GArray *items, uint64_t address);

static inline uint64_t gator_sign_extend(uint64_t value, unsigned int bits)
{
	uint64_t sign = 1ULL << (bits - 1);

	return ((value & (2 * sign - 1)) ^ sign) - sign;
}

/* Returns the name as its author wrote it, in valid UTF-8, for g_free(). */
char *gator_demangle(const char *name);

#endif

// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "host/symbols/table.h"

#include "host/model/model.h"

/* libiberty has one of its own. */
#undef ARRAY_SIZE
#include <libiberty/demangle.h>

/* A kernel function is shorter than this, so what lies further on is something else. */
#define KERNEL_FUNCTION_MAX (1U << 20)
/* How many symbols before an address may still cover it, as where a JIT has reused memory. */
#define OVERLAP_MAX 16
/* The demangler's own limit stops at 1,024 bytes, which real C++ names pass. */
#define MANGLED_MAX 4096

static void add_elf_symbol(GArray *table, Elf *elf, const GElf_Sym *from, const char *name,
			   bool arm)
{
	int type = GELF_ST_TYPE(from->st_info);
	struct gator_symbol symbol = { .start = from->st_value, .name = name };
	GElf_Shdr section;

	/* Names that start with $ mark the instruction set, and those with .L are labels. */
	if (!name || !name[0] || (type == STT_NOTYPE && strchr("$.", name[0])))
		return;
	if (arm && type != STT_NOTYPE) {
		symbol.thumb = symbol.start & 1;
		symbol.start &= ~1ULL;
	}
	symbol.sized = from->st_size != 0;
	symbol.size = MIN(from->st_size, UINT32_MAX);
	symbol.rank = GELF_ST_BIND(from->st_info) != STB_LOCAL;
	if (!symbol.sized || type == STT_NOTYPE) {
		if (!gelf_getshdr(elf_getscn(elf, from->st_shndx), &section) ||
		    !(section.sh_flags & SHF_EXECINSTR) ||
		    symbol.start - section.sh_addr >= section.sh_size)
			return;
		if (!symbol.sized)
			symbol.size =
				MIN(section.sh_addr + section.sh_size - symbol.start, UINT32_MAX);
	}
	g_array_append_val(table, symbol);
}

void gator_symtab_add_elf(GArray *table, Elf *elf, GElf_Word section_type)
{
	Elf_Scn *section = NULL;
	GElf_Ehdr file;

	if (!gelf_getehdr(elf, &file))
		return;
	while ((section = elf_nextscn(elf, section))) {
		GElf_Shdr header;
		Elf_Data *data;
		GElf_Sym symbol;

		if (!gelf_getshdr(section, &header) || header.sh_type != section_type)
			continue;
		data = elf_getdata(section, NULL);
		for (int i = 1; data && gelf_getsym(data, i, &symbol); i++) {
			int type = GELF_ST_TYPE(symbol.st_info);

			if (symbol.st_shndx != SHN_UNDEF &&
			    (type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_NOTYPE))
				add_elf_symbol(table, elf, &symbol,
					       elf_strptr(elf, header.sh_link, symbol.st_name),
					       file.e_machine == EM_ARM);
		}
		return;
	}
}

/* Returns the next whole line, without its ending, or NULL. */
static char *next_line(char **text)
{
	char *line = *text;
	char *end = strchr(line, '\n');

	if (!end)
		return NULL;
	*text = end + 1;
	*end = '\0';
	if (end > line && end[-1] == '\r')
		end[-1] = '\0';
	return line;
}

static bool marks_end(const char *name)
{
	return name[0] == '_' && (!strcmp(name, "_etext") || !strcmp(name, "_einittext") ||
				  g_str_has_suffix(name, "_text_end"));
}

void gator_symtab_add_kallsyms(GArray *table, char *text)
{
	bool any_address = false;
	size_t before = table->len;
	char *line, *rest;

	while ((line = next_line(&text))) {
		struct gator_symbol symbol = { .start = g_ascii_strtoull(line, &rest, 16),
					       .size = KERNEL_FUNCTION_MAX };
		char *name;

		if (rest == line || rest[0] != ' ' || !rest[1] || rest[2] != ' ' || rest[3] == '$')
			continue;
		name = rest + 3;
		name[strcspn(name, "\t ")] = '\0';
		if (strchr("tTwW", rest[1]) && name[0] && !marks_end(name))
			symbol.name = name;
		any_address |= symbol.start != 0;
		g_array_append_val(table, symbol);
	}
	/* Where addresses are hidden they all read as zero. A module may have one function. */
	if (!any_address && table->len > before + 16)
		g_array_set_size(table, before);
}

void gator_symtab_add_jit(GArray *table, char *text)
{
	char *line, *size, *name;

	while ((line = next_line(&text))) {
		struct gator_symbol symbol = { .start = g_ascii_strtoull(line, &size, 16),
					       .rank = table->len + 2,
					       .sized = true };
		uint64_t length = g_ascii_strtoull(size, &name, 16);

		symbol.size = MIN(length, UINT32_MAX);
		symbol.name = name + strspn(name, " \t");
		if (size != line && symbol.size && symbol.name != name && symbol.name[0])
			g_array_append_val(table, symbol);
	}
}

static int compare_starts(const void *a, const void *b)
{
	return GATOR_COMPARE(((const struct gator_symbol *)a)->start,
			     ((const struct gator_symbol *)b)->start);
}

/* Of aliases, users know the exported one with the fewest underscores. A JIT's last one holds. */
static bool is_better(const struct gator_symbol *a, const struct gator_symbol *b)
{
	if (!a->name || !b->name)
		return a->name;
	if (a->sized != b->sized)
		return a->sized;
	if (a->rank != b->rank)
		return a->rank > b->rank;
	if (strspn(a->name, "_") != strspn(b->name, "_"))
		return strspn(a->name, "_") < strspn(b->name, "_");
	return strlen(a->name) < strlen(b->name);
}

void gator_symtab_finish(GArray *table)
{
	struct gator_symbol *symbols = (struct gator_symbol *)table->data;
	size_t kept = 0;

	g_array_sort(table, compare_starts);
	for (size_t i = 0; i < table->len; i++) {
		struct gator_symbol *last = kept ? &symbols[kept - 1] : NULL;
		uint64_t distance = last ? symbols[i].start - last->start : 0;

		if (last && !distance) {
			if (is_better(&symbols[i], last))
				*last = symbols[i];
			continue;
		}
		if (last && distance < last->size) {
			/* A label inside a function is part of it. */
			if (last->sized && !symbols[i].sized)
				continue;
			if (!last->sized)
				last->size = distance;
		}
		symbols[kept++] = symbols[i];
	}
	g_array_set_size(table, kept);
}

const struct gator_symbol *gator_symtab_find(const GArray *table, uint64_t address)
{
	const struct gator_symbol *symbols = (const struct gator_symbol *)table->data;
	const struct gator_symbol *best = NULL;
	size_t after = gator_addresses_after(table, address);

	for (size_t i = after; i-- && after - i <= OVERLAP_MAX;)
		if (symbols[i].name && address - symbols[i].start < symbols[i].size &&
		    (!best || symbols[i].rank > best->rank))
			best = &symbols[i];
	return best;
}

size_t gator_addresses_after(const GArray *items, uint64_t address)
{
	size_t size = g_array_get_element_size((GArray *)items);
	size_t low = 0, high = items->len;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (*(const uint64_t *)(const void *)(items->data + middle * size) <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

char *gator_demangle(const char *name)
{
	/* An ELF name may end in @VERSION. */
	g_autofree char *plain = g_strndup(name, strcspn(name, "@") ?: strlen(name));
	char *demangled = NULL, *valid;

	if (plain[0] == '_' && strlen(plain) <= MANGLED_MAX)
		demangled = cplus_demangle(plain,
					   DMGL_AUTO | DMGL_PARAMS | DMGL_ANSI |
						   (plain[1] == 'Z' ? DMGL_NO_RECURSE_LIMIT : 0));
	valid = g_utf8_make_valid(demangled ?: plain, -1);
	free(demangled);
	return valid;
}

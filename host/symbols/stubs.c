// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Names for PLT entries. Linkers differ in the size and the order of entries, so each is found by
 * its instructions, and named after the relocation of the slot that it jumps through.
 */
#include "host/model/model.h"
#include "host/symbols/table.h"

#define STUB_MAX 32

struct code {
	const uint8_t *bytes;
	size_t size;
	uint64_t address;
};

static uint32_t word_at(const struct code *code, size_t at)
{
	uint32_t word = 0;

	if (at + sizeof(word) <= code->size)
		memcpy(&word, code->bytes + at, sizeof(word));
	return word;
}

/* Each decoder returns the slot that a stub at @at jumps through, or 0. */

/* [bti c;] adrp x16, PAGE; ldr x17, [x16, #OFFSET] */
static uint64_t arm64_slot(const struct code *code, size_t at)
{
	uint32_t adrp, load;
	uint64_t pages;

	if (word_at(code, at) == 0xd503245f)
		at += 4;
	adrp = word_at(code, at);
	load = word_at(code, at + 4);
	if ((adrp & 0x9f00001f) != 0x90000010 || (load & 0xffc003ff) != 0xf9400211)
		return 0;
	pages = gator_sign_extend((adrp >> 5 & 0x7ffff) << 2 | (adrp >> 29 & 3), 21);
	return ((code->address + at) & ~0xfffULL) + (pages << 12) + (load >> 10 & 0xfff) * 8;
}

static uint32_t arm_immediate(uint32_t instruction)
{
	uint32_t value = instruction & 0xff, rotation = 2 * (instruction >> 8 & 15);

	return rotation ? value >> rotation | value << (32 - rotation) : value;
}

/* [bx pc; nop;] add ip, pc, #A; add ip, ip, #B; ...; ldr pc, [ip, #C]! */
static uint64_t arm_slot(const struct code *code, size_t at)
{
	uint32_t slot;

	if ((word_at(code, at) & 0xffff) == 0x4778)
		at += 4;
	if ((word_at(code, at) & 0xfffff000) != 0xe28fc000)
		return 0;
	slot = code->address + at + 8 + arm_immediate(word_at(code, at));
	for (at += 4; (word_at(code, at) & 0xfffff000) == 0xe28cc000; at += 4)
		slot += arm_immediate(word_at(code, at));
	return (word_at(code, at) & 0xfffff000) == 0xe5bcf000 ? slot + (word_at(code, at) & 0xfff) :
								0;
}

/* [endbr64;] [bnd] jmp *OFFSET(%rip) */
static uint64_t x86_64_slot(const struct code *code, size_t at)
{
	if (at % 8)
		return 0;
	if (word_at(code, at) == 0xfa1e0ff3)
		at += 4;
	if ((word_at(code, at) & 0xff) == 0xf2)
		at++;
	if ((word_at(code, at) & 0xffff) != 0x25ff)
		return 0;
	return code->address + at + 6 + gator_sign_extend(word_at(code, at + 2), 32);
}

static bool read_relocation(Elf_Data *data, GElf_Word type, int index, GElf_Rela *relocation)
{
	GElf_Rel plain;

	if (type == SHT_RELA)
		return gelf_getrela(data, index, relocation);
	if (!gelf_getrel(data, index, &plain))
		return false;
	*relocation = (GElf_Rela){ .r_offset = plain.r_offset, .r_info = plain.r_info };
	return true;
}

/* A slot of an indirect function has no symbol, but the address of its resolver. */
static void name_slots(struct gator_table *slots, const GArray *table, Elf *elf, Elf_Scn *section,
		       const GElf_Shdr *header, bool only_symbols)
{
	Elf_Scn *symbols = elf_getscn(elf, header->sh_link);
	Elf_Data *data = elf_getdata(section, NULL);
	GElf_Rela relocation;
	GElf_Shdr names = { 0 };

	gelf_getshdr(symbols, &names);
	for (int i = 0; data && read_relocation(data, header->sh_type, i, &relocation); i++) {
		const struct gator_symbol *resolver;
		const char *name = NULL;
		GElf_Sym symbol;

		if (GELF_R_SYM(relocation.r_info)) {
			if (gelf_getsym(elf_getdata(symbols, NULL), GELF_R_SYM(relocation.r_info),
					&symbol))
				name = elf_strptr(elf, names.sh_link, symbol.st_name);
		} else if (!only_symbols) {
			resolver = gator_symtab_find(table, relocation.r_addend);
			name = resolver ? resolver->name : NULL;
		}
		if (name && name[0])
			gator_table_put(slots, relocation.r_offset, (char *)name);
	}
}

static void add_section(GArray *stubs, const struct gator_table *slots, const struct code *code,
			int machine)
{
	struct gator_symbol stub = { .name = "", .start = code->address, .stub = true };
	uint64_t last = 0;

	for (size_t at = 0; at <= code->size; at += 4) {
		uint64_t slot = machine == EM_AARCH64 ? arm64_slot(code, at) :
				machine == EM_ARM     ? arm_slot(code, at) :
				machine == EM_X86_64  ? x86_64_slot(code, at) :
							0;

		if ((!slot || slot == last) && at + 4 <= code->size)
			continue;
		stub.size = MIN(code->address + at - stub.start, STUB_MAX);
		stub.sized = true;
		if (stub.name && stub.name[0])
			g_array_append_val(stubs, stub);
		stub.start = code->address + at;
		stub.name = gator_table_get(slots, slot);
		last = slot;
	}
}

void gator_symtab_add_stubs(GArray *stubs, const GArray *table, Elf *elf)
{
	struct gator_table slots = { 0 };
	g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(struct code));
	Elf_Scn *section = NULL;
	GElf_Ehdr file;
	size_t names;

	if (!gelf_getehdr(elf, &file) || elf_getshdrstrndx(elf, &names))
		return;
	while ((section = elf_nextscn(elf, section))) {
		GElf_Shdr header;
		const char *name = gelf_getshdr(section, &header) ?
					   elf_strptr(elf, names, header.sh_name) :
					   NULL;
		Elf_Data *data;

		if (!name)
			continue;
		if (header.sh_type == SHT_RELA || header.sh_type == SHT_REL) {
			if (header.sh_flags & SHF_ALLOC)
				name_slots(&slots, table, elf, section, &header,
					   !g_str_has_suffix(name, "plt"));
		} else if (g_str_has_prefix(name, ".plt") || !strcmp(name, ".iplt")) {
			data = elf_getdata(section, NULL);
			if (data && data->d_buf)
				g_array_append_vals(parts,
						    (&(struct code){ data->d_buf, data->d_size,
								     header.sh_addr }),
						    1);
		}
	}
	for (size_t i = 0; i < parts->len; i++)
		add_section(stubs, &slots, gator_array_at(parts, struct code, i), file.e_machine);
	gator_table_clear(&slots);
}

// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "protocol/build_id.h"

#include <elf.h>
#include <unistd.h>

#define NOTES_MAX 4096
#define SEGMENTS_MAX 64

static uint64_t round_up(uint64_t value, uint64_t alignment)
{
	return (value + alignment - 1) & ~(alignment - 1);
}

static void search_notes(int fd, uint64_t offset, uint64_t size, uint64_t alignment,
			 struct gator_build_id *id)
{
	uint8_t notes[NOTES_MAX];
	ssize_t end = pread(fd, notes, size < NOTES_MAX ? size : NOTES_MAX, (off_t)offset);
	Elf32_Nhdr note; /* the same in both classes */

	alignment = alignment == 8 ? 8 : 4;
	for (uint64_t at = 0; end > 0 && at + sizeof(note) <= (uint64_t)end;) {
		uint64_t name = at + sizeof(note);
		uint64_t body;

		memcpy(&note, notes + at, sizeof(note));
		body = round_up(name + note.n_namesz, alignment);
		if (body + note.n_descsz > (uint64_t)end)
			return;
		if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof(ELF_NOTE_GNU) &&
		    !memcmp(notes + name, ELF_NOTE_GNU, sizeof(ELF_NOTE_GNU)) &&
		    note.n_descsz >= GATOR_BUILD_ID_MIN && note.n_descsz <= GATOR_BUILD_ID_MAX) {
			id->size = note.n_descsz;
			memcpy(id->bytes, notes + body, note.n_descsz);
			return;
		}
		at = round_up(body + note.n_descsz, alignment);
	}
}

void gator_build_id_of_notes(int fd, struct gator_build_id *id)
{
	*id = (struct gator_build_id){ 0 };
	search_notes(fd, 0, NOTES_MAX, 4, id);
}

bool gator_build_id_of_elf(int fd, struct gator_build_id *id)
{
	union {
		Elf32_Ehdr narrow;
		Elf64_Ehdr wide;
	} header;
	union {
		Elf32_Phdr narrow[SEGMENTS_MAX];
		Elf64_Phdr wide[SEGMENTS_MAX];
	} table = { 0 };
	size_t count;
	bool wide;

	*id = (struct gator_build_id){ 0 };
	if (pread(fd, &header, sizeof(header), 0) != sizeof(header) ||
	    memcmp(header.wide.e_ident, ELFMAG, SELFMAG) != 0)
		return false;
	wide = header.wide.e_ident[EI_CLASS] == ELFCLASS64;
	count = wide ? header.wide.e_phnum : header.narrow.e_phnum;
	if (pread(fd, &table, sizeof(table),
		  (off_t)(wide ? header.wide.e_phoff : header.narrow.e_phoff)) < 0)
		return false;
	for (size_t i = 0; i < count && i < SEGMENTS_MAX && !id->size; i++) {
		const Elf64_Phdr *large = &table.wide[i];
		const Elf32_Phdr *small = &table.narrow[i];

		if (wide && large->p_type == PT_NOTE)
			search_notes(fd, large->p_offset, large->p_filesz, large->p_align, id);
		if (!wide && small->p_type == PT_NOTE)
			search_notes(fd, small->p_offset, small->p_filesz, small->p_align, id);
	}
	return true;
}

void gator_build_id_format(const struct gator_build_id *id, char text[GATOR_BUILD_ID_TEXT])
{
	static const char digits[] = "0123456789abcdef";

	for (size_t i = 0; i < id->size; i++) {
		*text++ = digits[id->bytes[i] >> 4];
		*text++ = digits[id->bytes[i] & 15];
	}
	*text = '\0';
}

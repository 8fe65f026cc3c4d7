// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "host/symbols/object.h"

#include <elfutils/libdwelf.h>
#include <sys/mman.h>

#include "protocol/apc.h"

static void end_elf(void *elf)
{
	elf_end(elf);
}

/*
 * A debug file keeps its segments' addresses but not their offsets. Linkers put each at the first
 * offset after the last that agrees with its address, so the offsets can be worked out.
 */
static void read_segments(struct gator_object *object)
{
	Elf *elf = object->code ?: object->symtab ?: object->debug;
	uint64_t end = 0;
	GElf_Ehdr file;
	GElf_Phdr load;

	if (!gelf_getehdr(elf, &file))
		return;
	object->machine = file.e_machine;
	for (int i = 0; gelf_getphdr(elf, i, &load); i++) {
		struct gator_segment segment = { load.p_offset, load.p_filesz, load.p_vaddr };

		if (load.p_type != PT_LOAD)
			continue;
		if (!object->code) {
			segment.offset = end + (load.p_vaddr - end) % MAX(load.p_align, 1);
			segment.size = load.p_memsz;
			end = segment.offset + segment.size;
		}
		g_array_append_val(object->segments, segment);
	}
}

static void load_elf(const struct gator_search *search, struct gator_object *object)
{
	gator_search_elf(search, object);
	object->library.missing = !object->files->len;
	if (object->library.missing)
		return;
	read_segments(object);
	if (object->symtab)
		gator_symtab_add_elf(object->symbols, object->symtab, SHT_SYMTAB);
	if (object->code)
		gator_symtab_add_elf(object->symbols, object->code, SHT_DYNSYM);
}

static void load_text(const struct gator_search *search, struct gator_object *object)
{
	gator_search_text(search, object);
	if (object->text && object->library.kind == GATOR_IMAGE_ANONYMOUS)
		gator_symtab_add_jit(object->symbols, object->text);
	else if (object->text)
		gator_symtab_add_kallsyms(object->symbols, object->text);
	object->library.missing = !object->symbols->len;
}

static void name_library(struct gator_object *object)
{
	struct gator_library *library = &object->library;
	char *path = g_utf8_make_valid(object->raw_path, -1);

	switch (library->kind) {
	case GATOR_IMAGE_FILE:
		library->name = g_path_get_basename(path);
		library->path = path;
		return;
	case GATOR_IMAGE_VDSO:
		library->name = g_strdup(path);
		break;
	case GATOR_IMAGE_KERNEL:
		library->name = g_strdup(GATOR_APC_KERNEL_NAME);
		break;
	case GATOR_IMAGE_MODULE:
		library->name = g_strdup_printf("[%s]", path);
		break;
	case GATOR_IMAGE_ANONYMOUS:
	case GATOR_IMAGE_UNNAMED:
		library->name = g_strdup(object->symbols->len ? "[jit]" : "[unknown]");
		break;
	}
	library->path = g_strdup(library->name);
	g_free(path);
}

struct gator_object *gator_object_new(const struct gator_search *search,
				      const struct gator_image *image, char *id)
{
	struct gator_object *object = g_new0(struct gator_object, 1);

	object->library.kind = image->kind;
	object->library.tried = g_ptr_array_new_with_free_func(g_free);
	object->raw_path = image->name;
	object->id = id;
	object->pid = image->pid;
	object->symbols = g_array_new(FALSE, FALSE, sizeof(struct gator_symbol));
	object->segments = g_array_new(FALSE, FALSE, sizeof(struct gator_segment));
	object->files = g_ptr_array_new_with_free_func(end_elf);
	object->inlined = g_hash_table_new(g_str_hash, g_str_equal);
	if (image->kind == GATOR_IMAGE_FILE || image->kind == GATOR_IMAGE_VDSO)
		load_elf(search, object);
	else if (image->kind != GATOR_IMAGE_UNNAMED)
		load_text(search, object);
	else
		object->library.build_id = g_strdup("");
	gator_symtab_finish(object->symbols);
	name_library(object);
	return object;
}

void gator_object_free(void *data)
{
	struct gator_object *object = data;
	uint32_t cursor = 0;
	void *rule;

	while ((rule = gator_table_next(&object->rules, &cursor)))
		g_free(rule);
	gator_table_clear(&object->rules);
	gator_table_clear(&object->sites);
	gator_table_clear(&object->functions);
	g_hash_table_unref(object->inlined);
	gator_inlines_free(object->inlines);
	if (object->cfi)
		dwarf_cfi_end(object->cfi);
	dwarf_end(object->dwarf);
	dwarf_end(object->shared_dwarf);
	g_ptr_array_unref(object->files);
	g_array_unref(object->segments);
	g_array_unref(object->symbols);
	g_clear_pointer(&object->stubs, g_array_unref);
	g_ptr_array_unref(object->library.tried);
	g_free((char *)object->library.name);
	g_free((char *)object->library.path);
	g_free((char *)object->library.build_id);
	g_free(object->text);
	g_free(object->id);
	g_free(object);
}

/* The files are mapped read-only, so their pages come back as they were. */
void gator_object_release(const struct gator_object *object)
{
	for (size_t i = 0; i < object->files->len; i++) {
		size_t size;
		char *bytes = elf_rawfile(object->files->pdata[i], &size);

		if (bytes)
			madvise(bytes, size, MADV_DONTNEED);
	}
}

bool gator_object_address(const struct gator_object *object, uint64_t offset, uint64_t *address)
{
	if (object->text) {
		*address = offset - object->base;
		return true;
	}
	for (size_t i = 0; i < object->segments->len; i++) {
		const struct gator_segment *segment =
			gator_array_at(object->segments, struct gator_segment, i);

		if (offset - segment->offset < segment->size) {
			*address = offset - segment->offset + segment->address;
			return true;
		}
	}
	return false;
}

const struct gator_symbol *gator_object_symbol(struct gator_object *object, uint64_t address)
{
	const struct gator_symbol *symbol = gator_symtab_find(object->symbols, address);

	if (symbol || !object->code)
		return symbol;
	if (!object->stubs) {
		object->stubs = g_array_new(FALSE, FALSE, sizeof(struct gator_symbol));
		gator_symtab_add_stubs(object->stubs, object->symbols, object->code);
		gator_symtab_finish(object->stubs);
	}
	return gator_symtab_find(object->stubs, address);
}

bool gator_object_word(const struct gator_object *object, uint64_t address, uint32_t *word)
{
	size_t size = 0;
	const char *bytes = object->code ? elf_rawfile(object->code, &size) : NULL;

	for (size_t i = 0; bytes && i < object->segments->len; i++) {
		const struct gator_segment *segment =
			gator_array_at(object->segments, struct gator_segment, i);
		uint64_t offset = address - segment->address + segment->offset;

		if (address - segment->address < segment->size && offset < size &&
		    size - offset >= sizeof(*word)) {
			memcpy(word, bytes + offset, sizeof(*word));
			return true;
		}
	}
	return false;
}

Dwarf *gator_object_dwarf(const struct gator_search *search, struct gator_object *object)
{
	const char *name;
	const void *id;
	ssize_t size;
	Elf *shared;

	if (object->dwarf_opened || !object->debug)
		return object->dwarf;
	object->dwarf_opened = true;
	object->dwarf = dwarf_begin_elf(object->debug, DWARF_C_READ, NULL);
	size = object->dwarf ? dwelf_dwarf_gnu_debugaltlink(object->dwarf, &name, &id) : 0;
	shared = size > 0 ? gator_search_debug_file(search, object, id, size) : NULL;
	object->shared_dwarf = shared ? dwarf_begin_elf(shared, DWARF_C_READ, NULL) : NULL;
	if (object->shared_dwarf)
		dwarf_setalt(object->dwarf, object->shared_dwarf);
	return object->dwarf;
}

Dwarf_Frame *gator_object_frame(const struct gator_search *search, struct gator_object *object,
				uint64_t address)
{
	Dwarf_Frame *frame;
	Dwarf *dwarf;

	if (!object->cfi_opened && object->code)
		object->cfi = dwarf_getcfi_elf(object->code);
	object->cfi_opened = true;
	if (object->cfi && !dwarf_cfi_addrframe(object->cfi, address, &frame))
		return frame;
	dwarf = gator_object_dwarf(search, object);
	if (dwarf && !dwarf_cfi_addrframe(dwarf_getcfi(dwarf), address, &frame))
		return frame;
	return NULL;
}

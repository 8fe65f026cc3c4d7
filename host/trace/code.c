// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "host/trace/code.h"

#include "host/symbols/object.h"

struct elf_image {
	GBytes *file;
	Elf *elf;
	GArray *symbols;
	uint64_t bias;
};

struct gator_code {
	struct gator_trace *trace;
	const struct gator_model *model;
	struct gator_search search;
	GHashTable *objects; /* by cookie; the kernel's is 0 */
	GArray *images;	     /* struct elf_image */
	/* The regions that cover a page, latest first, by the page's number. */
	GHashTable *pages;
};

#define PAGE_SHIFT 12

static void clear_image(void *data)
{
	struct elf_image *image = data;

	g_array_unref(image->symbols);
	elf_end(image->elf);
	g_bytes_unref(image->file);
}

struct gator_code *gator_code_new(struct gator_trace *trace, const struct gator_model *model,
				  const struct gator_symbol_options *options)
{
	struct gator_code *code = g_new0(struct gator_code, 1);

	code->trace = trace;
	code->model = model;
	if (model)
		gator_search_init(&code->search, model, options);
	code->objects = g_hash_table_new_full(NULL, NULL, NULL, gator_object_free);
	code->pages = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free,
					    (GDestroyNotify)g_ptr_array_unref);
	code->images = g_array_new(FALSE, FALSE, sizeof(struct elf_image));
	g_array_set_clear_func(code->images, clear_image);
	return code;
}

void gator_code_free(struct gator_code *code)
{
	g_array_unref(code->images);
	g_hash_table_unref(code->pages);
	g_hash_table_unref(code->objects);
	if (code->model)
		gator_search_clear(&code->search);
	g_free(code);
}

static struct gator_object *find_object(struct gator_code *code, int32_t cookie)
{
	static const struct gator_image kernel = { .name = "", .kind = GATOR_IMAGE_KERNEL };
	struct gator_object *object = g_hash_table_lookup(code->objects, GINT_TO_POINTER(cookie));
	const struct gator_image *image = cookie ? NULL : &kernel;

	if (object || !code->model)
		return object;
	for (size_t i = 0; !image && i < code->model->images->len; i++)
		if (g_array_index(code->model->images, struct gator_image, i).cookie == cookie)
			image = &g_array_index(code->model->images, struct gator_image, i);
	if (!image)
		return NULL;
	object = gator_object_new(&code->search, image, gator_search_id(&code->search, image));
	g_hash_table_insert(code->objects, GINT_TO_POINTER(cookie), object);
	return object;
}

static void add_region(struct gator_code *code, GBytes *file, uint64_t start, uint64_t offset,
		       uint64_t size)
{
	struct gator_trace_region region = {
		.start = start,
		.size = size,
		.cpu = GATOR_NO_CPU,
		.offset = offset,
		.file = g_bytes_ref(file),
	};

	g_array_append_val(code->trace->regions, region);
}

/* A kernel's text was moved to where the capture saw it. Any other file lies where it was linked.
 */
static uint64_t find_bias(struct gator_code *code, Elf *elf)
{
	const struct gator_object *kernel = find_object(code, 0);
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	size_t names;

	if (!kernel || !kernel->base || elf_getshdrstrndx(elf, &names))
		return 0;
	while ((section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header))
		if (!g_strcmp0(elf_strptr(elf, names, header.sh_name), ".text"))
			return header.sh_addr >> (gelf_getclass(elf) == ELFCLASS64 ? 63 : 31) ?
				       kernel->base - header.sh_addr :
				       0;
	return 0;
}

static int add_elf(struct gator_code *code, GBytes *file, const char *path,
		   struct gator_error *error)
{
	struct elf_image image = { 0 };
	GElf_Phdr load;

	elf_version(EV_CURRENT);
	image.elf = elf_memory((char *)g_bytes_get_data(file, NULL), g_bytes_get_size(file));
	if (elf_kind(image.elf) != ELF_K_ELF) {
		elf_end(image.elf);
		return gator_fail(error, -ENOEXEC, "%s is no ELF file; give a dump as FILE@ADDRESS",
				  path);
	}
	image.file = g_bytes_ref(file);
	image.bias = find_bias(code, image.elf);
	image.symbols = g_array_new(FALSE, FALSE, sizeof(struct gator_symbol));
	gator_symtab_add_elf(image.symbols, image.elf, SHT_SYMTAB);
	gator_symtab_finish(image.symbols);
	g_array_append_val(code->images, image);
	for (int i = 0; gelf_getphdr(image.elf, i, &load); i++)
		if (load.p_type == PT_LOAD && (load.p_flags & PF_X))
			add_region(code, file, load.p_vaddr + image.bias, load.p_offset,
				   load.p_filesz);
	return 0;
}

int gator_code_add_image(struct gator_code *code, const char *image, struct gator_error *error)
{
	g_autofree char *path = g_strdup(image);
	g_autoptr(GBytes) file = NULL;
	char *at = g_strrstr(path, "@0x");
	uint64_t address = 0;

	if (at && !g_ascii_string_to_unsigned(at + 3, 16, 0, G_MAXUINT64, &address, NULL))
		return gator_fail(error, -EINVAL, "'%s' is no address", at + 1);
	if (at)
		*at = '\0';
	file = gator_trace_map_file(path, error);
	if (!file)
		return -ENOENT;
	if (!at)
		return add_elf(code, file, path, error);
	add_region(code, file, address, 0, g_bytes_get_size(file));
	return 0;
}

uint32_t gator_code_process(const struct gator_code *code, uint32_t tid, uint64_t time)
{
	return code->model && tid ? gator_model_thread(code->model, tid, (int64_t)time)->pid : 0;
}

static const GPtrArray *regions_near(struct gator_code *code, uint64_t address)
{
	uint64_t page = address >> PAGE_SHIFT;
	GPtrArray *near = g_hash_table_lookup(code->pages, &page);
	const GArray *all = code->trace->regions;

	if (near)
		return near;
	near = g_ptr_array_new();
	for (size_t i = all->len; i--;) {
		struct gator_trace_region *region =
			&g_array_index(all, struct gator_trace_region, i);

		if (region->start >> PAGE_SHIFT <= page &&
		    page <= (region->start + region->size - 1) >> PAGE_SHIFT)
			g_ptr_array_add(near, region);
	}
	g_hash_table_insert(code->pages, g_memdup2(&page, sizeof(page)), near);
	return near;
}

/* If the trace does not say which process ran, all that have code at the address must agree. */
static struct gator_trace_region *
find_region(struct gator_code *code, const struct gator_trace_context *context, uint64_t address)
{
	const GPtrArray *near = regions_near(code, address);
	struct gator_trace_region *found = NULL;

	for (size_t i = 0; i < near->len; i++) {
		struct gator_trace_region *region = near->pdata[i];

		if (address - region->start >= region->size || region->time > context->time ||
		    (region->cpu != GATOR_NO_CPU && region->cpu != context->cpu) ||
		    (region->pid && context->pid && region->pid != context->pid))
			continue;
		if (!region->pid || context->pid)
			return region;
		if (found && found->pid != region->pid &&
		    (found->cookie != region->cookie ||
		     found->offset - found->start != region->offset - region->start))
			return NULL;
		found = found ?: region;
	}
	return found;
}

size_t gator_code_read(struct gator_code *code, const struct gator_trace_context *context,
		       uint64_t address, void *bytes, size_t size)
{
	struct gator_trace_region *region = find_region(code, context, address);
	const struct gator_object *object;
	const uint8_t *content;
	uint64_t inside;
	size_t length;

	if (region && !region->file && (object = find_object(code, region->cookie)) &&
	    object->code) {
		content = (const uint8_t *)elf_rawfile(object->code, &length);
		region->file = g_bytes_new_static(content, length);
	}
	if (!region || !region->file)
		return 0;
	content = g_bytes_get_data(region->file, &length);
	inside = address - region->start;
	if (region->offset >= length || inside >= length - region->offset)
		return 0;
	size = MIN(size, MIN(region->size, length - region->offset) - inside);
	memcpy(bytes, content + region->offset + inside, size);
	region->used = true;
	return size;
}

char *gator_code_function(struct gator_code *code, const struct gator_trace_context *context,
			  uint64_t address)
{
	const struct gator_trace_region *region = find_region(code, context, address);
	bool in_file = region && region->cookie;
	struct gator_object *object = find_object(code, in_file ? region->cookie : 0);
	const struct gator_symbol *symbol = NULL;
	uint64_t inside;

	for (size_t i = 0; !in_file && !symbol && i < code->images->len; i++) {
		const struct elf_image *image = &g_array_index(code->images, struct elf_image, i);

		symbol = gator_symtab_find(image->symbols, address - image->bias);
	}
	if (!symbol && object &&
	    gator_object_address(
		    object, in_file ? address - region->start + region->offset : address, &inside))
		symbol = gator_object_symbol(object, inside);
	return symbol && symbol->name ? gator_demangle(symbol->name) : NULL;
}

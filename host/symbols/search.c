// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Finds the files of a library. docs/symbols.md lists the places, in order. */
#include <elfutils/libdwelf.h>
#include <elfutils/libdwfl.h>
#include <unistd.h>
#include <zlib.h>

#include "host/symbols/object.h"
#include "protocol/apc.h"
#include "protocol/build_id.h"

#define ID_DIGITS "0123456789abcdef"
#define DELETED " (deleted)"

/* One search for the files of an ELF image. */
struct hunt {
	const struct gator_search *search;
	struct gator_object *object;
	char *build_id; /* that a file must have, or NULL */
	const char *link;
	GElf_Word link_crc;
};

/* An ID becomes part of a path, and the capture is untrusted. */
static bool is_id(const char *text)
{
	const char *digits =
		g_str_has_prefix(text, GATOR_APC_NO_ID) ? text + strlen(GATOR_APC_NO_ID) : text;
	size_t length = strlen(digits);

	return length && length <= 2 * GATOR_BUILD_ID_MAX && strspn(digits, ID_DIGITS) == length;
}

static bool is_build_id(const char *id)
{
	return id && strlen(id) > 2 && !g_str_has_prefix(id, GATOR_APC_NO_ID);
}

/* Returns the whole lines of a side file. */
static char **read_lines(const struct gator_model *model, const char *name)
{
	g_autofree char *text = gator_model_side_file(model, name);
	char *last = text ? strrchr(text, '\n') : NULL;

	if (last)
		*last = '\0';
	return g_strsplit(last ? text : "", "\n", -1);
}

void gator_search_init(struct gator_search *search, const struct gator_model *model,
		       const struct gator_symbol_options *options)
{
	g_auto(GStrv) lines = read_lines(model, GATOR_APC_IMAGE_INDEX);

	elf_version(EV_CURRENT);
	search->model = model;
	search->options = *options;
	search->options.sysroots = g_strdupv(options->sysroots) ?: g_new0(char *, 1);
	search->options.kallsyms = g_strdup(options->kallsyms);
	search->cache = g_build_filename(g_get_user_cache_dir(), GATOR_APC_CACHE, NULL);
	search->kernel_index = read_lines(model, GATOR_APC_KERNEL_INDEX);
	search->image_ids = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	for (char **line = lines; *line; line++) {
		char *id;
		int32_t cookie = g_ascii_strtoll(*line, &id, 10);

		if (is_id(g_strstrip(id)))
			g_hash_table_insert(search->image_ids, GINT_TO_POINTER(cookie),
					    g_strdup(id));
	}
}

void gator_search_clear(struct gator_search *search)
{
	g_hash_table_unref(search->image_ids);
	g_strfreev(search->kernel_index);
	g_strfreev(search->options.sysroots);
	g_free(search->options.kallsyms);
	g_free(search->cache);
}

/* Returns the fields NAME, ID, BASE and SIZE of the kernel or of a module, or NULL. */
static char **kernel_entry(const struct gator_search *search, const char *name)
{
	size_t length = strlen(name);

	for (char **line = search->kernel_index; *line; line++) {
		g_auto(GStrv) fields = NULL;

		if (strncmp(*line, name, length) || (*line)[length] != ' ')
			continue;
		fields = g_strsplit(*line, " ", -1);
		if (g_strv_length(fields) >= 3 && is_id(fields[1]))
			return g_steal_pointer(&fields);
	}
	return NULL;
}

char *gator_search_id(const struct gator_search *search, const struct gator_image *image)
{
	const char *id = g_hash_table_lookup(search->image_ids, GINT_TO_POINTER(image->cookie));
	g_auto(GStrv) fields = NULL;

	if (image->kind == GATOR_IMAGE_KERNEL || image->kind == GATOR_IMAGE_MODULE) {
		fields = kernel_entry(search, image->cookie ? image->name : GATOR_APC_KERNEL_NAME);
		return fields ? g_strdup(fields[1]) : NULL;
	}
	id = id ?: g_hash_table_lookup(search->model->build_ids, image->name);
	return id && is_id(id) ? g_strdup(id) : NULL;
}

static void note_tried(struct gator_object *object, const char *path, const char *verdict)
{
	g_autofree char *line =
		verdict ? g_strdup_printf("%s (%s)", path, verdict) : g_strdup(path);

	g_ptr_array_add(object->library.tried, g_utf8_make_valid(line, -1));
}

static char *build_id_of(Elf *elf)
{
	const void *bytes;
	ssize_t size = dwelf_elf_gnu_build_id(elf, &bytes);

	return size > 1 ? gator_build_id_text(bytes, size) : NULL;
}

static bool has_link_crc(Elf *elf, GElf_Word crc)
{
	size_t size;
	const char *bytes = elf_rawfile(elf, &size);

	return bytes && crc32_z(0, (const Bytef *)bytes, size) == crc;
}

/* Returns why @elf is not a file of the image, for g_free(); or NULL. */
static char *refusal(const struct hunt *hunt, Elf *elf)
{
	g_autofree char *found = NULL;

	if (elf_kind(elf) != ELF_K_ELF)
		return g_strdup("refused: not an ELF file");
	found = build_id_of(elf);
	if (hunt->build_id && g_strcmp0(found, hunt->build_id))
		return g_strdup_printf("refused: wrong build ID %s", found ?: "(it has none)");
	if (!hunt->build_id && hunt->object->code &&
	    !(hunt->link && has_link_crc(elf, hunt->link_crc)))
		return g_strdup("refused: no build ID or debuglink checksum shows that it matches");
	return NULL;
}

/* Takes the parts of @elf that the object still lacks. Returns whether there were any. */
static bool take_parts(struct gator_object *object, Elf *elf)
{
	Elf_Scn *section = NULL;
	size_t names = 0;

	elf_getshdrstrndx(elf, &names);
	/* A program that has lost its section headers still has its code. */
	if (!object->code && !elf_nextscn(elf, NULL))
		object->code = elf;
	while ((section = elf_nextscn(elf, section))) {
		GElf_Shdr header;
		const char *name;

		if (!gelf_getshdr(section, &header) || header.sh_type == SHT_NOBITS)
			continue;
		name = elf_strptr(elf, names, header.sh_name) ?: "";
		if (!object->code && (header.sh_flags & SHF_EXECINSTR))
			object->code = elf;
		if (!object->symtab && header.sh_type == SHT_SYMTAB)
			object->symtab = elf;
		if (!object->debug &&
		    (!strcmp(name, ".debug_info") || !strcmp(name, ".zdebug_info")))
			object->debug = elf;
	}
	return object->code == elf || object->symtab == elf || object->debug == elf;
}

/* Takes @fd. The file stays mapped, so a capture of many libraries needs no descriptors. */
static void try_descriptor(struct hunt *hunt, int fd, const char *path)
{
	struct gator_object *object = hunt->object;
	g_autofree char *refused = NULL;
	Elf *elf;

	if (fd < 0) {
		note_tried(object, path,
			   errno == ENOENT || errno == ENOTDIR ? NULL : g_strerror(errno));
		return;
	}
	elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	elf_cntl(elf, ELF_C_FDDONE);
	close(fd);
	refused = refusal(hunt, elf);
	if (refused || !take_parts(object, elf)) {
		note_tried(object, path, refused ?: "stripped");
		object->library.refused |= refused && !object->symtab;
		elf_end(elf);
		return;
	}
	note_tried(object, path, object->symtab == elf ? "used" : "stripped");
	g_ptr_array_add(object->files, elf);
	if (!hunt->build_id)
		hunt->build_id = build_id_of(elf);
	if (!hunt->link)
		hunt->link = dwelf_elf_gnu_debuglink(elf, &hunt->link_crc);
}

static bool wants_debug(const struct hunt *hunt)
{
	const struct gator_symbol_options *options = &hunt->search->options;

	return !hunt->object->symtab ||
	       (!hunt->object->debug && (!options->no_inline || options->lines));
}

static G_GNUC_PRINTF(2, 3) void try_path(struct hunt *hunt, const char *format, ...)
{
	g_autofree char *path = NULL;
	va_list arguments;

	if (hunt->object->code && !wants_debug(hunt))
		return;
	va_start(arguments, format);
	path = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	try_descriptor(hunt, gator_open_regular(path), path);
}

static void try_build_id_tree(struct hunt *hunt, const char *root)
{
	const char *id = hunt->build_id;

	if (!id)
		return;
	try_path(hunt, "%s/usr/lib/debug/.build-id/%.2s/%s.debug", root, id, id + 2);
	if (root[0])
		try_path(hunt, "%s/.build-id/%.2s/%s.debug", root, id, id + 2);
}

/* @root is empty for this machine's own files. @path is absolute and has no "..". */
static void try_root(struct hunt *hunt, const char *root, const char *path)
{
	g_autofree char *folder = g_strndup(path, strrchr(path, '/') - path);
	const char *base = strrchr(path, '/') + 1;
	const char *link;

	try_path(hunt, "%s%s", root, path);
	if (hunt->build_id && root[0] && folder[0])
		try_path(hunt, "%s/%s", root, base);
	try_build_id_tree(hunt, root);
	link = hunt->link && !strchr(hunt->link, '/') ? hunt->link : base;
	if (strcmp(link, base)) {
		try_path(hunt, "%s%s/%s", root, folder, link);
		try_path(hunt, "%s%s/.debug/%s", root, folder, link);
	}
	try_path(hunt, "%s%s/.debug/%s", root, folder, base);
	try_path(hunt, "%s/usr/lib/debug%s/%s", root, folder, link);
}

/* libdwfl asks the servers of $DEBUGINFOD_URLS, and keeps their cache. */
static void try_debuginfod(struct hunt *hunt)
{
	static char *no_folders = (char *)"";
	static const Dwfl_Callbacks callbacks = { .debuginfo_path = &no_folders };
	uint8_t id[GATOR_BUILD_ID_MAX];
	size_t size = strlen(hunt->build_id) / 2;
	Dwfl *session = dwfl_begin(&callbacks);
	Dwfl_Module *module = dwfl_report_module(session, "image", 0, 1);
	char *name = NULL;
	Elf *elf = NULL;
	int fd;

	for (size_t i = 0; i < size; i++)
		id[i] = g_ascii_xdigit_value(hunt->build_id[2 * i]) << 4 |
			g_ascii_xdigit_value(hunt->build_id[2 * i + 1]);
	if (module && !dwfl_module_report_build_id(module, id, size, 0)) {
		if (wants_debug(hunt)) {
			fd = dwfl_standard_find_debuginfo(module, NULL, "image", 0, NULL, NULL, 0,
							  &name);
			errno = ENOENT;
			try_descriptor(hunt, fd, "debuginfod, for the debug file");
			g_clear_pointer(&name, free);
		}
		if (!hunt->object->code) {
			fd = dwfl_build_id_find_elf(module, NULL, "image", 0, &name, &elf);
			elf_end(elf);
			errno = ENOENT;
			try_descriptor(hunt, fd, "debuginfod, for the executable");
			free(name);
		}
	}
	dwfl_end(session);
}

static void try_last_resorts(struct hunt *hunt, const char *path)
{
	const char *servers = hunt->search->options.offline ? NULL : g_getenv("DEBUGINFOD_URLS");

	/* Only a build ID can show that a file of this machine is the target's too. */
	if (!hunt->build_id)
		return;
	if (path)
		try_root(hunt, "", path);
	else
		try_build_id_tree(hunt, "");
	if (servers && servers[0] && (wants_debug(hunt) || !hunt->object->code))
		try_debuginfod(hunt);
}

static void try_everywhere(struct hunt *hunt, const char *path)
{
	for (char **root = hunt->search->options.sysroots; *root; root++) {
		if (path)
			try_root(hunt, *root, path);
		else
			try_build_id_tree(hunt, *root);
	}
	try_last_resorts(hunt, path);
}

void gator_search_elf(const struct gator_search *search, struct gator_object *object)
{
	struct hunt hunt = { .search = search, .object = object };
	const char *folder = search->model->folder;
	g_autofree char *path = NULL;

	if (object->library.kind == GATOR_IMAGE_FILE) {
		path = g_canonicalize_filename(object->raw_path, "/");
		if (g_str_has_suffix(path, DELETED))
			path[strlen(path) - strlen(DELETED)] = '\0';
	}
	if (is_build_id(object->id))
		hunt.build_id = g_strdup(object->id);
	if (object->id && folder)
		try_path(&hunt, "%s/%s/%s", folder, GATOR_APC_IMAGES, object->id);
	if (hunt.build_id && !object->code)
		try_path(&hunt, "%s/%s/%s", search->cache, GATOR_APC_IMAGES, object->id);
	/* Arm's gatord copies the images that a session names into the folder. */
	if (!object->id && folder && path)
		try_path(&hunt, "%s%s", folder, strrchr(path, '/'));
	try_everywhere(&hunt, path);
	object->library.build_id = hunt.build_id ?: g_strdup("");
}

Elf *gator_search_debug_file(const struct gator_search *search, struct gator_object *object,
			     const void *id, size_t size)
{
	g_autofree char *hex = gator_build_id_text(id, size);
	struct gator_object other = { .files = object->files };
	struct hunt hunt = { .search = search, .object = &other, .build_id = hex };

	other.library.tried = g_ptr_array_new_with_free_func(g_free);
	if (is_build_id(hex))
		try_everywhere(&hunt, NULL);
	g_ptr_array_unref(other.library.tried);
	return other.debug;
}

static G_GNUC_PRINTF(2, 3) void try_text(struct gator_object *object, const char *format, ...)
{
	g_autofree char *path = NULL;
	va_list arguments;

	if (object->text)
		return;
	va_start(arguments, format);
	path = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	object->text = gator_read_text(path);
	note_tried(object, path, object->text ? "used" : NULL);
}

void gator_search_text(const struct gator_search *search, struct gator_object *object)
{
	const struct gator_model *model = search->model;
	g_auto(GStrv) kernel = NULL;

	object->library.build_id = g_strdup(is_build_id(object->id) ? object->id : "");
	if (object->library.kind == GATOR_IMAGE_ANONYMOUS) {
		if (model->folder)
			try_text(object, "%s/%s/perf-%u.map", model->folder, GATOR_APC_JIT,
				 object->pid);
		for (char **root = search->options.sysroots; *root; root++)
			try_text(object, "%s/tmp/perf-%u.map", *root, object->pid);
		return;
	}
	if (object->id)
		try_text(object, "%s/%s/%s", model->folder, GATOR_APC_SYMBOLS, object->id);
	if (is_build_id(object->id))
		try_text(object, "%s/%s/%s", search->cache, GATOR_APC_SYMBOLS, object->id);
	if (object->library.kind != GATOR_IMAGE_KERNEL)
		return;
	if (object->text) {
		kernel = kernel_entry(search, GATOR_APC_KERNEL_NAME);
		object->base = g_ascii_strtoull(kernel[2], NULL, 16);
	} else if (search->options.kallsyms) {
		try_text(object, "%s", search->options.kallsyms);
	} else if (model->kernel_symbols->len) {
		object->text = g_strdup(model->kernel_symbols->str);
	}
}

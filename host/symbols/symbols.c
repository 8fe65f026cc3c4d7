// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* From stack entries to sites, and from sites to the call tree. */
#include "host/symbols/object.h"
#include "host/unwind/check.h"

#define INLINE_DEPTH_MAX 64
/* In place of an entry: the stack is cut here, though the capture has no mark. */
#define DOUBTFUL UINT32_MAX

/* For each stack entry: its call as a return address, and as a whole stack. 0 until needed. */
struct memo {
	uint32_t as_caller;
	uint32_t as_stack;
};

struct gator_symbols {
	struct gator_search search;
	GStringChunk *strings;
	GHashTable *objects_by_key;
	GPtrArray *objects;
	GPtrArray *functions;
	struct gator_object *nowhere; /* has the cut mark, and stands for cookies with no name */
	struct gator_function *cut;

	/* These hold for one generation of the model. */
	uint32_t generation;
	GPtrArray *images; /* objects, by image */
	GPtrArray *sites;
	GArray *memos;
	GArray *calls;
	struct gator_table calls_by_key;

	GPtrArray *scratch;
};

static struct gator_function *add_function(struct gator_symbols *symbols,
					   struct gator_object *object, const char *name)
{
	struct gator_function *function = g_new0(struct gator_function, 1);

	function->index = symbols->functions->len;
	function->name = g_string_chunk_insert_const(symbols->strings, name);
	function->library = &object->library;
	g_ptr_array_add(symbols->functions, function);
	return function;
}

static struct gator_object *find_object(struct gator_symbols *symbols,
					const struct gator_image *image)
{
	g_autofree char *id = gator_search_id(&symbols->search, image);
	g_autofree char *key =
		g_strdup_printf("%d %u %s %s", image->kind, image->pid, id ?: "-", image->name);
	struct gator_object *object = g_hash_table_lookup(symbols->objects_by_key, key);

	if (object)
		return object;
	object = gator_object_new(&symbols->search, image, g_steal_pointer(&id));
	object->library.index = symbols->objects->len;
	g_ptr_array_add(symbols->objects, object);
	g_hash_table_insert(symbols->objects_by_key, g_steal_pointer(&key), object);
	return object;
}

static void start_generation(struct gator_symbols *symbols)
{
	symbols->generation = symbols->search.model->generation;
	for (size_t i = 0; i < symbols->objects->len; i++)
		gator_table_clear(&((struct gator_object *)symbols->objects->pdata[i])->sites);
	g_ptr_array_set_size(symbols->images, 0);
	g_ptr_array_set_size(symbols->sites, 0);
	g_array_set_size(symbols->memos, 0);
	g_array_set_size(symbols->calls, 1);
	gator_table_clear(&symbols->calls_by_key);
}

struct gator_symbols *gator_symbols_new(const struct gator_model *model,
					const struct gator_symbol_options *options)
{
	struct gator_symbols *symbols = g_new0(struct gator_symbols, 1);

	gator_search_init(&symbols->search, model, options);
	symbols->strings = g_string_chunk_new(65536);
	symbols->objects_by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	symbols->objects = g_ptr_array_new_with_free_func(gator_object_free);
	symbols->functions = g_ptr_array_new_with_free_func(g_free);
	symbols->images = g_ptr_array_new();
	symbols->sites = g_ptr_array_new_with_free_func(g_free);
	symbols->memos = g_array_new(FALSE, TRUE, sizeof(struct memo));
	symbols->calls = g_array_new(FALSE, TRUE, sizeof(struct gator_call));
	symbols->scratch = g_ptr_array_new();
	symbols->nowhere = find_object(symbols, &(struct gator_image){ .name = "", .cookie = -1 });
	symbols->cut = add_function(symbols, symbols->nowhere, GATOR_CUT_NAME);
	start_generation(symbols);
	return symbols;
}

void gator_symbols_free(struct gator_symbols *symbols)
{
	if (!symbols)
		return;
	gator_table_clear(&symbols->calls_by_key);
	g_ptr_array_unref(symbols->scratch);
	g_array_unref(symbols->calls);
	g_array_unref(symbols->memos);
	g_ptr_array_unref(symbols->sites);
	g_ptr_array_unref(symbols->images);
	g_ptr_array_unref(symbols->functions);
	g_ptr_array_unref(symbols->objects);
	g_hash_table_unref(symbols->objects_by_key);
	g_string_chunk_free(symbols->strings);
	gator_search_clear(&symbols->search);
	g_free(symbols);
}

static struct gator_function *unknown_function(struct gator_symbols *symbols,
					       struct gator_object *object)
{
	const char *library = object->library.name;

	if (!object->unknown) {
		g_autofree char *name = object->library.kind == GATOR_IMAGE_FILE ?
						g_strdup_printf("[%s]", library) :
						g_strdup(library);

		object->unknown = add_function(symbols, object, name);
		object->unknown->unknown = true;
	}
	return object->unknown;
}

static struct gator_function *function_of(struct gator_symbols *symbols,
					  struct gator_object *object,
					  const struct gator_symbol *symbol)
{
	/* A JIT compiles one function many times, and only the name tells that it is the same. */
	bool jit = object->library.kind == GATOR_IMAGE_ANONYMOUS;
	uint64_t key =
		jit ? (uintptr_t)g_string_chunk_insert_const(symbols->strings, symbol->name) :
		      symbol->start;
	struct gator_function *function = gator_table_get(&object->functions, key);

	if (!function) {
		g_autofree char *name =
			jit ? g_utf8_make_valid(symbol->name, -1) : gator_demangle(symbol->name);
		g_autofree char *full = g_strconcat(name, symbol->stub ? "@plt" : "", NULL);

		function = add_function(symbols, object, full);
		gator_table_put(&object->functions, key, function);
	}
	return function;
}

static struct gator_function *inlined_function(struct gator_symbols *symbols,
					       struct gator_object *object, const char *raw_name)
{
	struct gator_function *function = g_hash_table_lookup(object->inlined, raw_name);

	if (!function) {
		g_autofree char *name = gator_demangle(raw_name);

		function = add_function(symbols, object, name);
		function->inlined = true;
		g_hash_table_insert(object->inlined, (char *)raw_name, function);
	}
	return function;
}

static struct gator_site *add_site(struct gator_symbols *symbols, struct gator_object *object,
				   uint64_t offset, size_t count)
{
	struct gator_site *site = g_malloc0(sizeof(*site) + count * sizeof(site->frames[0]));

	site->index = symbols->sites->len;
	site->count = count;
	site->offset = offset;
	g_ptr_array_add(symbols->sites, site);
	gator_table_put(&object->sites, offset, site);
	return site;
}

static const struct gator_site *resolve(struct gator_symbols *symbols, struct gator_object *object,
					uint64_t offset)
{
	const struct gator_symbol_options *options = &symbols->search.options;
	bool inlines = !options->no_inline && !options->late_inline;
	struct gator_source_place places[INLINE_DEPTH_MAX];
	const struct gator_symbol *symbol = NULL;
	struct gator_site *site;
	Dwarf *dwarf = NULL;
	uint64_t address;
	size_t count = 1;

	places[0] = (struct gator_source_place){ 0 };
	if (gator_object_address(object, offset, &address))
		symbol = gator_object_symbol(object, address);
	if (symbol && (inlines || options->lines))
		dwarf = gator_object_dwarf(&symbols->search, object);
	if (dwarf)
		count = gator_inlines_find(object, dwarf, address, options->lines, places,
					   inlines ? INLINE_DEPTH_MAX : 1);

	site = add_site(symbols, object, offset, count);
	for (size_t i = 0; i < count; i++) {
		struct gator_source_frame *frame = &site->frames[i];

		if (places[i].inlined)
			frame->function = inlined_function(symbols, object, places[i].inlined);
		else if (symbol)
			frame->function = function_of(symbols, object, symbol);
		else
			frame->function = unknown_function(symbols, object);
		if (places[i].file) {
			g_autofree char *file = g_utf8_make_valid(places[i].file, -1);

			frame->file = g_string_chunk_insert_const(symbols->strings, file);
			frame->line = places[i].line;
		}
	}
	return site;
}

static const struct gator_entry *entry_at(const struct gator_symbols *symbols, uint32_t index)
{
	return gator_array_at(symbols->search.model->entries, struct gator_entry, index);
}

static const struct gator_image *image_at(const struct gator_symbols *symbols, uint32_t entry)
{
	return gator_array_at(symbols->search.model->images, struct gator_image,
			      entry_at(symbols, entry)->image);
}

static bool is_kernel(const struct gator_symbols *symbols, uint32_t entry)
{
	enum gator_image_kind kind = image_at(symbols, entry)->kind;

	return kind == GATOR_IMAGE_KERNEL || kind == GATOR_IMAGE_MODULE;
}

static bool is_cut_mark(const struct gator_symbols *symbols, uint32_t index)
{
	const struct gator_entry *entry = index == DOUBTFUL ? NULL : entry_at(symbols, index);

	return !entry || (!entry->caller && !entry->offset &&
			  image_at(symbols, index)->kind == GATOR_IMAGE_ANONYMOUS);
}

static struct gator_spot spot_of(struct gator_symbols *symbols, uint32_t index)
{
	const struct gator_entry *entry = entry_at(symbols, index);
	void **object = &symbols->images->pdata[entry->image];

	if (!*object)
		*object = find_object(symbols, image_at(symbols, index));
	return (struct gator_spot){ *object, entry->offset };
}

static const struct gator_site *site_at(struct gator_symbols *symbols, struct gator_object *object,
					uint64_t offset)
{
	return gator_table_get(&object->sites, offset) ?: resolve(symbols, object, offset);
}

/* A return address may lie in the next function or line, so look at the byte before it. */
static const struct gator_site *caller_site(struct gator_symbols *symbols, uint32_t entry)
{
	const struct gator_site *before;
	struct gator_spot spot;

	if (is_cut_mark(symbols, entry)) {
		struct gator_site *site =
			gator_table_get(&symbols->nowhere->sites, UINT64_MAX) ?:
				add_site(symbols, symbols->nowhere, UINT64_MAX, 1);

		site->frames[0].function = symbols->cut;
		return site;
	}
	spot = spot_of(symbols, entry);
	before = site_at(symbols, spot.object, spot.offset - (spot.offset > 0));
	/* The kernel's entry code may set a function's first instruction as the place to return to.
	 */
	if (before->frames[0].function->unknown && is_kernel(symbols, entry))
		return site_at(symbols, spot.object, spot.offset);
	return before;
}

static void add_pc(struct gator_symbols *symbols, uint32_t entry, GPtrArray *sites)
{
	struct gator_spot spot = spot_of(symbols, entry);

	g_ptr_array_add(sites, (void *)site_at(symbols, spot.object, spot.offset));
}

static bool repeats_caller(const struct gator_symbols *symbols, uint32_t link)
{
	const struct gator_entry *entry = entry_at(symbols, link);
	const struct gator_entry *next = entry_at(symbols, entry->caller);

	return entry->caller && entry->image == next->image && entry->offset == next->offset;
}

static bool is_end(const struct gator_symbols *symbols, uint32_t entry)
{
	return !entry || is_cut_mark(symbols, entry);
}

static uint32_t heed(enum gator_check check, uint32_t next)
{
	return check == GATOR_CHECK_GO_ON ? next : check == GATOR_CHECK_CUT ? DOUBTFUL : 0;
}

/* The entry that follows the return address @entry. */
static uint32_t next_caller(struct gator_symbols *symbols, uint32_t entry)
{
	uint32_t next;

	if (is_cut_mark(symbols, entry))
		return 0;
	next = entry_at(symbols, entry)->caller;
	if (!symbols->search.model->checked_walks)
		return next;
	return heed(gator_check_caller(&symbols->search, spot_of(symbols, entry),
				       is_end(symbols, next)),
		    next);
}

/* The entry that follows the user PC @entry; @link is 0 where the stack has none. */
static uint32_t first_caller(struct gator_symbols *symbols, uint32_t entry, uint32_t link)
{
	uint32_t next = entry_at(symbols, link ?: entry)->caller;
	struct gator_spot pc = spot_of(symbols, entry), spot = spot_of(symbols, link ?: entry);
	bool repeats = link && repeats_caller(symbols, link);
	enum gator_check check;

	if (!symbols->search.model->checked_walks)
		return link && gator_link_confirmed(&symbols->search, pc, spot, repeats) ? link :
											   next;
	check = gator_check_pc(&symbols->search, pc, link ? &spot : NULL, repeats,
			       is_end(symbols, next));
	return check == GATOR_CHECK_LINK ? link : heed(check, next);
}

/*
 * Fills @sites with the kernel part and the user PC. Returns the entry
 * from which on there are only return addresses.
 */
static uint32_t read_head(struct gator_symbols *symbols, uint32_t stack, GPtrArray *sites)
{
	uint32_t at = stack, link;

	g_ptr_array_set_size(sites, 0);
	if (!stack)
		g_ptr_array_add(sites, (void *)site_at(symbols, symbols->nowhere, 0));
	for (; at && is_kernel(symbols, at); at = entry_at(symbols, at)->caller) {
		if (at == stack)
			add_pc(symbols, at, sites);
		else
			g_ptr_array_add(sites, (void *)caller_site(symbols, at));
	}
	if (!at || (at != stack && is_cut_mark(symbols, at)))
		return at;

	add_pc(symbols, at, sites);
	link = entry_at(symbols, at)->caller;
	if (!symbols->search.model->link_register || is_end(symbols, link))
		link = 0;
	return first_caller(symbols, at, link);
}

static void catch_up(struct gator_symbols *symbols)
{
	const struct gator_model *model = symbols->search.model;

	if (symbols->generation != model->generation)
		start_generation(symbols);
	if (symbols->memos->len < model->entries->len)
		g_array_set_size(symbols->memos, model->entries->len);
	if (symbols->images->len < model->images->len)
		g_ptr_array_set_size(symbols->images, model->images->len);
}

void gator_symbols_sites(struct gator_symbols *symbols, uint32_t stack, GPtrArray *sites)
{
	catch_up(symbols);
	for (uint32_t at = read_head(symbols, stack, sites); at; at = next_caller(symbols, at))
		g_ptr_array_add(sites, (void *)caller_site(symbols, at));
}

static uint32_t descend(struct gator_symbols *symbols, uint32_t caller,
			const struct gator_site *site)
{
	for (size_t i = site->count; i--;) {
		struct gator_call call = { site->frames[i].function, caller };

		caller = gator_intern(&symbols->calls_by_key, symbols->calls,
				      (uint64_t)caller << 32 | call.function->index, &call);
	}
	return caller;
}

/* Recurses no deeper than GATOR_STACK_MAX. */
static uint32_t call_of_callers(struct gator_symbols *symbols, uint32_t entry)
{
	struct memo *memo;

	if (entry == DOUBTFUL)
		return descend(symbols, 0, caller_site(symbols, entry));
	memo = gator_array_at(symbols->memos, struct memo, entry);
	if (entry && !memo->as_caller)
		memo->as_caller =
			descend(symbols, call_of_callers(symbols, next_caller(symbols, entry)),
				caller_site(symbols, entry));
	return memo->as_caller;
}

uint32_t gator_symbols_call(struct gator_symbols *symbols, uint32_t stack)
{
	struct memo *memo;
	uint32_t call;

	catch_up(symbols);
	memo = gator_array_at(symbols->memos, struct memo, stack);
	if (memo->as_stack)
		return memo->as_stack;
	call = call_of_callers(symbols, read_head(symbols, stack, symbols->scratch));
	for (size_t i = symbols->scratch->len; i--;)
		call = descend(symbols, call, symbols->scratch->pdata[i]);
	memo->as_stack = call;
	return call;
}

const struct gator_function *gator_symbols_inlined(struct gator_symbols *symbols, uint32_t stack)
{
	struct gator_source_place places[2];
	struct gator_spot spot;
	uint64_t address;
	Dwarf *dwarf;

	catch_up(symbols);
	if (!stack || symbols->search.options.no_inline)
		return NULL;
	spot = spot_of(symbols, stack);
	dwarf = gator_object_dwarf(&symbols->search, spot.object);
	if (!dwarf || !gator_object_address(spot.object, spot.offset, &address))
		return NULL;
	gator_inlines_find(spot.object, dwarf, address, false, places, G_N_ELEMENTS(places));
	return places[0].inlined ? inlined_function(symbols, spot.object, places[0].inlined) : NULL;
}

void gator_symbols_release(const struct gator_symbols *symbols)
{
	for (size_t i = 0; i < symbols->objects->len; i++)
		gator_object_release(symbols->objects->pdata[i]);
}

const GArray *gator_symbols_calls(const struct gator_symbols *symbols)
{
	return symbols->calls;
}

const GPtrArray *gator_symbols_functions(const struct gator_symbols *symbols)
{
	return symbols->functions;
}

/* A library is the first member of its object. */
const GPtrArray *gator_symbols_libraries(const struct gator_symbols *symbols)
{
	return symbols->objects;
}

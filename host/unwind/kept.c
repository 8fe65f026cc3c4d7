// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * In such a capture each file got its cookie when it was mapped. So the same records give the same
 * cookies however far their stacks are unwound, and the capture's side files still hold.
 */
#include "host/unwind/kept.h"

#include <sys/mman.h>
#include <unistd.h>

#include "host/symbols/object.h"
#include "host/unwind/unwinder.h"
#include "protocol/apc.h"
#include "protocol/compact.h"
#include "protocol/io.h"
#include "protocol/merge.h"
#include "protocol/translate.h"

#define CHUNK 65536

/* What a file held from some time on. */
struct content {
	uint64_t since;
	const char *id; /* or NULL */
};

struct replay {
	int records;
	int frames; /* -1 in the first pass, which only learns the files' IDs */
	struct gator_search search;
	GHashTable *contents; /* a GArray in time order, by the hash of a gator_file */
};

static int write_frame(void *context, const void *data, size_t size)
{
	const struct replay *replay = context;

	return replay->frames >= 0 && gator_write_all(replay->frames, data, size) ? -ENOSPC : 0;
}

static int note_id(void *context, const struct gator_file *file, uint32_t pid)
{
	struct replay *replay = context;
	GArray *contents = g_hash_table_lookup(replay->contents, &file->hash);
	struct content content = {
		file->since,
		g_hash_table_lookup(replay->search.image_ids, GINT_TO_POINTER(file->cookie)),
	};

	(void)pid;
	if (!contents) {
		contents = g_array_new(FALSE, FALSE, sizeof(content));
		g_hash_table_insert(replay->contents, g_memdup2(&file->hash, sizeof(file->hash)),
				    contents);
	}
	if (!contents->len ||
	    g_strcmp0(g_array_index(contents, struct content, contents->len - 1).id, content.id))
		g_array_append_val(contents, content);
	return 0;
}

static int identify(void *context, const struct gator_file *file, const char **id)
{
	const GArray *contents =
		g_hash_table_lookup(((struct replay *)context)->contents, &file->hash);

	for (guint i = 0; contents && i < contents->len; i++)
		if (!i || g_array_index(contents, struct content, i).since <= file->since)
			*id = g_array_index(contents, struct content, i).id;
	return 0;
}

static int decode(int fd, struct gator_sink *sink, struct gator_error *error)
{
	struct gator_decoder *decoder = gator_decoder_new(sink);
	g_autofree char *chunk = g_malloc(CHUNK);
	int result = decoder ? 0 : gator_no_memory(error);
	ssize_t size = 1;

	for (off_t offset = 0; !result && size; offset += size) {
		size = pread(fd, chunk, CHUNK, offset);
		result = size < 0 ? gator_fail_errno(error, "cannot read it") :
				    gator_decoder_feed(decoder, chunk, size, error);
	}
	if (!result && !gator_decoder_ended(decoder) && sink->advance(sink, GATOR_HORIZON_END))
		result = gator_fail(error, -EPROTO, "its last records are damaged");
	gator_decoder_free(decoder);
	return result;
}

static int run_pass(struct replay *replay, struct gator_error *error)
{
	const struct gator_translator_options translation = {
		.extended = true,
		.name_mapped = true,
		.touch_mapped = true,
		.write = write_frame,
		.sampled = replay->frames < 0 ? note_id : NULL,
		.context = replay,
	};
	struct gator_translator *translator = gator_translator_new(&translation);
	struct gator_merge *merge = translator ? gator_merge_new(gator_translator_sink(translator),
								 GATOR_MERGE_LIMIT_HOST) :
						 NULL;
	struct gator_unwinder *unwinder;
	int result;

	if (!merge) {
		gator_translator_free(translator);
		return gator_no_memory(error);
	}
	unwinder = gator_unwinder_new(&(struct gator_unwinder_options){
		gator_merge_sink(merge), replay->search.model->folder, &replay->search.options,
		identify, replay });
	result =
		decode(replay->records,
		       replay->frames < 0 ? gator_merge_sink(merge) : gator_unwinder_sink(unwinder),
		       error);
	gator_unwinder_free(unwinder);
	gator_merge_free(merge);
	gator_translator_free(translator);
	return result;
}

int gator_kept_unwind(struct gator_model **model, const struct gator_symbol_options *options,
		      struct gator_error *error)
{
	struct replay replay = { .frames = -1 };
	g_autofree char *path = NULL;
	int result;

	if (!(*model)->folder || !options->sysroots)
		return 0;
	path = g_build_filename((*model)->folder, GATOR_APC_STACKS, NULL);
	replay.records = gator_open_regular(path);
	if (replay.records < 0)
		return errno == ENOENT ? 0 : gator_fail_errno(error, "cannot open %s", path);
	gator_search_init(&replay.search, *model, options);
	replay.search.options.no_inline = false;
	replay.contents = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free,
						(GDestroyNotify)g_array_unref);

	result = run_pass(&replay, error);
	if (!result && (replay.frames = memfd_create("frames", MFD_CLOEXEC)) < 0)
		result = gator_fail_errno(error, "no memory for its frames");
	result = result ?: run_pass(&replay, error);
	g_hash_table_unref(replay.contents);
	gator_search_clear(&replay.search);
	result = result ?: gator_model_reopen(model, replay.frames, error);
	if (replay.frames >= 0)
		close(replay.frames);
	close(replay.records);
	return result ? gator_fail(error, result, "%s: %s", path, error->text) : 0;
}

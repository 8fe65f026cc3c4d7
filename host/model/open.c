// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Reads a capture folder, or a bare data file, into a model. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host/model/store.h"
#include "protocol/apc.h"
#include "protocol/frame.h"

#define FORMAT_PREFIX "gator capture "
/* Arm's gatord 9 announces up to 950, and each release has had its own hundred. */
#define NEWEST_PROTOCOL 999

static int take_captured(struct gator_store *store, const struct gator_captured *captured,
			 struct gator_error *error)
{
	struct gator_model *model = &store->model;

	if (captured->protocol > NEWEST_PROTOCOL)
		return gator_fail(error, -ENOTSUP,
				  "protocol %u is newer than this gator knows (gatord 9 at most)",
				  captured->protocol);
	model->foreign = captured->perf;
	model->target = gator_store_string(store, captured->target);
	model->rate = captured->rate;
	gator_store_cpu(store, (int64_t)captured->cores - 1);
	for (size_t i = 0; i < captured->selection.count; i++) {
		const struct gator_counter *counter = &captured->selection.counters[i];

		if (counter->key <= GATOR_BLOCK_CORE || counter->key > INT32_MAX)
			continue;
		gator_metrics_define(store, gator_metrics_get(store, counter->key), counter);
		if (counter->count && !model->trigger_key) {
			model->trigger_key = counter->key;
			model->trigger_period = counter->count;
		}
	}
	return 0;
}

int gator_model_describe(struct gator_model *model, enum gator_document kind, const void *text,
			 size_t size, struct gator_error *error)
{
	struct gator_store *store = gator_store_of(model);
	struct gator_captured captured = { 0 };
	int status;

	if (kind == GATOR_DOCUMENT_COUNTERS)
		return gator_counters_parse(&store->inventory, text, size, error);
	if (kind == GATOR_DOCUMENT_EVENTS)
		return gator_catalogue_parse(&store->inventory.catalogue, text, size, false, error);
	status = gator_captured_parse(&captured, text, size, error) ?:
			 take_captured(store, &captured, error);
	gator_selection_clear(&captured.selection);
	return status;
}

static bool has_file(const char *folder, const char *name)
{
	g_autofree char *path = g_build_filename(folder, name, NULL);

	return g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

int gator_open_regular(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	struct stat status;

	if (fd < 0 || (!fstat(fd, &status) && S_ISREG(status.st_mode)))
		return fd;
	close(fd);
	errno = EINVAL;
	return -1;
}

char *gator_read_text(const char *path)
{
	char *text = NULL;

	if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
		g_file_get_contents(path, &text, NULL, NULL);
	return text;
}

char *gator_model_side_file(const struct gator_model *model, const char *name)
{
	g_autofree char *path = model->folder ? g_build_filename(model->folder, name, NULL) : NULL;

	return path ? gator_read_text(path) : NULL;
}

static int read_document(struct gator_model *model, const char *name, enum gator_document kind,
			 struct gator_error *error)
{
	g_autofree char *path = g_build_filename(model->folder, name, NULL);
	struct gator_buffer text = { 0 };
	int status;

	if (!has_file(model->folder, name))
		return 0;
	status = gator_document_read(path, &text, error);
	if (!status) {
		status = gator_model_describe(model, kind, gator_buffer_front(&text),
					      gator_buffer_size(&text), error);
		if (status)
			gator_fail(error, status, "%s: %s", path, error->text);
	}
	gator_buffer_clear(&text);
	return status;
}

static int check_format(const struct gator_model *model, char *format, struct gator_error *error)
{
	g_autofree char *known = g_strchomp(g_strdup(GATOR_APC_FORMAT_TEXT));

	format[strcspn(format, "\r\n")] = '\0';
	if (!strcmp(format, known))
		return 0;
	if (g_str_has_prefix(format, FORMAT_PREFIX))
		return gator_fail(error, -ENOTSUP,
				  "%s has format version %.20s, and this gator reads version %s: "
				  "use a newer gator",
				  model->folder, format + strlen(FORMAT_PREFIX),
				  known + strlen(FORMAT_PREFIX));
	return gator_fail(error, -EINVAL, "%s: the file '%s' names no known format version",
			  model->folder, GATOR_APC_FORMAT);
}

struct reading {
	struct gator_model *model;
	uint64_t left; /* bytes */
};

static int feed(void *context, const void *frame, size_t size, struct gator_error *error)
{
	struct reading *reading = context;

	if (reading->left < sizeof(uint32_t) + size)
		return 1;
	reading->left -= sizeof(uint32_t) + size;
	return gator_model_feed(reading->model, frame, size, error);
}

/* Takes @fd, which may be the -1 of a failed open, and reads @most bytes at most. */
static int read_data(struct gator_model *model, const char *path, int fd, uint64_t most,
		     struct gator_error *error)
{
	int status;

	if (fd < 0)
		return gator_fail_errno(error, "cannot open %s", path);
	status = gator_frames_read(fd, feed, &(struct reading){ model, most }, error);
	close(fd);
	if (status < 0)
		return gator_fail(error, status, "%s: %s", path, error->text);
	model->cut |= status;
	return 0;
}

/* Returns the draft, open at its frames, which follow *@start bytes of the data file; or -1. */
static int open_draft(const struct gator_model *model, const char *path, uint64_t *start)
{
	g_autofree char *data = g_build_filename(model->folder, GATOR_APC_DATA, NULL);
	int fd = gator_open_regular(path);
	struct stat status;

	if (fd < 0 || (read(fd, start, sizeof(*start)) == sizeof(*start) && !stat(data, &status) &&
		       (uint64_t)status.st_size >= *start))
		return fd;
	close(fd);
	*start = UINT64_MAX;
	return -1;
}

static int read_data_files(struct gator_model *model, bool marked, struct gator_error *error)
{
	g_autofree char *draft_path = g_build_filename(model->folder, GATOR_APC_DRAFT, NULL);
	uint64_t most = UINT64_MAX;
	int draft = marked ? -1 : open_draft(model, draft_path, &most);
	int status = 0;

	for (unsigned int i = 0; !status; i++) {
		g_autofree char *path = g_strdup_printf("%s/%010u", model->folder, i);
		int fd = gator_open_regular(path);

		if (fd < 0 && errno == ENOENT && i)
			break;
		if (fd < 0 && errno == ENOENT)
			status =
				gator_fail(error, -ENOENT, "%s is not a capture: it has no file %s",
					   model->folder, GATOR_APC_DATA);
		else
			status = read_data(model, path, fd, most, error);
	}
	if (draft >= 0 && !status)
		return read_data(model, draft_path, draft, UINT64_MAX, error);
	if (draft >= 0)
		close(draft);
	return status;
}

/* @data is -1, or takes the place of the data files. */
static int read_folder(struct gator_model *model, int data, struct gator_error *error)
{
	g_autofree char *format = gator_model_side_file(model, GATOR_APC_FORMAT);
	/* Looked at first, so that a capture that ends while it is being read is not whole. */
	bool marked = has_file(model->folder, format ? GATOR_APC_COMPLETE : "captured.xml");
	int status = format ? check_format(model, format, error) : 0;

	status = status ?: read_document(model, "counters.xml", GATOR_DOCUMENT_COUNTERS, error);
	status = status ?: read_document(model, "events.xml", GATOR_DOCUMENT_EVENTS, error);
	status = status ?: read_document(model, "captured.xml", GATOR_DOCUMENT_CAPTURED, error);
	status = status		  ?:
			 data < 0 ? read_data_files(model, marked, error) :
				    read_data(model, model->folder, dup(data), UINT64_MAX, error);
	model->complete = marked && !model->cut && gator_store_of(model)->summarised;
	return status;
}

/* A bare file has no mark, but when a capture ends each CPU switches to thread 0. */
static bool all_stopped(const struct gator_model *model)
{
	for (size_t i = 0; i < model->cpus->len; i++) {
		const GArray *turns = ((const struct gator_cpu *)model->cpus->pdata[i])->turns;

		if (turns->len && g_array_index(turns, struct gator_turn, turns->len - 1).tid)
			return false;
	}
	return true;
}

static int read_bare_file(struct gator_model *model, const char *path, struct gator_error *error)
{
	int status = read_data(model, path, open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY), UINT64_MAX,
			       error);

	if (!status && !gator_store_of(model)->summarised)
		return gator_fail(error, -EINVAL, "%s is not a capture: it holds no whole frame",
				  path);
	model->complete = !model->cut && all_stopped(model);
	return status;
}

int gator_model_open(const char *path, struct gator_model **result, struct gator_error *error)
{
	g_autofree char *suffixed = g_strconcat(path, GATOR_APC_SUFFIX, NULL);
	struct gator_model *model = gator_model_new();
	int status;

	if (!g_file_test(path, G_FILE_TEST_EXISTS) && g_file_test(suffixed, G_FILE_TEST_IS_DIR))
		path = suffixed;
	if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
		model->folder = g_strdup(path);
		status = read_folder(model, -1, error);
	} else {
		status = read_bare_file(model, path, error);
	}
	if (status) {
		gator_model_free(model);
		return status;
	}
	gator_model_settle(model);
	*result = model;
	return 0;
}

int gator_model_reopen(struct gator_model **model, int fd, struct gator_error *error)
{
	char *folder = g_steal_pointer(&(*model)->folder);
	int status;

	gator_model_free(*model);
	*model = gator_model_new();
	(*model)->folder = folder;
	lseek(fd, 0, SEEK_SET);
	status = read_folder(*model, fd, error);
	gator_model_settle(*model);
	return status;
}

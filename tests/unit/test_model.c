// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The model as a live host uses it, and data files that are cut short. */
#include <sys/mman.h>
#include <unistd.h>

#include "host/model/select.h"
#include "host/symbols/symbols.h"
#include "protocol/frame.h"
#include "protocol/frame_reader.h"
#include "tests/unit/suite.h"

#define MS ((int64_t)GATOR_NS_PER_MS)
#define KEY 13
#define WINDOW 2000

/* From the sanitizer's run-time library. */
size_t __sanitizer_get_current_allocated_bytes(void);

struct stream {
	struct gator_model *model;
	GByteArray *file; /* NULL, or takes the frames too */
};

static void send_frame(struct stream *stream, const int64_t *numbers, size_t count,
		       const char *text)
{
	uint8_t frame[256], *at = frame;
	struct gator_error error;
	uint32_t size;

	for (size_t i = 0; i < count; i++)
		at = gator_pack(at, numbers[i]);
	if (text)
		at = mempcpy(gator_pack(at, strlen(text)), text, strlen(text));
	/* A Summary goes on with three clocks and no attributes. */
	if (numbers[0] == GATOR_FRAME_SUMMARY)
		at = mempcpy(at, "\0\0\0", 4);
	size = at - frame;
	if (gator_model_feed(stream->model, frame, size, &error))
		ck_abort_msg("%s", error.text);
	if (stream->file)
		g_byte_array_append(g_byte_array_append(stream->file, (uint8_t *)&size, 4), frame,
				    size);
}

#define SEND(stream, text, ...)                              \
	send_frame(stream, (const int64_t[]){ __VA_ARGS__ }, \
		   sizeof((const int64_t[]){ __VA_ARGS__ }) / sizeof(int64_t), text)

static void begin(struct stream *stream)
{
	stream->model = gator_model_new();
	SEND(stream, GATOR_SUMMARY_CHECK, GATOR_FRAME_SUMMARY, GATOR_CODE_SUMMARY);
}

/* Millisecond @n: a new thread of process 1 runs, is sampled at an address of its own, and exits.
 */
static void step(struct stream *stream, int64_t n)
{
	g_autofree char *name = g_strdup_printf("t%d", (int)n);
	int64_t time = n * MS, tid = 100 + n;

	SEND(stream, NULL, GATOR_FRAME_ACTIVITY, GATOR_CODE_ACTIVITY_LINK, time, -1, 1, tid);
	SEND(stream, name, GATOR_FRAME_NAME, 0, GATOR_CODE_THREAD_NAME, time, tid);
	SEND(stream, name, GATOR_FRAME_NAME, 0, GATOR_CODE_THREAD_NAME, time, 1);
	SEND(stream, NULL, GATOR_FRAME_SCHED, 0, GATOR_CODE_SCHED_SWITCH, time, tid, 0);
	SEND(stream, NULL, GATOR_FRAME_BACKTRACE, 0, time + 1, -1, 1, tid, 0, n, 0, 7,
	     GATOR_COOKIE_END);
	SEND(stream, NULL, GATOR_FRAME_BLOCK_COUNTER, 0, GATOR_BLOCK_TIME, time + 1, KEY, 5);
	SEND(stream, "note\n", GATOR_FRAME_ANNOTATE, 0, tid, time + 1);
	SEND(stream, NULL, GATOR_FRAME_SCHED, 0, GATOR_CODE_SCHED_EXIT, time + 2, tid);
}

struct check {
	const struct gator_model *model;
	struct gator_symbols *symbols;
	size_t seen;
};

static void check_hit(void *context, const struct gator_hit *hit)
{
	struct check *check = context;
	g_autofree char *name = g_strdup_printf("t%d", (int)(hit->time / MS));
	g_autoptr(GPtrArray) sites = g_ptr_array_new();

	gator_symbols_sites(check->symbols, hit->stack, sites);
	if (strcmp(hit->thread->name, name) || strcmp(hit->process->name, name) ||
	    hit->amounts[0] != 5 || sites->len != 2 ||
	    ((struct gator_site *)sites->pdata[0])->offset != (uint64_t)(hit->time / MS) ||
	    !gator_symbols_call(check->symbols, hit->stack))
		ck_abort_msg("the sample of %s is wrong", name);
	check->seen++;
}

START_TEST(a_window_stays_right_and_bounded)
{
	struct gator_filter filter = GATOR_FILTER_ALL;
	struct stream stream = { 0 };
	size_t early = 0, late = 0;
	struct gator_columns columns;
	struct check check;
	int64_t n = 0;

	begin(&stream);
	check.model = stream.model;
	check.symbols = gator_symbols_new(stream.model, &(struct gator_symbol_options){ 0 });
	for (int round = 1; round <= 24; round++) {
		size_t *peak = round <= 12 ? &early : &late;

		while (n < round * WINDOW)
			step(&stream, n++);
		gator_model_drop(stream.model, (n - WINDOW) * MS);
		gator_columns_find(stream.model, &columns);
		check.seen = 0;
		gator_each_sample(stream.model, &filter, &columns, check_hit, &check);
		ck_assert_uint_eq(check.seen, WINDOW);
		*peak = MAX(*peak, __sanitizer_get_current_allocated_bytes());
	}
	ck_assert_uint_lt(late, early + early / 20);
	ck_assert_uint_eq(gator_model_samples(stream.model), n);
	ck_assert_int_eq(gator_metric_total(gator_model_metric(stream.model, KEY), -1), 5 * n);
	gator_symbols_free(check.symbols);
	gator_model_free(stream.model);
}
END_TEST

START_TEST(the_anonymous_memory_of_old_processes_is_forgotten)
{
	struct stream stream = { 0 };

	begin(&stream);
	for (int64_t pid = 1; pid <= 20 * WINDOW; pid++) {
		SEND(&stream, NULL, GATOR_FRAME_BACKTRACE, 0, pid * MS, -1, pid, pid, -1, pid,
		     GATOR_COOKIE_END);
		if (pid % WINDOW == 0)
			gator_model_drop(stream.model, (pid - WINDOW) * MS);
	}
	ck_assert_uint_lt(stream.model->images->len, 4 * WINDOW);
	for (uint32_t i = 1; i < stream.model->entries->len; i++) {
		const struct gator_entry *entry =
			gator_array_at(stream.model->entries, struct gator_entry, i);

		ck_assert_uint_eq(
			g_array_index(stream.model->images, struct gator_image, entry->image).pid,
			entry->offset);
	}
	gator_model_free(stream.model);
}
END_TEST

START_TEST(a_late_name_reaches_the_symbols)
{
	struct stream stream = { 0 };
	struct gator_symbols *symbols;
	const char *names[] = { "[unknown]", "[late]" };

	begin(&stream);
	symbols = gator_symbols_new(stream.model, &(struct gator_symbol_options){ 0 });
	SEND(&stream, NULL, GATOR_FRAME_BACKTRACE, 0, 1, -1, 1, 1, 2, 64, GATOR_COOKIE_END);
	for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
		uint32_t call;

		gator_model_settle(stream.model);
		call = gator_symbols_call(symbols, 1);
		ck_assert_str_eq(
			g_array_index(gator_symbols_calls(symbols), struct gator_call, call)
				.function->name,
			names[i]);
		SEND(&stream, "/no/such/late", GATOR_FRAME_NAME, 0, GATOR_CODE_COOKIE_NAME, 2);
	}
	gator_symbols_free(symbols);
	gator_model_free(stream.model);
}
END_TEST

static int count_frame(void *count, G_GNUC_UNUSED const void *frame, G_GNUC_UNUSED size_t size,
		       G_GNUC_UNUSED struct gator_error *error)
{
	++*(size_t *)count;
	return 0;
}

START_TEST(a_file_cut_anywhere_gives_its_whole_frames)
{
	g_autoptr(GByteArray) file = g_byte_array_new();
	struct stream stream = { .file = file };
	int fd = memfd_create("data", 0);
	size_t whole = 0, boundary = 0;
	struct gator_error error;

	begin(&stream);
	for (int n = 0; n < 3; n++)
		step(&stream, n);
	gator_model_free(stream.model);
	for (size_t length = 1; length <= file->len; length++) {
		size_t count = 0;

		ck_assert_int_eq(pwrite(fd, file->data, length, 0), length);
		if (length == boundary + 4 + file->data[boundary]) {
			boundary = length;
			whole++;
		}
		lseek(fd, 0, SEEK_SET);
		ck_assert_int_eq(gator_frames_read(fd, count_frame, &count, &error),
				 length != boundary);
		ck_assert_uint_eq(count, whole);
	}
	ck_assert_uint_eq(whole, 25);
	close(fd);
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("model");
	TCase *cases = tcase_create("model");

	tcase_set_timeout(cases, 120);
	tcase_add_test(cases, a_window_stays_right_and_bounded);
	tcase_add_test(cases, the_anonymous_memory_of_old_processes_is_forgotten);
	tcase_add_test(cases, a_late_name_reaches_the_symbols);
	tcase_add_test(cases, a_file_cut_anywhere_gives_its_whole_frames);
	suite_add_tcase(suite, cases);
	return suite;
}

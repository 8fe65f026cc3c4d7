// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The collector and the agent's side of fetching, joined without a link. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "daemon/fetch/fetch.h"
#include "daemon/source.h"
#include "protocol/collector.h"
#include "protocol/io.h"
#include "tests/unit/scratch.h"
#include "tests/unit/suite.h"

#define PROGRAM "/bin/true"
#define GONE_PID 0x7ffffff0

static struct gator_error error;
static struct gator_apc *apc;
static struct gator_fetch *fetch;
static struct gator_collector *collector;
static GString *reasons;
static unsigned int file_reads;
static unsigned int changes;
static int32_t next_cookie;

static int count_changes(struct gator_sink *sink, uint32_t stream, const void *records, size_t size)
{
	(void)sink;
	(void)stream;
	changes += size && ((const struct gator_record *)records)->type == GATOR_RECORD_CHANGED;
	return 0;
}

static struct gator_sink behind_fetch = { .push = count_changes };

static int send_request(void *context, const struct gator_fetch_request *request)
{
	(void)context;
	file_reads += request->verb == GATOR_FETCH_READ && request->object == GATOR_FETCH_FILE;
	return gator_fetch_request(fetch, request, sizeof(*request), &error);
}

static void missed(void *context, const struct gator_wanted *wanted, const char *reason)
{
	(void)context;
	(void)wanted;
	g_string_append(reasons, reason);
}

static void set_up(void)
{
	struct gator_collector_options options = { .send = send_request, .missed = missed };

	scratch_enter();
	ck_assert(!gator_apc_create(&(struct gator_apc_options){ .path = "c" }, &apc, &error));
	ck_assert(!gator_apc_commit(apc, &error));
	options.apc = apc;
	fetch = gator_fetch_new();
	collector = gator_collector_new(&options);
	reasons = g_string_new(NULL);
	file_reads = changes = 0;
	next_cookie = 2;
}

static void tear_down(void)
{
	gator_collector_free(collector);
	gator_fetch_free(fetch);
	gator_apc_close(apc);
	g_string_free(reasons, TRUE);
	scratch_leave();
}

static void exchange(void)
{
	ck_assert(!gator_collector_step(collector, &error));
	while (gator_fetch_busy(fetch)) {
		const uint8_t *reply;
		size_t size = gator_fetch_step(fetch, &reply);

		ck_assert(!size || !gator_collector_receive(collector, reply, size, &error));
		ck_assert(!gator_collector_step(collector, &error));
	}
	ck_assert(!gator_collector_busy(collector));
}

static void finish(void)
{
	ck_assert(!gator_collector_finish(collector));
	exchange();
}

/* Writes in place, so an existing file keeps its inode. */
static void copy(const char *from, const char *to)
{
	int source = open(from, O_RDONLY | O_CLOEXEC);
	int fd = open(to, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0700);

	ck_assert(source >= 0 && fd >= 0 && !gator_copy_all(fd, source));
	close(source);
	close(fd);
}

static struct gator_file *describe(const char *name)
{
	g_autofree char *path = g_canonicalize_filename(name, NULL);
	struct gator_file *file = g_malloc0(sizeof(*file) + strlen(path) + 1);
	struct stat status;

	ck_assert(!stat(path, &status));
	file->hash = file->inode = status.st_ino;
	file->major = major(status.st_dev);
	file->minor = minor(status.st_dev);
	file->kind = GATOR_MAPPING_FILE;
	file->cookie = next_cookie++;
	memcpy(file->path, path, strlen(path));
	return file;
}

static void show_agent(const struct gator_record *record)
{
	ck_assert(!gator_sink_put(gator_fetch_precede(fetch, &behind_fetch), GATOR_STREAM_CPU0,
				  record));
}

/* As by a process that has ended before the agent hears of it. */
static void map(const struct gator_file *file)
{
	size_t size = sizeof(struct gator_mapping) + strlen(file->path) + 1;
	g_autofree struct gator_mapping *mapping = g_malloc0(gator_record_align(size));

	gator_record_init(&mapping->head, GATOR_RECORD_MAPPING, size, GONE_PID, gator_now());
	mapping->pid = GONE_PID;
	mapping->kind = file->kind;
	mapping->inode = file->inode;
	mapping->major = file->major;
	mapping->minor = file->minor;
	memcpy(mapping->path, file->path, strlen(file->path));
	show_agent(&mapping->head);
}

static struct gator_file *run_copy(const char *name)
{
	struct gator_file *file;

	copy(PROGRAM, name);
	file = describe(name);
	map(file);
	return file;
}

static void sample_self(bool in_kernel)
{
	g_autofree struct gator_sample *sample = g_malloc0(sizeof(*sample) + 16);

	gator_record_init(&sample->head, GATOR_RECORD_SAMPLE, sizeof(*sample) + 16, getpid(), 1);
	sample->pid = getpid();
	sample->user = 1;
	sample->kernel = in_kernel;
	show_agent(&sample->head);
}

/* The program's build ID by a tool that is not ours. */
static char *program_id(void)
{
	g_autofree char *notes = NULL;
	const char *id;

	ck_assert(g_spawn_command_line_sync("readelf -n " PROGRAM, &notes, NULL, NULL, NULL));
	id = strstr(notes, "Build ID: ");
	ck_assert_ptr_nonnull(id);
	id += strlen("Build ID: ");
	return g_strndup(id, strcspn(id, "\n"));
}

static void expect_program_stored(void)
{
	g_autofree char *id = program_id();
	g_autofree char *path = g_strconcat("c.apc/images/", id, NULL);
	g_autoptr(GMappedFile) stored = g_mapped_file_new(path, FALSE, NULL);
	g_autoptr(GMappedFile) original = g_mapped_file_new(PROGRAM, FALSE, NULL);

	ck_assert_msg(stored, "not stored: %s", reasons->str);
	ck_assert_uint_eq(g_mapped_file_get_length(stored), g_mapped_file_get_length(original));
	ck_assert(!memcmp(g_mapped_file_get_contents(stored), g_mapped_file_get_contents(original),
			  g_mapped_file_get_length(original)));
	ck_assert_uint_eq(scratch_count("c.apc/images"), 1);
}

START_TEST(ids_are_saved_at_once_and_each_image_is_read_once_at_the_end)
{
	g_autofree struct gator_file *first = run_copy("first");
	g_autofree struct gator_file *second = run_copy("second");
	g_autofree char *id = program_id();
	g_autofree char *index = g_strdup_printf("2 %s\n3 %s\n", id, id);

	ck_assert(!gator_collector_add(collector, first) &&
		  !gator_collector_add(collector, second));
	exchange();
	scratch_expect("c.apc/images.txt", index);
	ck_assert_uint_eq(file_reads, 0);
	finish();
	expect_program_stored();
	ck_assert_uint_eq(file_reads, 1);
}
END_TEST

START_TEST(a_replaced_file_is_still_fetched)
{
	g_autofree struct gator_file *file = run_copy("app");

	ck_assert(!unlink("app"));
	copy("/bin/false", "app");
	ck_assert(!gator_collector_add(collector, file));
	finish();
	expect_program_stored();
}
END_TEST

START_TEST(an_overwritten_file_is_not_passed_off)
{
	g_autofree struct gator_file *file = run_copy("app");

	ck_assert(!gator_collector_add(collector, file));
	exchange();
	copy("/bin/false", "app");
	finish();
	ck_assert_uint_eq(scratch_count("c.apc/images"), 0);
	ck_assert_ptr_nonnull(strstr(reasons->str, "overwritten"));
}
END_TEST

START_TEST(a_change_between_runs_is_told_once)
{
	g_autofree struct gator_file *file = run_copy("app");

	ck_assert(!gator_collector_add(collector, file));
	exchange();
	map(file);
	ck_assert_uint_eq(changes, 0);
	g_usleep(20000); /* a file's times move in ticks */
	copy("/bin/false", "app");
	map(file);
	map(file);
	ck_assert_uint_eq(changes, 1);
}
END_TEST

START_TEST(an_old_cookie_does_not_get_the_new_identity)
{
	g_autofree struct gator_file *old = run_copy("app");
	g_autofree struct gator_file *new = describe("app");
	g_autofree char *id = program_id();
	g_autofree char *index = g_strdup_printf("3 %s\n", id);

	old->since = gator_now();
	g_usleep(20000);
	copy(PROGRAM, "app");
	map(new);
	new->since = gator_now();
	map(new);
	ck_assert_uint_eq(changes, 1);
	ck_assert(!gator_collector_add(collector, old) && !gator_collector_add(collector, new));
	exchange();
	scratch_expect("c.apc/images.txt", index);
	ck_assert_ptr_nonnull(strstr(reasons->str, "overwritten"));
}
END_TEST

START_TEST(only_elf_files_that_were_seen_mapped_are_given_out)
{
	g_autofree struct gator_file *unseen = describe(PROGRAM);
	g_autofree struct gator_file *text = NULL;
	g_autofree struct gator_file *swapped = NULL;

	scratch_put("text",
		    "A file that is long enough to hold the header of an ELF file, but does not.");
	text = describe("text");
	map(text);
	/* The path leads to an ELF file, but not to the inode that was mapped. */
	copy(PROGRAM, "app");
	swapped = describe("app");
	ck_assert(!rename("app", "moved") && !symlink(PROGRAM, "app"));
	map(swapped);

	ck_assert(!gator_collector_add(collector, unseen) &&
		  !gator_collector_add(collector, text) &&
		  !gator_collector_add(collector, swapped));
	finish();
	ck_assert(!scratch_exists("c.apc/images") && !scratch_exists("c.apc/images.txt"));
	ck_assert_ptr_nonnull(strstr(reasons->str, "did not see it mapped"));
}
END_TEST

START_TEST(an_unwinder_gets_an_image_during_the_capture)
{
	g_autofree struct gator_file *file = run_copy("app");
	g_autofree struct gator_file *unseen = describe(PROGRAM);
	const char *id = NULL;

	ck_assert_int_eq(gator_collector_demand(collector, file, &id), -EAGAIN);
	ck_assert_int_eq(gator_collector_demand(collector, unseen, &id), -EAGAIN);
	exchange();
	ck_assert_int_eq(gator_collector_demand(collector, unseen, &id), -ENOENT);
	ck_assert_ptr_null(id);
	ck_assert_int_eq(gator_collector_demand(collector, file, &id), 0);
	ck_assert_ptr_nonnull(id);
	expect_program_stored();
}
END_TEST

START_TEST(many_files_hold_few_descriptors_and_all_arrive)
{
	unsigned int before = scratch_count("/proc/self/fd");

	for (int i = 0; i < 600; i++) {
		g_autofree char *name = g_strdup_printf("app%d", i);
		g_autofree struct gator_file *file = run_copy(name);

		ck_assert(!gator_collector_add(collector, file));
	}
	finish();
	ck_assert_uint_lt(scratch_count("/proc/self/fd"), before + 460);
	ck_assert_str_eq(reasons->str, "");
	expect_program_stored();
}
END_TEST

START_TEST(a_jit_map_must_be_a_regular_file_of_a_sampled_process)
{
	enum {
		GOOD,
		NOT_SAMPLED,
		LINK
	};
	g_autofree char *path = g_strdup_printf("/tmp/perf-%d.map", getpid());
	g_autofree char *saved = g_strdup_printf("c.apc/jit/perf-%d.map", getpid());
	g_autofree char *other = g_canonicalize_filename("other", NULL);

	scratch_put(_i == LINK ? other : path, "1000 10 compiled\n");
	ck_assert(_i != LINK || !symlink(other, path));
	if (_i != NOT_SAMPLED)
		sample_self(false);
	finish();
	unlink(path);
	if (_i == GOOD)
		scratch_expect(saved, "1000 10 compiled\n");
	else
		ck_assert(!scratch_exists(saved));
}
END_TEST

START_TEST(kernel_symbols_count_from_stext_or_are_absent)
{
	g_autofree char *index = NULL;
	g_autofree char *symbols = NULL;
	g_autofree char *path = NULL;
	g_auto(GStrv) words = NULL;

	sample_self(true);
	finish();
	if (!g_file_get_contents("c.apc/kernel.txt", &index, NULL, NULL)) {
		ck_assert_ptr_nonnull(strstr(reasons->str, "hides kernel addresses"));
		ck_assert(!scratch_exists("c.apc/symbols"));
		return;
	}
	words = g_strsplit(index, " ", 0);
	ck_assert_str_eq(words[0], GATOR_APC_KERNEL_NAME);
	ck_assert_str_ne(words[2], "0");
	path = g_strconcat("c.apc/symbols/", words[1], NULL);
	ck_assert(g_file_get_contents(path, &symbols, NULL, NULL));
	ck_assert(g_regex_match_simple("^0 T _stext$", symbols, G_REGEX_MULTILINE, 0));
	ck_assert_ptr_nonnull(strstr(symbols, " T schedule\n"));
}
END_TEST

START_TEST(replies_out_of_place_are_refused)
{
	uint8_t reply[1 + sizeof(struct gator_fetch_identity)] = { GATOR_FETCH_DATA };
	const struct gator_fetch_identity too_long = { .id.size = GATOR_BUILD_ID_MAX + 1 };

	ck_assert_int_eq(gator_collector_receive(collector, reply, 2, &error), -EPROTO);
	ck_assert(!gator_collector_step(collector, &error));
	ck_assert_int_eq(gator_collector_receive(collector, reply, 2, &error), -EPROTO);
	reply[0] = GATOR_FETCH_IDENTITY;
	memcpy(reply + 1, &too_long, sizeof(too_long));
	ck_assert_int_eq(gator_collector_receive(collector, reply, sizeof(reply), &error), -EPROTO);
	ck_assert_int_eq(gator_fetch_request(fetch, reply, 3, &error), -EPROTO);
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("fetch");
	TCase *tests = tcase_create("fetch");

	tcase_add_checked_fixture(tests, set_up, tear_down);
	tcase_set_timeout(tests, 60);
	tcase_add_test(tests, ids_are_saved_at_once_and_each_image_is_read_once_at_the_end);
	tcase_add_test(tests, a_replaced_file_is_still_fetched);
	tcase_add_test(tests, an_overwritten_file_is_not_passed_off);
	tcase_add_test(tests, an_old_cookie_does_not_get_the_new_identity);
	tcase_add_test(tests, a_change_between_runs_is_told_once);
	tcase_add_test(tests, only_elf_files_that_were_seen_mapped_are_given_out);
	tcase_add_test(tests, an_unwinder_gets_an_image_during_the_capture);
	tcase_add_test(tests, many_files_hold_few_descriptors_and_all_arrive);
	tcase_add_loop_test(tests, a_jit_map_must_be_a_regular_file_of_a_sampled_process, 0, 3);
	tcase_add_test(tests, kernel_symbols_count_from_stext_or_are_absent);
	tcase_add_test(tests, replies_out_of_place_are_refused);
	suite_add_tcase(suite, tests);
	return suite;
}

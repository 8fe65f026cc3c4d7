// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "protocol/apc.h"
#include "tests/unit/scratch.h"
#include "tests/unit/suite.h"

static struct gator_error error;

static struct gator_apc *create(const char *path, bool force, bool sync)
{
	const struct gator_apc_options options = {
		.path = path,
		.force = force,
		.sync = sync,
		.captured = "<captured/>",
	};
	struct gator_apc *apc;

	ck_assert_msg(!gator_apc_create(&options, &apc, &error), "%s", error.text);
	return apc;
}

static void record(const char *path, bool force, const char *data)
{
	struct gator_apc *apc = create(path, force, false);

	ck_assert_int_eq(gator_apc_commit(apc, &error), 0);
	ck_assert_int_eq(gator_apc_write(apc, data, strlen(data)), 0);
	ck_assert_int_eq(gator_apc_complete(apc, &error), 0);
	gator_apc_close(apc);
}

static void expect_refusal(const char *path, bool force, const char *reason)
{
	ck_assert_int_lt(gator_apc_check(path, force, &error), 0);
	ck_assert_msg(strstr(error.text, reason), "%s", error.text);
}

static mode_t mode_of(const char *path)
{
	struct stat status;

	ck_assert_int_eq(stat(path, &status), 0);
	return status.st_mode & 0777;
}

START_TEST(documents_come_first_and_the_mark_last)
{
	struct gator_apc *apc;

	umask(0);
	apc = create("run/", false, _i);
	ck_assert(!scratch_exists("run.apc"));
	ck_assert_int_eq(gator_apc_commit(apc, &error), 0);
	scratch_expect("run.apc/format", GATOR_APC_FORMAT_TEXT);
	scratch_expect("run.apc/captured.xml", "<captured/>");

	ck_assert_int_eq(gator_apc_write(apc, "data", 4), 0);
	ck_assert_int_eq(gator_apc_flush(apc, &error), 0);
	ck_assert_int_eq(gator_apc_append(apc, GATOR_APC_IMAGE_INDEX, "2 ab\n", 5, &error), 0);
	ck_assert_int_eq(gator_apc_append(apc, GATOR_APC_IMAGE_INDEX, "3 cd\n", 5, &error), 0);
	ck_assert_int_eq(gator_apc_set_status(apc, W_EXITCODE(3, 0), &error), 0);
	scratch_expect("run.apc/0000000000", "data");
	scratch_expect("run.apc/images.txt", "2 ab\n3 cd\n");
	scratch_expect("run.apc/status", "exit 3\n");
	ck_assert(!scratch_exists("run.apc/complete"));

	ck_assert_int_eq(gator_apc_complete(apc, &error), 0);
	gator_apc_close(apc);
	ck_assert(scratch_exists("run.apc/complete"));
	ck_assert_uint_eq(mode_of("run.apc"), 0700);
	ck_assert_uint_eq(mode_of("run.apc/0000000000"), 0600);
	ck_assert_uint_eq(scratch_count("."), 1);
}
END_TEST

START_TEST(only_force_replaces_a_capture)
{
	record("run.apc", false, "old");
	scratch_put("run.apc/stale", "");
	expect_refusal("run.apc", false, "--force");
	expect_refusal("run", false, "--force");
	record("run.apc", true, "new");
	scratch_expect("run.apc/0000000000", "new");
	ck_assert(!scratch_exists("run.apc/stale"));
	ck_assert_uint_eq(scratch_count("."), 1);
}
END_TEST

START_TEST(force_replaces_nothing_else)
{
	struct gator_apc *running = create("running.apc", false, false);

	ck_assert_int_eq(gator_apc_commit(running, &error), 0);
	record("real.apc", false, "old");
	scratch_put("file.apc", "mine");
	ck_assert(!mkdir("folder.apc", 0700) && !symlink("real.apc", "link.apc"));
	scratch_put("folder.apc/thesis", "mine");

	expect_refusal("file.apc", true, "not a capture");
	expect_refusal("folder.apc", true, "not a capture");
	expect_refusal("link.apc", true, "not a capture");
	expect_refusal("running.apc", true, "being recorded");
	expect_refusal("absent/run.apc", true, "No such file");
	expect_refusal(".", true, "no name");
	gator_apc_close(running);
}
END_TEST

START_TEST(a_failed_start_leaves_the_old_capture_and_no_litter)
{
	record("run.apc", false, "old");
	gator_apc_close(create("run.apc", true, true));
	scratch_expect("run.apc/0000000000", "old");
	ck_assert_uint_eq(scratch_count("."), 1);
}
END_TEST

START_TEST(a_capture_that_appears_meanwhile_survives)
{
	struct gator_apc *late = create("run.apc", false, false);

	record("run.apc", false, "first");
	ck_assert_int_eq(gator_apc_commit(late, &error), -EEXIST);
	gator_apc_close(late);
	scratch_expect("run.apc/0000000000", "first");
	ck_assert_uint_eq(scratch_count("."), 1);
}
END_TEST

START_TEST(a_failed_write_is_never_marked_complete)
{
	static const char frame[50000];
	struct gator_apc *apc = create("run.apc", false, false);
	struct rlimit limit;

	ck_assert_int_eq(gator_apc_commit(apc, &error), 0);
	signal(SIGXFSZ, SIG_IGN);
	getrlimit(RLIMIT_FSIZE, &limit);
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){ sizeof(frame) / 2, limit.rlim_max });
	gator_apc_write(apc, frame, sizeof(frame));
	ck_assert_int_eq(gator_apc_flush(apc, &error), -EFBIG);
	ck_assert_ptr_nonnull(strstr(error.text, "run.apc/0000000000"));

	/* With room again, a later frame would follow half of one. */
	setrlimit(RLIMIT_FSIZE, &limit);
	ck_assert_int_eq(gator_apc_write(apc, frame, 1), -EFBIG);
	ck_assert_int_eq(gator_apc_complete(apc, &error), -EFBIG);
	gator_apc_close(apc);
	ck_assert(!scratch_exists("run.apc/complete"));
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("apc");
	TCase *tests = tcase_create("writer");

	tcase_add_checked_fixture(tests, scratch_enter, scratch_leave);
	tcase_set_timeout(tests, 60);
	tcase_add_loop_test(tests, documents_come_first_and_the_mark_last, 0, 2);
	tcase_add_test(tests, only_force_replaces_a_capture);
	tcase_add_test(tests, force_replaces_nothing_else);
	tcase_add_test(tests, a_failed_start_leaves_the_old_capture_and_no_litter);
	tcase_add_test(tests, a_capture_that_appears_meanwhile_survives);
	tcase_add_test(tests, a_failed_write_is_never_marked_complete);
	suite_add_tcase(suite, tests);
	return suite;
}

// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The annotation source, its filter and gator_annotate.h, over sockets that the tests name. */
#include <poll.h>
#include <stdio.h>
#include <sys/wait.h>

#include "daemon/annotate/annotate.h"
#include "daemon/annotate/filter.h"
#include "tests/unit/suite.h"

/* The header takes a literal, so this name has a fixed length. */
static char socket_name[] = "gator-test-0000000000";
#define GATOR_ANNOTATE_ADDRESS socket_name
#include "include/gator_annotate.h"

#define STREAMS 8
#define OPENING "ANNOTATE 5\n\1\0\0\0\1\0\0\0\0"

static struct gator_source *source;
static struct gator_plan plan;
static struct gator_error error;

static struct {
	struct gator_annotation_stream streams[STREAMS];
	uint64_t kept[STREAMS];
	uint64_t lost;
	int closed;
	uint32_t last_pid;
	char text[512]; /* the first annotations */
} seen;

static int note(void *context, const struct gator_annotation *a)
{
	size_t used = strlen(seen.text);
	struct gator_span text = a->kind == GATOR_ANNOTATION_COUNTER ? a->counter.name : a->text;

	++*(uint64_t *)context;
	seen.last_pid = a->pid;
	if (used + 64 < sizeof(seen.text))
		snprintf(seen.text + used, 64, " %d:%lld:%.*s", a->kind,
			 (long long)(a->channel + a->value + a->counter.class), (int)text.size,
			 text.size ? text.data : "");
	return 0;
}

static int take(struct gator_sink *sink, uint32_t stream, const void *records, size_t size)
{
	const struct gator_record *record;

	(void)sink;
	(void)stream;
	gator_for_each_record(record, records, size) {
		const struct gator_values *values = (const void *)record;
		const struct gator_bytes *bytes = (const void *)record;

		if (!gator_record_valid(record, size))
			ck_abort();
		if (record->type == GATOR_RECORD_VALUES &&
		    values->values[0].key == GATOR_KEY_LOST_EVENTS)
			seen.lost += values->values[0].value;
		else if (!bytes->size)
			seen.closed++;
		else
			gator_annotation_feed(&seen.streams[bytes->id], bytes->bytes, bytes->size,
					      note, &seen.kept[bytes->id]);
	}
	return 0;
}

static void drain(void)
{
	struct gator_sink sink = { .push = take };
	uint64_t horizon = gator_now();

	ck_assert_int_eq(source->ops->drain(source, &sink, &horizon, &error), 0);
}

static void start(void)
{
	ck_assert_int_eq(source->ops->start(source, &plan, &error), 0);
}

static void finish(void)
{
	source->ops->stop(source);
	drain();
	source->ops->release(source);
	for (int i = 0; i < STREAMS; i++) {
		ck_assert_uint_eq(seen.streams[i].damaged, 0);
		gator_annotation_stream_clear(&seen.streams[i]);
	}
}

static void set_up(void)
{
	snprintf(socket_name, sizeof(socket_name), "gator-test-%010u", (unsigned int)getpid());
	plan.system_wide = true;
	source = gator_annotate_new(socket_name);
}

static void tear_down(void)
{
	source->ops->destroy(source);
}

static int connect_to(const char *suffix)
{
	struct sockaddr_un to = { .sun_family = AF_UNIX };
	int length =
		snprintf(to.sun_path + 1, sizeof(to.sun_path) - 1, "%s%s", socket_name, suffix);
	int fd = socket(AF_UNIX, SOCK_STREAM, 0);

	ck_assert_int_eq(connect(fd, (struct sockaddr *)&to,
				 offsetof(struct sockaddr_un, sun_path) + 1 + length),
			 0);
	return fd;
}

static bool would_wake(int milliseconds)
{
	return poll(&(struct pollfd){ source->fd, POLLIN, 0 }, 1, milliseconds);
}

START_TEST(the_header_sends_markers_ranges_and_counters)
{
	start();
	errno = EDOM;
	gator_annotate_marker("m");
	{
		GATOR_ANNOTATE_SCOPE("outer");
		GATOR_ANNOTATE_SCOPE("inner");
	}
	gator_annotate_counter("c", -5);
	gator_annotate_counter("c", 1LL << 40);
	gator_annotate_count("c", 1);
	ck_assert_int_eq(errno, EDOM);
	finish();
	ck_assert_str_eq(
		seen.text,
		" 6:0:m 1:0:outer 1:1:inner 1:1: 1:0: 8:2:c 9:-5: 9:1099511627776: 8:4:c 9:1:");
	ck_assert_uint_eq(seen.last_pid, getpid());

	/* The next capture gets the first annotation, and the definition again. */
	*seen.text = '\0';
	start();
	gator_annotate_counter("c", 7);
	finish();
	ck_assert_str_eq(seen.text, " 8:2:c 9:7:");
	gator_annotate_marker("nobody listens");
	ck_assert(!gator_annotate_enabled());
}
END_TEST

static void *mark(void *text)
{
	gator_annotate_marker(text);
	return NULL;
}

/* Returns the pid of a child that has annotated and has not been reaped. */
static pid_t mark_in_child(void)
{
	pid_t child = fork();
	siginfo_t info;

	if (!child) {
		gator_annotate_marker("child");
		_exit(0);
	}
	waitid(P_PID, child, &info, WEXITED | WNOWAIT);
	return child;
}

START_TEST(threads_and_children_have_their_own_connections)
{
	pthread_t thread;
	pid_t child;

	start();
	gator_annotate_marker("before");
	pthread_create(&thread, NULL, mark, (char *)"thread");
	pthread_join(thread, NULL);
	drain();
	gator_annotate_marker("after");
	drain();
	child = mark_in_child();
	finish();
	ck_assert_uint_eq(seen.last_pid, child);
	ck_assert_int_eq(seen.closed, 3);
	ck_assert_uint_eq(seen.kept[0] + seen.kept[1] + seen.kept[2], 4);
}
END_TEST

START_TEST(a_capture_of_some_processes_takes_only_theirs)
{
	pid_t profiled = _i ? getpid() : fork();

	if (!profiled)
		_exit(0);
	plan = (struct gator_plan){ .pids = &profiled, .pid_count = 1 };
	start();
	if (_i)
		mark_in_child();
	else
		gator_annotate_marker("stranger");
	finish();
	ck_assert_str_eq(seen.text, _i ? " 6:0:child" : "");
	ck_assert_uint_eq(seen.lost, 0);
}
END_TEST

START_TEST(an_unread_socket_never_blocks_and_drops_are_counted)
{
	const uint64_t sent = 50000;

	start();
	for (uint64_t i = 0; i < sent; i++)
		gator_annotate_marker("flood");
	while (!gator_annotate_flush())
		_i ? source->ops->discard(source) : drain();
	finish();
	ck_assert_uint_gt(seen.lost, 0);
	ck_assert_uint_gt(seen.kept[0], 5000);
	ck_assert_uint_eq(seen.kept[0] + seen.lost, sent);
}
END_TEST

START_TEST(waiting_applications_hear_of_each_capture)
{
	int parent = connect_to("-parent");
	char byte;

	close(connect_to("-parent"));
	for (int i = 0; i < 2; i++) {
		ck_assert_int_eq(recv(parent, &byte, 1, MSG_DONTWAIT), -1);
		start();
		ck_assert_int_eq(recv(parent, &byte, 1, MSG_DONTWAIT), 1);
		finish();
	}
	close(parent);
}
END_TEST

START_TEST(it_goes_quiet_and_closes_what_is_not_annotations)
{
	int fd;

	start();
	ck_assert(!would_wake(0));
	fd = connect_to("");
	ck_assert_int_eq(write(fd, "GET / HTTP/1.1\r\nHost: x\r\n", 25), 25);
	gator_annotate_marker("m");
	ck_assert(would_wake(0));
	drain();
	ck_assert(would_wake(30000));
	drain();
	ck_assert(!would_wake(50));
	ck_assert_int_eq(read(fd, &(char){ 0 }, 1), 0);
	close(fd);
	finish();
	ck_assert_str_eq(seen.text, " 6:0:m");
}
END_TEST

START_TEST(a_second_gatord_carries_on_without)
{
	struct gator_source *second = gator_annotate_new(socket_name);
	struct gator_inventory inventory = { 0 };

	start();
	ck_assert_int_eq(second->ops->describe(second, &inventory, &error), 0);
	ck_assert_uint_eq(inventory.warning_count, 1);
	ck_assert_int_eq(second->ops->start(second, &plan, &error), 0);
	ck_assert_int_eq(second->fd, -1);
	second->ops->destroy(second);
	gator_inventory_clear(&inventory);
	finish();
}
END_TEST

static void feed(struct gator_filter *filter, struct gator_filter_stream *stream, const void *bytes,
		 size_t size, unsigned int *seed)
{
	for (size_t at = 0, part; at < size; at += part) {
		part = 1 + rand_r(seed) % (at < 8 ? 4 : GATOR_FILTER_CHUNK);
		part = part < size - at ? part : size - at;
		if (gator_filter_feed(filter, stream, (const uint8_t *)bytes + at, part) ||
		    gator_filter_report_loss(filter))
			ck_abort();
		take(NULL, 0, gator_buffer_front(&filter->records),
		     gator_buffer_size(&filter->records));
		gator_buffer_consume(&filter->records, gator_buffer_size(&filter->records));
	}
}

START_TEST(a_flood_keeps_to_its_budget_and_spares_a_modest_sender)
{
	enum {
		SIZE = 5000,
		MESSAGES = 4000,
		SECONDS = 2
	};
	static const uint8_t flood[SIZE] = { 6, (SIZE - 5) % 256, (SIZE - 5) / 256 };
	struct gator_filter_stream streams[2] = { 0 };
	struct gator_filter filter;
	unsigned int seed = 1;

	gator_filter_init(&filter, 0);
	for (int i = 0; i < 2; i++)
		feed(&filter, &streams[i], OPENING, sizeof(OPENING) - 1, &seed);
	for (int i = 0; i < MESSAGES; i++) {
		gator_filter_tick(&filter, SECONDS * GATOR_NS_PER_S / MESSAGES * i);
		feed(&filter, &streams[0], flood, SIZE, &seed);
		if (i % 4 == 0)
			feed(&filter, &streams[1], "\6\2\0\0\0\1x", 7, &seed);
	}
	ck_assert_uint_eq(seen.kept[1], MESSAGES / 4);
	ck_assert_uint_eq(seen.kept[0] + seen.lost, MESSAGES);
	ck_assert_uint_le(seen.kept[0] * SIZE,
			  GATOR_ANNOTATE_BURST + SECONDS * GATOR_ANNOTATE_RATE);
	ck_assert_uint_ge(seen.kept[0] * SIZE, GATOR_ANNOTATE_BURST);
	gator_buffer_clear(&filter.records);
	finish();
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("annotate");
	TCase *tests = tcase_create("annotate");

	tcase_set_timeout(tests, 60);
	tcase_add_checked_fixture(tests, set_up, tear_down);
	tcase_add_test(tests, the_header_sends_markers_ranges_and_counters);
	tcase_add_test(tests, threads_and_children_have_their_own_connections);
	tcase_add_loop_test(tests, a_capture_of_some_processes_takes_only_theirs, 0, 2);
	tcase_add_loop_test(tests, an_unread_socket_never_blocks_and_drops_are_counted, 0, 2);
	tcase_add_test(tests, waiting_applications_hear_of_each_capture);
	tcase_add_test(tests, it_goes_quiet_and_closes_what_is_not_annotations);
	tcase_add_test(tests, a_second_gatord_carries_on_without);
	tcase_add_test(tests, a_flood_keeps_to_its_budget_and_spares_a_modest_sender);
	suite_add_tcase(suite, tests);
	return suite;
}

// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The decoder of annotations, with bytes written out from the format's description. */
#include <stdio.h>

#include "protocol/annotation.h"
#include "tests/unit/suite.h"

#define BYTES(text) (text), sizeof(text) - 1
#define RED "\xff\x00\x00\x1b"
#define OPENING "ANNOTATE 4\n\x07\0\0\0\x06\0\0\0\0"

static char seen[4096];

static void show(FILE *out, const char *name, int64_t value)
{
	if (value)
		fprintf(out, " %s=%lld", name, (long long)value);
}

static void show_text(FILE *out, const char *name, struct gator_span text)
{
	if (text.size)
		fprintf(out, " %s=%.*s", name, (int)text.size, text.data);
}

static int note(void *context, const struct gator_annotation *a)
{
	FILE *out = context;

	fprintf(out, "%d", a->kind);
	show(out, "time", (int64_t)a->time);
	show(out, "channel", a->channel);
	show(out, "group", a->group);
	show(out, "core", a->core);
	show(out, "id", a->id);
	show(out, "value", a->value);
	show(out, "thread", a->thread);
	show(out, "view", a->view);
	show(out, "job", a->job);
	show(out, "track", a->track);
	show(out, "parent", a->parent);
	show(out, "duration", (int64_t)a->duration);
	show(out, "red", a->colour.red);
	show(out, "class", a->counter.class);
	show(out, "scale", a->counter.scale);
	show(out, "cores", a->counter.cores);
	show_text(out, "activities", a->counter.activities);
	show_text(out, "title", a->counter.title);
	show_text(out, "name", a->counter.name);
	show_text(out, "units", a->counter.units);
	show_text(out, "after", a->dependencies);
	show_text(out, "image", a->image);
	show_text(out, "text", a->text);
	fputc('\n', out);
	return 0;
}

static const struct {
	uint8_t code;
	const char *body;
	size_t size;
} messages[] = {
	{ 1, BYTES("\x01\x02hi") },
	{ 2, BYTES("\x01\x02" RED "hi") },
	{ 3, BYTES("\x01\x02\x03hi") },
	{ 4, BYTES("\x01\x03hi") },
	{ 99, BYTES("unknown") },
	{ 5, BYTES("\x01hi\0PNG") },
	{ 5, BYTES("\x01no end") },
	{ 6, BYTES("\x80\x01") },
	{ 7, BYTES("\x01" RED "hi") },
	{ 8, BYTES("\x09\0\x03\x01\x0a\x01\x01\0\0\0\x01\x04" RED "run\0" RED "T\0N\0U\0hi") },
	{ 9, BYTES("\x01\x02\x09\x80\x80\x80\x80\x80\x20") },
	{ 10, BYTES("\x01\x02\x09\x01\x7f") },
	{ 11, BYTES("\x01\x02\x7fhi") },
	{ 12, BYTES("\x01\x02\x03\x04\x05" RED "\x06\x02"
		    "12hi") },
	{ 13, BYTES("\x01hi") },
	{ 14, BYTES("\x01\x02\x03\x04" RED "hi") },
	{ 15, BYTES("\x01\x02\x04\x7f\x01"
		    "1") },
	{ 15, BYTES("\x01\x02\x04\x7f\xff\xff\xff\xff\x07") },
	{ 16, BYTES("\x01\x02\x04") },
};

static const char messages_seen[] =
	"1 time=1 channel=2 text=hi\n"
	"2 time=1 channel=2 red=255 text=hi\n"
	"3 time=1 channel=2 group=3 text=hi\n"
	"4 time=1 group=3 text=hi\n"
	"5 time=1 image=PNG text=hi\n"
	"6 time=128\n"
	"7 time=1 red=255 text=hi\n"
	"8 id=9 red=255 class=3 scale=10 cores=4 activities=run title=T name=N units=U text=hi\n"
	"9 time=1 core=2 id=9 value=1099511627776\n"
	"10 time=1 core=2 id=9 value=1 thread=-1\n"
	"11 view=1 track=2 parent=-1 text=hi\n"
	"12 time=4 view=1 job=2 track=3 parent=6 duration=5 red=255 after=12 text=hi\n"
	"13 view=1 text=hi\n"
	"14 time=4 view=1 job=2 track=3 red=255 text=hi\n"
	"15 time=4 view=1 job=2 parent=-1 after=1\n"
	"16 time=4 view=1 job=2\n";

static const char gatorfs[] = "plain\n"
			      "\x1b\x0a\x1c\x00tinted\n"
			      "\x1c\x04\x02\0hi\x03\0\0\0P\nG"
			      "\x1c\x05\x06\0\x1b\x09\0\0hi"
			      "\x1c\x06\x02\0\0\0\0\0"
			      "\x1c\x07\x02\0\0\0\x03\0\0\0\x02\0hi"
			      "cut\x1c\x08\x03\0\0\0\x02\0hi"
			      "last";

static const char gatorfs_seen[] = "1 time=5 text=plain\n"
				   "2 time=5 red=10 text=tinted\n"
				   "5 time=5 image=P\nG text=hi\n"
				   "7 time=5 red=9 text=hi\n"
				   "1 time=5 channel=2\n"
				   "3 time=5 channel=2 group=3 text=hi\n"
				   "1 time=5 text=cut\n"
				   "4 time=5 group=3 text=hi\n"
				   "1 time=5 text=last\n";

/* Decodes in pieces of @piece bytes into @seen, and returns the count of damaged messages. */
static uint64_t decode(const uint8_t *bytes, size_t size, size_t piece, bool old)
{
	FILE *out = fmemopen(seen, sizeof(seen), "w");
	struct gator_annotation_stream stream = { 0 };
	uint64_t damaged;

	*seen = '\0';
	for (size_t at = 0; at < size; at += piece) {
		size_t part = size - at < piece ? size - at : piece;

		if (old ? gator_annotation_feed_gatorfs(&stream, bytes + at, part, 5, note, out) :
			  gator_annotation_feed(&stream, bytes + at, part, note, out))
			ck_abort();
	}
	if (old)
		gator_annotation_feed_gatorfs(&stream, NULL, 0, 0, note, out);
	damaged = stream.damaged;
	gator_annotation_stream_clear(&stream);
	fclose(out);
	return damaged;
}

static size_t make_connection(uint8_t *bytes)
{
	uint8_t *at = mempcpy(bytes, BYTES(OPENING));

	for (size_t i = 0; i < ARRAY_SIZE(messages); i++) {
		at = mempcpy(at, (uint8_t[]){ messages[i].code, messages[i].size, 0, 0, 0 }, 5);
		at = mempcpy(at, messages[i].body, messages[i].size);
	}
	return at - bytes;
}

START_TEST(all_kinds_decode_however_they_are_cut)
{
	uint8_t bytes[1024];
	size_t size = make_connection(bytes);

	for (size_t piece = 1; piece <= size; piece++) {
		ck_assert_uint_eq(decode(bytes, size, piece, false), 2);
		ck_assert_str_eq(seen, messages_seen);
	}
	memcpy(bytes, "FTRACE 1\n", 9);
	decode(bytes, size, 7, false);
	ck_assert_str_eq(seen, "");
}
END_TEST

START_TEST(the_older_format_decodes_however_it_is_cut)
{
	for (size_t piece = 1; piece < sizeof(gatorfs); piece++) {
		ck_assert_uint_eq(decode((const uint8_t *)BYTES(gatorfs), piece, true), 0);
		ck_assert_str_eq(seen, gatorfs_seen);
	}
}
END_TEST

START_TEST(a_line_has_the_time_of_its_first_byte)
{
	FILE *out = fmemopen(seen, sizeof(seen), "w");
	struct gator_annotation_stream stream = { 0 };

	gator_annotation_feed_gatorfs(&stream, BYTES("a"), 1, note, out);
	gator_annotation_feed_gatorfs(&stream, BYTES("b\nc"), 2, note, out);
	gator_annotation_feed_gatorfs(&stream, BYTES("\n"), 3, note, out);
	fclose(out);
	ck_assert_str_eq(seen, "1 time=1 text=ab\n1 time=2 text=c\n");
	gator_annotation_stream_clear(&stream);
}
END_TEST

START_TEST(damaged_bytes_decode_alike_in_any_pieces)
{
	unsigned int seed = 1;

	for (int round = 0; round < 2000; round++) {
		char whole[sizeof(seen)];
		bool old = round % 2;
		uint8_t bytes[1024];
		size_t size = old ? sizeof(gatorfs) : make_connection(bytes);

		if (old)
			memcpy(bytes, gatorfs, size);
		for (int i = 0; i < 3; i++)
			bytes[rand_r(&seed) % size] = rand_r(&seed);
		decode(bytes, size, size, old);
		memcpy(whole, seen, sizeof(whole));
		decode(bytes, size, 1 + rand_r(&seed) % 9, old);
		ck_assert_str_eq(seen, whole);
	}
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("annotation");
	TCase *tests = tcase_create("annotation");

	tcase_set_timeout(tests, 60);
	tcase_add_test(tests, all_kinds_decode_however_they_are_cut);
	tcase_add_test(tests, the_older_format_decodes_however_it_is_cut);
	tcase_add_test(tests, a_line_has_the_time_of_its_first_byte);
	tcase_add_test(tests, damaged_bytes_decode_alike_in_any_pieces);
	suite_add_tcase(suite, tests);
	return suite;
}

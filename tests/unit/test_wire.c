// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The link's framing, the greeting's features, and settings as users type them. */
#include "protocol/settings.h"
#include "protocol/wire.h"
#include "tests/unit/suite.h"

START_TEST(messages_survive_a_cut_at_every_byte)
{
	static const char document[] = "<events><event/><event/><event/><event/></events>";
	struct gator_link sender = { 0 }, receiver = { .limit = GATOR_RESPONSE_MAX };
	const struct gator_message expected[] = {
		{ GATOR_RESPONSE_ACK, 0, (const uint8_t *)"" },
		{ GATOR_RESPONSE_XML, sizeof(document), (const uint8_t *)document },
		{ GATOR_RESPONSE_SIDE, 3, (const uint8_t *)"\2hi" },
	};
	struct gator_message message;
	struct gator_error error;
	size_t count = 0;

	ck_assert(!gator_link_send(&sender, GATOR_RESPONSE_ACK, NULL, 0));
	ck_assert(!gator_link_send_deflated(&sender, document, sizeof(document)));
	ck_assert(!gator_link_send_side(&sender, GATOR_SIDE_STDERR, "hi", 2));
	for (size_t at = 0; at < sender.output.end; at++) {
		ck_assert(!gator_buffer_append(&receiver.input, sender.output.data + at, 1));
		if (!gator_link_next(&receiver, &message, &error))
			continue;
		ck_assert_uint_eq(message.code, expected[count].code);
		ck_assert_uint_eq(message.size, expected[count].size);
		ck_assert_mem_eq(message.body, expected[count++].body, message.size);
	}
	ck_assert_uint_eq(count, ARRAY_SIZE(expected));
	gator_link_uninit(&sender);
	gator_link_uninit(&receiver);
}

START_TEST(a_deflated_document_must_have_the_size_it_states)
{
	static const uint32_t sizes[] = { 0, 3, 5, (32U << 20) + 1 };
	struct gator_link link = { .limit = GATOR_RESPONSE_MAX };
	struct gator_message message;
	struct gator_error error;

	ck_assert(!gator_link_send_deflated(&link, "<a/>", 4));
	memcpy(link.output.data + GATOR_HEADER_SIZE, &sizes[_i], sizeof(sizes[0]));
	ck_assert(!gator_buffer_append(&link.input, link.output.data, link.output.end));
	ck_assert_int_lt(gator_link_next(&link, &message, &error), 0);
	gator_link_uninit(&link);
}

START_TEST(features_are_whole_words_of_a_known_version)
{
	char line[GATOR_LINE_MAX];

	gator_features_format(GATOR_FEATURES_ALL, line);
	ck_assert_uint_eq(gator_features_parse(line), GATOR_FEATURES_ALL);
	ck_assert_uint_eq(gator_features_parse("GATOR 680 EXTENSIONS 2 sessions compact "),
			  GATOR_FEATURE_COMPACT);
	ck_assert_uint_eq(gator_features_parse("EXTENSIONS 1 session"), 0);
	ck_assert_uint_eq(gator_features_parse("GATOR 950"), 0);
}

START_TEST(values_as_users_type_them)
{
	static const char text[] = "rate=HIGH\0duration=.25\0ring=2.\0pids= 7, 8\n7\0pids=9\0"
				   "counters=a\0counters=b\0call-stacks=N\0argument=\0argument=x=y";
	static const char *const wrong[] = { "rate=1e3",	"rate=",   "duration=.",
					     "ring=1s",		"pids=0",  "pids=1;2",
					     "pids=",		"folder=", "source=ftrace",
					     "rate=4294967297", "rate" };
	struct gator_settings settings = { 0 };
	struct gator_error error;

	ck_assert(!gator_settings_parse(&settings, text, sizeof(text), &error));
	ck_assert_uint_eq(settings.rate, 10007);
	ck_assert_uint_eq(settings.duration, 250 * GATOR_NS_PER_MS);
	ck_assert_uint_eq(settings.ring, 2 * GATOR_NS_PER_S);
	ck_assert_uint_eq(settings.pid_count, 3);
	ck_assert_str_eq(settings.counters, "a,b");
	ck_assert(gator_settings_has(&settings, GATOR_SETTING_CALL_STACKS) &&
		  !settings.call_stacks);
	ck_assert(settings.argc == 2 && !settings.argv[2]);
	ck_assert_str_eq(settings.argv[1], "x=y");
	for (size_t i = 0; i < ARRAY_SIZE(wrong); i++)
		ck_assert_msg(
			gator_settings_parse(&settings, wrong[i], strlen(wrong[i]) + 1, &error),
			"%s was accepted", wrong[i]);
	gator_settings_clear(&settings);
}

START_TEST(inheriting_fills_only_the_gaps)
{
	static const char own[] = "rate=5\0argument=a", other[] = "rate=6\0argument=b\0user=u";
	struct gator_settings settings = { 0 }, fallback = { 0 };
	struct gator_error error;

	ck_assert(!gator_settings_parse(&settings, own, sizeof(own), &error));
	ck_assert(!gator_settings_parse(&fallback, other, sizeof(other), &error));
	ck_assert(!gator_settings_inherit(&settings, &fallback, &error));
	ck_assert(settings.rate == 5 && settings.argc == 1);
	ck_assert_str_eq(settings.user, "u");
	gator_settings_clear(&fallback);
	gator_settings_clear(&settings);
}

Suite *test_suite(void)
{
	Suite *suite = suite_create("wire");
	TCase *cases = tcase_create("wire");

	tcase_add_test(cases, messages_survive_a_cut_at_every_byte);
	tcase_add_loop_test(cases, a_deflated_document_must_have_the_size_it_states, 0, 4);
	tcase_add_test(cases, features_are_whole_words_of_a_known_version);
	tcase_add_test(cases, values_as_users_type_them);
	tcase_add_test(cases, inheriting_fills_only_the_gaps);
	suite_add_tcase(suite, cases);
	return suite;
}

// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The XML documents: round trips, files as people save them, and limits. */
#include <stdio.h>

#include "tests/unit/suite.h"
#include "xml/choose.h"
#include "xml/documents.h"

#define TEXT(buffer) gator_buffer_front(&(buffer)), gator_buffer_size(&(buffer))
#define LITERAL(text) (text), strlen(text)
#define ck_assert_says(error, part) ck_assert_msg(strstr((error).text, part), "%s", (error).text)

static struct gator_error error;

static const char *const same_configurations[] = {
	"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<configurations revision=\"3\">\n"
	"<configuration counter=\"A_cnt0\" event=\"0x1b\" count=\"500\"/></configurations>",
	"\xef\xbb\xbf<?xml version='1.0'?>\r\n<!-- \"x\" -->\r\n<configurations revision='3'>\r\n"
	"<!-- <configuration counter='B'/> -->\r\n"
	"<configuration counter='A_cnt0' event='0X1B' count='500'/>\r\n</configurations>\r\n",
	"\n\n  <?xml version=\"1.0\"?><!DOCTYPE configurations><Configurations><spe id='x'/>"
	"<Configuration Counter=' a_CNT0 ' EVENT=' 1B ' count='500' new='1'/></Configurations>",
};

static void check_configuration(const void *text, size_t size)
{
	struct gator_selection selection = { 0 };

	ck_assert_msg(!gator_configuration_parse(&selection, text, size, &error), "%s", error.text);
	ck_assert_uint_eq(selection.count, 1);
	ck_assert_ptr_nonnull(gator_selection_find(&selection, "A_cnt0"));
	ck_assert_int_eq(selection.counters[0].event, 0x1b);
	ck_assert_uint_eq(selection.counters[0].count, 500);
	gator_selection_clear(&selection);
}

START_TEST(spellings_give_one_result)
{
	check_configuration(LITERAL(same_configurations[_i]));
}
END_TEST

/* Editors convert a file and leave its declaration saying UTF-8. */
START_TEST(utf16_in_either_byte_order)
{
	const char *text = same_configurations[0];
	uint8_t wide[512] = { 0 };

	wide[_i] = 0xff;
	wide[!_i] = 0xfe;
	for (size_t i = 0; text[i]; i++)
		wide[2 + 2 * i + _i] = text[i];
	check_configuration(wide, 2 + 2 * strlen(text));
}
END_TEST

static const struct {
	const char *text;
	const char *message;
} bad_configurations[] = {
	{ "", "empty" },
	{ "<session/>", "expected <configurations>" },
	{ "<configurations>\n<configuration counter='a'>\n</configurations>", "line 3" },
	{ "<configurations>\n<configuration/></configurations>", "line 2" },
	{ "<configurations><configuration counter='a' event='0xg'/></configurations>", "0xg" },
	{ "<configurations><configuration counter='a' count='1e3'/></configurations>", "1e3" },
	{ "<configurations><configuration counter='a'/><configuration counter='A'/>"
	  "</configurations>",
	  "twice" },
	{ "<!DOCTYPE c [<!ENTITY e SYSTEM 'secret.txt'>]><configurations>&e;</configurations>",
	  "DOCTYPE" },
	{ "<!DOCTYPE c [<!ENTITY a 'aa'><!ENTITY b '&a;&a;'>]><configurations x='&b;'/>",
	  "DOCTYPE" },
};

START_TEST(a_bad_configuration_changes_nothing)
{
	struct gator_selection selection = { 0 };

	gator_selection_add(&selection, "kept", GATOR_NO_EVENT);
	ck_assert_int_lt(
		gator_configuration_parse(&selection, LITERAL(bad_configurations[_i].text), &error),
		0);
	ck_assert_says(error, bad_configurations[_i].message);
	ck_assert_str_eq(selection.counters[0].name, "kept");
	gator_selection_clear(&selection);
}
END_TEST

static void repeat(struct gator_buffer *text, const char *part, int times)
{
	while (times--)
		gator_buffer_append(text, LITERAL(part));
}

START_TEST(limits_are_refused)
{
	struct gator_buffer text = { 0 };

	repeat(&text, "<a>", 5000);
	repeat(&text, "</a>", 5000);
	ck_assert_int_lt(gator_document_kind(TEXT(text), &error), 0);
	ck_assert_says(error, "depth");
	repeat(&text, "<a/>", 500000);
	ck_assert_int_lt(gator_document_kind(TEXT(text), &error), 0);
	ck_assert_says(error, "tags");
	gator_buffer_clear(&text);
	repeat(&text, "<a", 1);
	repeat(&text, " b=''", 5000);
	ck_assert_int_lt(gator_document_kind(TEXT(text), &error), 0);
	ck_assert_says(error, "attributes");
	gator_buffer_clear(&text);
	ck_assert_int_eq(gator_document_read("/dev/zero", &text, &error), -EFBIG);
	gator_buffer_clear(&text);
}
END_TEST

START_TEST(requests)
{
	struct gator_buffer text = { 0 };

	ck_assert_int_eq(gator_request_build(GATOR_DOCUMENT_DEFAULTS, &text), 0);
	ck_assert_mem_eq(gator_buffer_front(&text), "<?xml ", 6);
	ck_assert_int_eq(gator_document_kind(TEXT(text), &error), GATOR_DOCUMENT_REQUEST);
	ck_assert_int_eq(gator_request_parse(TEXT(text), &error), GATOR_DOCUMENT_DEFAULTS);
	ck_assert_int_eq(gator_request_parse(LITERAL("<request type='session'/>"), &error),
			 -EINVAL);
	gator_buffer_clear(&text);
}
END_TEST

START_TEST(sessions)
{
	char command[] = "echo \"<a>\" && b\t'c'\n€ &amp;";
	struct gator_session session = {
		.buffer_mib = 4, .rate = 9000, .duration = 7, .unwind = true, .command = command
	};
	struct gator_session parsed = { 0 };
	struct gator_buffer text = { 0 };

	ck_assert_int_eq(gator_session_build(&session, &text), 0);
	ck_assert_int_eq(gator_session_parse(&parsed, TEXT(text), &error), 0);
	ck_assert_int_lt(
		gator_session_parse(
			&parsed,
			LITERAL("<session version='1' buffer_mode='medium' sample_rate='low'/>"),
			&error),
		0);
	ck_assert_says(error, "streaming, small, normal, large");
	ck_assert_uint_eq(parsed.buffer_mib, 4);
	ck_assert_uint_eq(parsed.rate, 10007);
	ck_assert_uint_eq(parsed.duration, 7);
	ck_assert(parsed.unwind && !parsed.user);
	ck_assert_str_eq(parsed.command, command);
	gator_session_clear(&parsed);
	gator_buffer_clear(&text);
}
END_TEST

START_TEST(captured_holds_keyed_and_accounting_counters)
{
	struct gator_captured captured = { .target = "a\x01<b>\xff\xc0\x80 é",
					   .rate = 1009,
					   .cpuid = 0x41d03 };
	struct gator_counter *counter =
		gator_selection_add(&captured.selection, "Linux_tracepoint_cnt0", 77);
	struct gator_buffer stamped = { 0 };
	struct gator_buffer text = { 0 };
	struct gator_captured parsed;

	counter->key = 0x1a;
	counter->estimated = true;
	snprintf(counter->tracepoint, sizeof(counter->tracepoint), "sched:sched_wakeup");
	gator_selection_add(&captured.selection, "unclaimed", GATOR_NO_EVENT);
	ck_assert_int_eq(gator_captured_build(&captured, &text), 0);
	ck_assert_int_eq(gator_captured_stamp(TEXT(text), 1234, &stamped, &error), 0);
	ck_assert_int_eq(gator_captured_parse(&parsed, TEXT(stamped), &error), 0);
	ck_assert_str_eq(parsed.target, "a?<b>??? é");
	ck_assert(parsed.protocol == 680 && parsed.created == 1234 && parsed.cpuid == 0x41d03);
	ck_assert_uint_eq(parsed.selection.count, 1 + GATOR_ACCOUNTS);
	ck_assert_mem_eq(&parsed.selection.counters[0], &captured.selection.counters[0],
			 offsetof(struct gator_counter, optional));
	ck_assert_str_eq(gator_selection_find_key(&parsed.selection, GATOR_KEY_LOST)->name,
			 "gator_lost_samples");
	gator_selection_clear(&parsed.selection);
	gator_selection_clear(&captured.selection);
	gator_buffer_clear(&stamped);
	gator_buffer_clear(&text);
}
END_TEST

static void make_inventory(struct gator_inventory *inventory)
{
	const struct gator_core_type *little = gator_core_find(0x41d03, GATOR_PMU_ARMV8);
	const struct gator_core_type *big = gator_core_find(0x41d08, GATOR_PMU_ARMV8);
	struct gator_cluster *cluster = gator_inventory_add_cpu(inventory, little, 0);

	gator_inventory_add_cpu(inventory, little, 70);
	gator_inventory_add_pmu(inventory, cluster, true, 4);
	gator_cluster_add_event(cluster, 0x08);
	gator_cluster_add_event(cluster, 0x4004);
	gator_inventory_add_absent_pmu(inventory, gator_inventory_add_cpu(inventory, big, 1),
				       "it never moves");
	gator_inventory_warn(inventory, "Head|ing", "one\ntwo %d", 3);
}

START_TEST(counters_round_trip)
{
	struct gator_inventory inventory = { 0 };
	struct gator_inventory parsed = { 0 };
	struct gator_buffer text = { 0 };

	make_inventory(&inventory);
	ck_assert_int_eq(gator_counters_build(&inventory, &text), 0);
	ck_assert_int_eq(gator_counters_parse(&parsed, TEXT(text), &error), 0);
	ck_assert_uint_eq(parsed.cluster_count, 2);
	ck_assert_uint_eq(parsed.clusters[0].slots, 4);
	ck_assert_mem_eq(parsed.clusters[0].cpus, inventory.clusters[0].cpus,
			 sizeof(parsed.clusters[0].cpus));
	ck_assert(parsed.clusters[0].events[0] == 1 << 8 && parsed.clusters[0].events[1] == 1 << 4);
	ck_assert(parsed.clusters[0].events_known && !parsed.clusters[1].events_known);
	ck_assert(gator_inventory_has(&parsed, "gator_missed_samples"));
	ck_assert_str_eq(gator_inventory_find(&parsed, "ARMv8_Cortex_A72_cnt3")->absent,
			 "it never moves");
	ck_assert_uint_eq(parsed.warning_count, 1);
	ck_assert_str_eq(parsed.warnings[0].heading, "Head ing");
	ck_assert_str_eq(parsed.warnings[0].detail, "one\ntwo 3");
	gator_inventory_clear(&inventory);
	gator_inventory_clear(&parsed);
	gator_buffer_clear(&text);
}
END_TEST

static const char user_events[] =
	"<events><category name='Mine' counter_set='bus_cnt' per_cpu='yes'>"
	"<option_set name='port'><option event_delta='0x20' name='S1'/></option_set>"
	"<event event='0X3' option_set='port' title='Bus' name='Reads'/>"
	"<event counter='${cluster}_heat' class='Absolute' multiplier='0.5' title='Heat'/>"
	"<event counter='Linux_net_rx' title='Wire' units='octets'/></category></events>";

START_TEST(events_hold_builtin_added_and_user_entries)
{
	struct gator_inventory inventory = { 0 };
	struct gator_catalogue parsed = { 0 };
	struct gator_buffer text = { 0 };
	const struct gator_event *event;

	inventory.catalogue.replaces = _i;
	ck_assert_int_eq(
		gator_catalogue_parse(&inventory.catalogue, LITERAL(user_events), true, &error), 0);
	make_inventory(&inventory);
	gator_inventory_add_event(&inventory, &(struct gator_event){ .counter = "probe",
								     .event = GATOR_NO_EVENT,
								     .multiplier = 1e-6 });
	ck_assert_int_eq(gator_events_build(&inventory, &text), 0);
	ck_assert_int_eq(gator_catalogue_parse(&parsed, TEXT(text), true, &error), 0);

	ck_assert_str_eq(gator_catalogue_find(&parsed, "bus_cnt1", 0x23)->name, "Reads S1");
	event = gator_catalogue_find(&parsed, "ARMv8_Cortex_A72_heat", GATOR_NO_EVENT);
	ck_assert(event->class == GATOR_CLASS_ABSOLUTE && event->per_cpu &&
		  event->multiplier == 0.5);
	ck_assert_str_eq(gator_catalogue_find(&parsed, "linux_net_rx", -1)->units, "octets");
	ck_assert(gator_catalogue_find(&parsed, "probe", -1)->multiplier == 1e-6);
	for (int i = 0; i < GATOR_ACCOUNTS; i++) {
		event = gator_catalogue_find(&parsed, gator_account_names[i], -1);
		ck_assert(event->per_cpu && event->class == GATOR_CLASS_DELTA);
	}
	ck_assert_int_eq(!gator_catalogue_find(&parsed, "ARMv8_Cortex_A53_cnt0", 0x08), _i);
	ck_assert_int_eq(!gator_catalogue_find(&parsed, "ARMv8_Cortex_A72_cnt0", 0x03), _i);
	ck_assert_int_eq(!gator_catalogue_find(&parsed, "ARMv8_Cortex_A72_user", -1), _i);
	/* The PMU has said that it lacks this one. */
	ck_assert_ptr_null(gator_catalogue_find(&parsed, "ARMv8_Cortex_A53_cnt0", 0x03));
	gator_catalogue_clear(&parsed);
	gator_inventory_clear(&inventory);
	gator_buffer_clear(&text);
}
END_TEST

START_TEST(only_a_users_events_file_is_held_to_known_values)
{
	static const char text[] =
		"<events><category><event counter='c' class='level'/></category></events>";
	struct gator_catalogue catalogue = { 0 };

	ck_assert_int_eq(gator_catalogue_parse(&catalogue, LITERAL(text), false, &error), 0);
	ck_assert_int_eq(gator_catalogue_parse(&catalogue, LITERAL(text), true, &error), -EINVAL);
	ck_assert_says(error, "class=\"level\"");
	gator_catalogue_clear(&catalogue);
}
END_TEST

START_TEST(pmus_add_cores)
{
	static const char text[] = "<pmus><pmu pmnc_name='ARMv7_Mine' cpuid='0x51ABC' "
				   "core_name='Mine' pmnc_counters='3'/></pmus>";
	const struct gator_core_type *core;
	struct gator_pmus pmus = { 0 };

	ck_assert_int_eq(gator_pmus_parse(&pmus, LITERAL(text), &error), 0);
	core = gator_pmus_find(&pmus, 0x51abc, GATOR_PMU_ARMV8);
	ck_assert(core->slots == 3 && core->family == GATOR_PMU_ARMV7);
	ck_assert_str_eq(core->prefix, "ARMv7_Mine");
	ck_assert_str_eq(gator_pmus_find(&pmus, 0x41d03, GATOR_PMU_ARMV8)->name, "Cortex-A53");
	ck_assert_int_lt(gator_pmus_parse(&pmus, LITERAL("<pmus><uncore_pmu/></pmus>"), &error), 0);
	gator_pmus_clear(&pmus);
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("documents");
	TCase *tests = tcase_create("documents");

	tcase_set_timeout(tests, 60);
	tcase_add_loop_test(tests, spellings_give_one_result, 0, ARRAY_SIZE(same_configurations));
	tcase_add_loop_test(tests, utf16_in_either_byte_order, 0, 2);
	tcase_add_loop_test(tests, a_bad_configuration_changes_nothing, 0,
			    ARRAY_SIZE(bad_configurations));
	tcase_add_test(tests, limits_are_refused);
	tcase_add_test(tests, requests);
	tcase_add_test(tests, sessions);
	tcase_add_test(tests, captured_holds_keyed_and_accounting_counters);
	tcase_add_test(tests, counters_round_trip);
	tcase_add_loop_test(tests, events_hold_builtin_added_and_user_entries, 0, 2);
	tcase_add_test(tests, only_a_users_events_file_is_held_to_known_values);
	tcase_add_test(tests, pmus_add_cores);
	suite_add_tcase(suite, tests);
	return suite;
}

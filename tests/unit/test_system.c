// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The polled counters, against a made-up /proc and /sys. */
#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "daemon/system/system.h"
#include "tests/unit/suite.h"
#include "xml/choose.h"

#define CPU "/sys/devices/system/cpu/"

static char root[] = "/tmp/gator-system-XXXXXX";
static struct gator_inventory inventory;
static struct gator_selection selection;
static struct gator_source *source;
static struct gator_plan plan;
static struct gator_error error;
static char seen[2048];

static const char *under_root(const char *path)
{
	static char whole[512];

	snprintf(whole, sizeof(whole), "%s%s", root, path);
	return whole;
}

static void put(const char *path, const char *text)
{
	char *whole = (char *)under_root(path);
	FILE *file;

	for (char *slash = whole + strlen(root); (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		mkdir(whole, 0700);
		*slash = '/';
	}
	file = fopen(whole, "w");
	ck_assert_ptr_nonnull(file);
	fputs(text, file);
	fclose(file);
}

/* Notes each value as " NAME[@CPU][/PROCESS][!]=VALUE"; the mark is for Counter frames. */
static int note(struct gator_sink *sink, uint32_t stream, const void *records, size_t size)
{
	FILE *out = fmemopen(seen, sizeof(seen), "a");
	const struct gator_record *record;

	(void)sink;
	ck_assert_uint_eq(stream, GATOR_STREAM_SYSTEM);
	gator_for_each_record(record, records, size) {
		const struct gator_values *values = (const void *)record;
		const char *name =
			gator_selection_find_key(&selection, values->values[0].key)->name;

		ck_assert(gator_record_valid(record, size));
		fprintf(out, " %s", strrchr(name, '_') + 1);
		if (values->cpu)
			fprintf(out, "@%d", values->cpu);
		if (values->process)
			fprintf(out, "/%d", values->process);
		fprintf(out, "%s=%lld", values->flags ? "!" : "",
			(long long)values->values[0].value);
	}
	fclose(out);
	return 0;
}

/* A stopped source polls at every drain, so the tests need not wait. */
static const char *poll_once(void)
{
	struct gator_sink sink = { .push = note };
	uint64_t horizon = gator_now();

	*seen = '\0';
	source->ops->stop(source);
	ck_assert_int_eq(source->ops->drain(source, &sink, &horizon, &error), 0);
	return seen;
}

static void describe(void)
{
	ck_assert_int_eq(source->ops->describe(source, &inventory, &error), 0);
}

static void start(const char *list)
{
	describe();
	ck_assert_msg(!gator_choose(&selection, &inventory, list, &error), "%s", error.text);
	for (int i = 0; i < 2; i++)
		ck_assert_int_eq(source->ops->prepare(source, &plan, &error), 0);
	ck_assert_int_eq(source->ops->start(source, &plan, &error), 0);
}

static void set_up(void)
{
	ck_assert_ptr_nonnull(mkdtemp(root));
	gator_inventory_add_cpu(&inventory, gator_core_find(0x41d03, GATOR_PMU_ARMV8), 0);
	gator_inventory_add_cpu(&inventory, gator_core_find(0x41d08, GATOR_PMU_ARMV8), 2);
	plan = (struct gator_plan){ .selection = &selection, .next_key = GATOR_KEY_DAEMON };
	source = gator_system_new(root);
}

static int remove_one(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	(void)status;
	(void)type;
	(void)walk;
	return remove(path);
}

static void tear_down(void)
{
	source->ops->destroy(source);
	gator_inventory_clear(&inventory);
	gator_selection_clear(&selection);
	nftw(root, remove_one, 16, FTW_DEPTH | FTW_PHYS);
}

START_TEST(interrupts_survive_wraps_hotplug_and_lost_rows)
{
	put("/proc/interrupts",
	    "   CPU0 CPU2\n 11: 4294967290 10 GIC 27 timer\n 12: 900 0 GIC 5 disk\nErr: 5\n");
	start("irq");
	ck_assert_str_eq(poll_once(), " irq=0 irq@2=0");
	put("/proc/interrupts",
	    "   CPU0 CPU2\n 11: 4 13 GIC 27 timer\n 12: 901 0 GIC 5 disk\nErr: 9\n");
	ck_assert_str_eq(poll_once(), " irq=11 irq@2=3");
	put("/proc/interrupts", "   CPU2\n 11: 20 GIC 27 timer\n");
	ck_assert_str_eq(poll_once(), " irq@2=7");
	put("/proc/interrupts", "   CPU0 CPU2\n 11: 4 20 GIC 27 timer\n");
	ck_assert_str_eq(poll_once(), " irq=0 irq@2=0");
	ck_assert_str_eq(poll_once(), "");
}
END_TEST

START_TEST(frequency_starts_changes_and_drops_offline)
{
	put(CPU "online", "0-2\n");
	put(CPU "cpu0/cpufreq/scaling_cur_freq", "600000\n");
	put(CPU "cpu2/cpufreq/scaling_cur_freq", "5000000\n");
	start("frequency");
	ck_assert_str_eq(poll_once(), " freq!=600000000 freq@2!=5000000000");
	put(CPU "cpu0/cpufreq/scaling_cur_freq", "1200000\n");
	put(CPU "online", "0,1,3-4\n");
	ck_assert_str_eq(poll_once(), " freq!=1200000000 freq@2!=0");
}
END_TEST

START_TEST(idle_states)
{
	put(CPU "cpu0/cpuidle/state0/name", "WFI\n");
	put(CPU "cpu0/cpuidle/state0/time", "100\n");
	put(CPU "cpu2/cpuidle/state0/time", "200\n");
	put(CPU "cpu2/cpuidle/state1/time", "300\n");
	start("idle");
	put(CPU "cpu2/cpuidle/state1/time", "345\n");
	ck_assert_str_eq(poll_once(), " state0=0 state0@2=0 state1@2=0 state1@2=45");
	ck_assert_str_eq(
		gator_catalogue_find(&inventory.catalogue, "Linux_cpuidle_state0", -1)->name,
		"WFI");
}
END_TEST

START_TEST(memory_of_the_system_and_a_process)
{
	static const pid_t pid = 42;
	char expected[256];

	plan.pids = &pid;
	plan.pid_count = 1;
	put("/proc/42/statm", "900 3 1\n");
	put("/proc/meminfo", "MemTotal: 8388608 kB\nMemFree:  8 kB\nBuffers: 1 kB\nSwapCached: 9 "
			     "kB\nCached: 2 kB\nSlab: 3 kB\n");
	start("memory");
	snprintf(expected, sizeof(expected),
		 " memused/-1=8589926400 memused/42=%d memfree=8192 bufferram=1024 cached=2048 "
		 "slab=3072",
		 3 * getpagesize());
	ck_assert_str_eq(poll_once(), expected);
}
END_TEST

START_TEST(disks_count_each_byte_once)
{
	put("/sys/block/sda/size", "1");
	put("/sys/block/cciss!c0d0/size", "1");
	put("/sys/block/dm-0/slaves/sda1", "");
	put("/proc/diskstats", " 8 0 sda 1 0 10 0 1 0 20 0\n 8 1 sda1 1 0 10 0 1 0 20 0\n253 0 "
			       "dm-0 1 0 10 0 1 0 20 0\n");
	start("disk");
	ck_assert_str_eq(poll_once(), " rd=0 wr=0");
	put("/proc/diskstats", " 8 0 sda 1 0 10 0 1 0 24 0\n 8 1 sda1 1 0 10 0 1 0 24 0\n253 0 "
			       "dm-0 1 0 10 0 1 0 24 0\n104 0 cciss/c0d0 1 0 1 0 0 0 0 0\n");
	ck_assert_str_eq(poll_once(), " rd=0 rd=512 wr=0 wr=2048");
}
END_TEST

START_TEST(an_interface_that_goes_takes_no_bytes_with_it)
{
	put("/proc/net/dev", "Inter-| Receive\n face |bytes\n lo: 100 1 0 0 0 0 0 0 100 1\n "
			     "eth0:9000000000 1 0 0 0 0 0 0 7 1\n");
	start("network");
	poll_once();
	put("/proc/net/dev", " lo: 150 1 0 0 0 0 0 0 160 1\n");
	ck_assert_str_eq(poll_once(), " rx=0 rx=50 tx=0 tx=60");
	put("/proc/net/dev", " lo: 200 1 0 0 0 0 0 0 160 1\n");
	ck_assert_str_eq(poll_once(), " rx=0 rx=50");
}
END_TEST

START_TEST(sensors)
{
	const struct gator_event *event;

	put("/sys/class/hwmon/hwmon0/name", "ina 226\n");
	put("/sys/class/hwmon/hwmon0/in1_input", "-12\n");
	put("/sys/class/hwmon/hwmon0/in1_label", "VDD\n");
	put("/sys/class/hwmon/hwmon0/in1_max", "5\n");
	put("/sys/class/hwmon/hwmon1/name", "ina 226\n");
	put("/sys/class/hwmon/hwmon1/energy1_input", "1000\n");
	put("/sys/class/hwmon/hwmon1/power1_average", "not ready\n");
	put("/sys/class/thermal/cooling_device0/type", "fan\n");
	put("/sys/class/thermal/thermal_zone0/type", "cpu-top\n");
	put("/sys/class/thermal/thermal_zone0/temp", "45500\n");
	start("sensors");
	put("/sys/class/hwmon/hwmon1/energy1_input", "1700\n");
	ck_assert_str_eq(poll_once(), " in1=-12 energy1=0 top=45500 energy1=700");
	ck_assert(gator_inventory_has(&inventory, "hwmon_ina_226_2_power1"));
	event = gator_catalogue_find(&inventory.catalogue, "hwmon_ina_226_in1", -1);
	ck_assert_str_eq(event->name, "ina 226 VDD");
	ck_assert(event->class == GATOR_CLASS_ABSOLUTE && event->multiplier == 1e-3);
}
END_TEST

START_TEST(files_of_an_events_document)
{
	static const char events[] =
		"<events><category name='Files'>"
		"<event counter='f_level' path='/level' class='absolute'/>"
		"<event counter='f_total' path='/stat' regex='^ctxt ([0-9]+)'/>"
		"<event counter='f_match' path='/stat' regex='busy' class='absolute'/>"
		"<event counter='f_late' path='/stat' regex='late=(0x[0-9a-f]+)' class='absolute'/>"
		"<event counter='f_bad' path='/stat' regex='('/>"
		"<event counter='f_gone' path='/gone'/></category></events>";

	put("/level", " 010\n");
	put("/stat", "noctxt 1\nctxt 500\n");
	ck_assert_int_eq(
		gator_catalogue_parse(&inventory.catalogue, events, strlen(events), true, &error),
		0);
	start("f_level,f_total,f_match,f_late");
	ck_assert_str_eq(poll_once(), " level=10 total=0 match=0");
	unlink(under_root("/level"));
	put("/level", "11\n");
	put("/stat", "ctxt 507\nbusy late=0x1f\n");
	ck_assert_str_eq(poll_once(), " level=11 total=7 match=1 late=31");
	ck_assert_ptr_nonnull(strstr(gator_inventory_find(&inventory, "f_bad")->absent, "regex"));
	ck_assert_ptr_nonnull(strstr(gator_inventory_find(&inventory, "f_gone")->absent, "/gone"));
	ck_assert_str_eq(inventory.warnings[0].heading, "f_late");
}
END_TEST

START_TEST(derived_and_claimed_counters_are_not_polled)
{
	put("/proc/net/dev", " lo: 1 1 0 0 0 0 0 0 1 1\n");
	gator_selection_add(&selection, "Linux_net_rx", GATOR_NO_EVENT)->key = GATOR_KEY_MODULE;
	start("user-activity,Linux_cpu_wait_io");
	ck_assert_uint_eq(selection.counters[0].key, GATOR_KEY_MODULE);
	ck_assert_uint_eq(selection.counters[3].key, GATOR_KEY_DAEMON + 4);
	ck_assert_uint_eq(source->interval_ms, 0);
	ck_assert_str_eq(poll_once(), "");
	ck_assert_int_eq(gator_choose(&selection, &inventory, "frequency", &error), -ENODEV);
	ck_assert_ptr_nonnull(strstr(error.text, "cpufreq"));
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("system");
	TCase *tests = tcase_create("system");

	tcase_set_timeout(tests, 60);
	tcase_add_checked_fixture(tests, set_up, tear_down);
	tcase_add_test(tests, interrupts_survive_wraps_hotplug_and_lost_rows);
	tcase_add_test(tests, frequency_starts_changes_and_drops_offline);
	tcase_add_test(tests, idle_states);
	tcase_add_test(tests, memory_of_the_system_and_a_process);
	tcase_add_test(tests, disks_count_each_byte_once);
	tcase_add_test(tests, an_interface_that_goes_takes_no_bytes_with_it);
	tcase_add_test(tests, sensors);
	tcase_add_test(tests, files_of_an_events_document);
	tcase_add_test(tests, derived_and_claimed_counters_are_not_polled);
	suite_add_tcase(suite, tests);
	return suite;
}

// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The -C list, labels, and the table of events against the data that it came from. */
#include <stdio.h>

#include "tests/unit/suite.h"
#include "xml/choose.h"
#include "xml/pmu.h"

#define DATA "../shared/data/pmu/"

enum {
	A9 = 0x41c09,
	A53 = 0x41d03,
	A72 = 0x41d08,
	ARM1176 = 0x41b76,
	MPCORE = 0x41b02,
	X925 = 0x41d85,
	UNKNOWN = 0x51800,
	X86 = 1,
	DEAD = 2,
	QEMU = 3
};

static struct gator_inventory inventory;
static struct gator_selection selection;
static struct gator_error error;

static void add_core(uint32_t which)
{
	uint32_t cpuid = which == DEAD || which == QEMU ? A53 : which;
	const struct gator_core_type *type =
		gator_core_find(cpuid, which == X86 ? GATOR_PMU_GENERIC : GATOR_PMU_ARMV8);
	struct gator_cluster *cluster =
		gator_inventory_add_cpu(&inventory, type, inventory.cluster_count);

	if (which == DEAD)
		gator_inventory_add_absent_pmu(&inventory, cluster, "no PMU node");
	else
		gator_inventory_add_pmu(&inventory, cluster, true, type->slots);
	if (which == QEMU)
		gator_cluster_add_event(cluster, 0x08);
	gator_inventory_add(&inventory, "%s_irq", type->prefix);
	gator_inventory_add(&inventory, "Linux_net_rx");
	gator_inventory_add(&inventory, "Linux_net_tx");
	gator_inventory_add(&inventory, GATOR_PAGE_FAULTS);
	for (int i = 0; i < GATOR_TRACEPOINT_SLOTS; i++)
		gator_inventory_add(&inventory, GATOR_TRACEPOINT_SET "%d", i);
}

static void clear(void)
{
	gator_inventory_clear(&inventory);
	gator_selection_clear(&selection);
}

/* Each counter as "SUFFIX[:EVENT][/PERIOD]=LABEL", with the label that a bare capture gives. */
static const char *summary(void)
{
	static char text[1024];
	FILE *out = fmemopen(text, sizeof(text), "w");

	*text = '\0';
	for (size_t i = 0; i < selection.count; i++) {
		const struct gator_counter *counter = &selection.counters[i];
		char label[GATOR_NAME_SIZE];

		fprintf(out, "%s%s", i ? " " : "", strrchr(counter->name, '_') + 1);
		if (counter->event >= 0)
			fprintf(out, ":%x", (int)counter->event);
		if (counter->count)
			fprintf(out, "/%d", (int)counter->count);
		fprintf(out, "=%s", gator_counter_label(counter, NULL, label));
	}
	fclose(out);
	return text;
}

static const struct {
	uint32_t cores[2];
	const char *list;
	int status;
	const char *expected; /* the summary, or part of the message */
} lists[] = {
	{ { A53 },
	  "cycles,instructions,L1D_CACHE_REFILL",
	  0,
	  "ccnt:11=cycles cnt0:8=instructions cnt1:3=L1D_CACHE_REFILL" },
	{ { A53 }, " Cycles , l1d-cache-refill,,3,", 0, "ccnt:11=cycles cnt0:3=L1D_CACHE_REFILL" },
	{ { A53 },
	  "instructions,armv8_cortex_a53_CNT0:1A,0XC0,16",
	  0,
	  "cnt0:1a=MEMORY_ERROR cnt1:8=instructions cnt2:c0=EXT_MEM_REQ cnt3:10=BR_MIS_PRED" },
	{ { A53 }, "ARMv8_Cortex_A53_cnt2:bus_cycles", 0, "cnt2:1d=BUS_CYCLES" },
	{ { A53, A72 },
	  "cache-misses/period=1000/,irq",
	  0,
	  "cnt0:3/1000=L1D_CACHE_REFILL cnt0:3/1000=L1D_CACHE_REFILL irq=irq irq=irq" },
	{ { A53 },
	  "page-faults/period=1,network,sched:sched_wakeup",
	  0,
	  "faults/1=page-faults rx=Linux_net_rx tx=Linux_net_tx cnt0=sched:sched_wakeup" },
	{ { A53 }, "none", 0, "" },
	{ { A53 },
	  "default,system",
	  0,
	  "ccnt:11=cycles cnt0:8=instructions rx=Linux_net_rx tx=Linux_net_tx" },
	{ { DEAD }, "default", 0, "" },
	{ { A9 }, "cycles,instructions", 0, "ccnt:ff=cycles cnt0:68=instructions (stand-in)" },
	{ { ARM1176 },
	  "instructions,L1D_CACHE_REFILL",
	  0,
	  "cnt0:7=instructions cnt1:b=L1D_CACHE_REFILL" },
	{ { MPCORE }, "instructions", 0, "cnt0:8=instructions" },
	{ { X925 },
	  "STALL_BACKEND,0x8162",
	  0,
	  "cnt0:24=STALL_BACKEND cnt1:8162=STALL_FRONTEND_FLUSH" },
	{ { UNKNOWN }, "instructions,0x43", 0, "cnt0:8=instructions cnt1:43=0x43" },
	{ { X86 },
	  "cycles,instructions,cache-misses",
	  0,
	  "ccnt:0=cycles cnt0:1=instructions cnt1:3=CACHE_MISSES" },
	{ { A53 }, "1,2,3,4,5,6,7", -ENOSPC, "Cortex-A53 has 6 slots" },
	{ { ARM1176 }, "ARM_ARM11_cnt2:7", -ENOSPC, "has 2 slots" },
	{ { A53 }, "a:a,b:b,c:c,d:d,e:e", -ENOSPC, "has 4 slots" },
	{ { A9 }, "INST_RETIRED", -ENODEV, "Cortex-A9 has no such event" },
	{ { A9 }, "ARMv7_Cortex_A9_cnt0:0xe", -ENODEV, "does not count event 0xe" },
	{ { QEMU }, "L1D_CACHE_REFILL", -ENODEV, "has no such event" },
	{ { A72, A53 }, "INST_SPEC", -ENODEV, "Cortex-A53 has no such event" },
	{ { X86 }, "0x40", -ENODEV, "has no such event" },
	{ { DEAD }, "cycles", -ENODEV, "no PMU node" },
	{ { DEAD }, "L1D_CACHE", -ENODEV, "no PMU node" },
	{ { DEAD }, "ARMv8_Cortex_A53_cnt1:8", -ENODEV, "no PMU node" },
	{ { A53 }, "migrations", -ENODEV, "no such counter" },
	{ { DEAD }, "cylces", -EINVAL, "did you mean cycles" },
	{ { A53 }, "L1D_CACHE_REFIL", -EINVAL, "did you mean L1D_CACHE_REFILL" },
	{ { A53 }, "Linux_net_rz", -EINVAL, "did you mean Linux_net_rx" },
	{ { A53 }, "Linux_net_rz:3", -EINVAL, "did you mean Linux_net_rx" },
	{ { A53 }, "ARMv8_Cortex_A53_cnt0", -EINVAL, "needs an event" },
	{ { A53 }, "ARMv8_Cortex_A53_cnt0:3,ARMv8_Cortex_A53_cnt0:4", -EINVAL, "two different" },
	{ { A53 }, "cycles/period=5,instructions/period=5", -EINVAL, "only one" },
	{ { A53 }, "irq/period=5", -EINVAL, "cannot have a period" },
	{ { A53 }, "cycles/period=0", -EINVAL, "NAME/period=N" },
	{ { A53 }, "cycles/period=-1", -EINVAL, "NAME/period=N" },
	{ { A53 }, "sched:../../x", -EINVAL, "NAME/period=N" },
};

START_TEST(lists_resolve)
{
	int status;

	for (int i = 0; i < 2 && lists[_i].cores[i]; i++)
		add_core(lists[_i].cores[i]);
	status = gator_choose(&selection, &inventory, lists[_i].list, &error);
	ck_assert_msg(status == lists[_i].status, "%s: %d %s", lists[_i].list, status, error.text);
	if (status)
		ck_assert_msg(strstr(error.text, lists[_i].expected), "%s", error.text);
	else
		ck_assert_str_eq(summary(), lists[_i].expected);
}
END_TEST

START_TEST(defaults_take_what_each_cluster_has)
{
	add_core(DEAD);
	ck_assert_int_eq(gator_choose_defaults(&selection, &inventory), 0);
	ck_assert_uint_eq(selection.count, 0);
	add_core(A72);
	ck_assert_int_eq(gator_choose_defaults(&selection, &inventory), 0);
	ck_assert_str_eq(summary(), "ccnt:11=cycles cnt0:8=instructions");
	ck_assert(selection.counters[0].optional && selection.counters[1].optional);
}
END_TEST

START_TEST(binding_respells_drops_and_refuses)
{
	struct gator_counter *counter;

	add_core(A53);
	gator_selection_add(&selection, "ARMv7_Cortex_A9_cnt0", 3);
	gator_selection_add(&selection, "armv8_cortex_a53_CCNT", 3)->key = 9;
	gator_selection_add(&selection, "LINUX_NET_RX", 3);
	ck_assert_int_eq(gator_selection_bind(&selection, &inventory, &error), 0);
	ck_assert_str_eq(summary(), "ccnt:11=cycles rx=Linux_net_rx");
	ck_assert_uint_eq(selection.counters[0].key, 0);
	counter = gator_selection_add(&selection, "ARMv8_Cortex_A53_cnt0", 0x1b);
	ck_assert_int_eq(gator_selection_bind(&selection, &inventory, &error), -ENODEV);
	snprintf(counter->name, sizeof(counter->name), GATOR_TRACEPOINT_SET "0");
	snprintf(counter->tracepoint, sizeof(counter->tracepoint), "..:..");
	ck_assert_int_eq(gator_selection_bind(&selection, &inventory, &error), -EINVAL);
}
END_TEST

static FILE *open_data(const char *path)
{
	FILE *file = fopen(path, "r");
	const char *ci = getenv("CI");

	ck_assert_msg(file || !ci || strcmp(ci, "true"), "%s is missing", path);
	if (!file)
		fprintf(stderr, "skipped: %s is missing\n", path);
	return file;
}

/* Returns how many events the data gives the core. */
static size_t check_core(FILE *events, const char *core, const struct gator_cluster *cluster)
{
	size_t count = 0;
	char line[256];

	rewind(events);
	while (fgets(line, sizeof(line), events)) {
		char *rest = line;
		const char *name = strsep(&rest, "\t");
		long event = strtol(strsep(&rest, "\t"), NULL, 16);
		const char *mnemonic = strsep(&rest, "\t");

		if (strcmp(name, core) ||
		    (cluster->cpuid == A9 && (event == 0x08 || event == 0x0e)))
			continue;
		count++;
		ck_assert_msg(gator_pmu_counts(cluster, event), "%s lacks %lx", core, event);
		/* The data gives the Cortex-A8's own events the names of later cores. */
		if (*mnemonic && (strcmp(core, "Cortex-A8") || event < 0x40))
			ck_assert_str_eq(gator_pmu_mnemonic(cluster, event), mnemonic);
	}
	return count;
}

START_TEST(the_table_matches_its_origin)
{
	FILE *cores = open_data(DATA "cores.tsv");
	FILE *events = cores ? open_data(DATA "events.tsv") : NULL;
	uint32_t listed[GATOR_PMU_EVENTS_MAX];
	size_t checked = 0;
	char line[256];

	if (!events)
		return;
	while (fgets(line, sizeof(line), cores)) {
		char *rest = line;
		const char *name = strsep(&rest, "\t");
		struct gator_cluster cluster;

		/* The rows of ARM11 mix the events of three cores. */
		if (!strcmp(name, "core") || !strncmp(name, "ARM11", 5))
			continue;
		gator_cluster_from_type(&cluster,
					gator_core_find(strtol(rest, NULL, 16), GATOR_PMU_GENERIC));
		ck_assert_uint_eq(check_core(events, name, &cluster),
				  gator_pmu_events(&cluster, listed));
		checked++;
	}
	ck_assert_uint_ge(checked, 40);
	fclose(cores);
	fclose(events);
}
END_TEST

START_TEST(every_event_is_described_and_its_label_picks_it)
{
	const struct gator_core_type *type;

	for (size_t i = 0; (type = gator_core_at(i)); i++, clear()) {
		uint32_t events[GATOR_PMU_EVENTS_MAX];
		size_t count;

		add_core(type->cpuid);
		count = gator_pmu_events(inventory.clusters, events);
		for (size_t j = i % 7; j < count; j += 7) {
			struct gator_counter counter = { .event = events[j] };
			char text[GATOR_PMU_TEXT_SIZE];
			struct gator_event event;

			gator_pmu_describe(inventory.clusters, events[j], &event, text);
			ck_assert(*event.title && *event.name && *event.description);
			if (!strcmp(event.mnemonic, GATOR_INSTRUCTIONS_STAND_IN))
				continue;
			snprintf(counter.name, sizeof(counter.name), "%s_cnt0", type->prefix);
			gator_counter_label(&counter, &inventory, text);
			ck_assert_msg(!gator_choose(&selection, &inventory, text, &error), "%s",
				      error.text);
			ck_assert_msg(selection.counters[0].event == events[j], "%s %s", type->name,
				      text);
			gator_selection_clear(&selection);
		}
	}
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("choose");
	TCase *tests = tcase_create("choose");

	tcase_set_timeout(tests, 60);
	tcase_add_checked_fixture(tests, NULL, clear);
	tcase_add_loop_test(tests, lists_resolve, 0, ARRAY_SIZE(lists));
	tcase_add_test(tests, defaults_take_what_each_cluster_has);
	tcase_add_test(tests, binding_respells_drops_and_refuses);
	tcase_add_test(tests, the_table_matches_its_origin);
	tcase_add_test(tests, every_event_is_described_and_its_label_picks_it);
	suite_add_tcase(suite, tests);
	return suite;
}

// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The perf source on what this machine cannot give: two clusters, whose PMUs are played by the
 * kernel's page fault counter, and made-up rings with throttling and an old kernel's losses.
 */
#include <dlfcn.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "daemon/perf/capture.h"
#include "tests/unit/suite.h"

#define PMU_TYPE 1000
#define RING_SIZE 4096
#define PERIOD 100000ULL
#define TID 77

/* The CPUs that the two PMU devices serve. */
static int pmu_cpus[2];
static bool no_filter;

/* Takes the place of the C library's. Each PMU refuses the other's CPU, as Arm's driver does. */
long syscall(long sysno, ...)
{
	long (*real)(long, ...) = (long (*)(long, ...))dlsym(RTLD_NEXT, "syscall");
	struct perf_event_attr attr;
	long arguments[6];
	va_list list;

	va_start(list, sysno);
	for (size_t i = 0; i < ARRAY_SIZE(arguments); i++)
		arguments[i] = va_arg(list, long);
	va_end(list);
	if (sysno == SYS_perf_event_open) {
		attr = *(struct perf_event_attr *)arguments[0];
		arguments[0] = (long)&attr;
		if (attr.type >= PMU_TYPE && pmu_cpus[attr.type - PMU_TYPE] != (int)arguments[2]) {
			errno = ENOENT;
			return -1;
		}
		if (attr.type >= PMU_TYPE && attr.exclude_kernel && no_filter) {
			errno = EOPNOTSUPP;
			return -1;
		}
		if (attr.type >= PMU_TYPE) {
			attr.type = PERF_TYPE_SOFTWARE;
			attr.config = PERF_COUNT_SW_PAGE_FAULTS;
		}
	}
	return real(sysno, arguments[0], arguments[1], arguments[2], arguments[3], arguments[4],
		    arguments[5]);
}

struct witness {
	struct gator_sink sink;
	uint64_t totals[GATOR_CPUS_MAX][16];
	unsigned int estimates;
	unsigned int gaps;
	uint64_t sample[64]; /* the last */
};

static int push(struct gator_sink *sink, uint32_t stream, const void *records, size_t size)
{
	struct witness *witness = container_of(sink, struct witness, sink);
	const struct gator_record *record;

	gator_for_each_record(record, records, size) {
		const struct gator_totals *totals = (const void *)record;

		ck_assert(gator_record_valid(record, gator_record_size(record)));
		witness->estimates += record->type == GATOR_RECORD_VALUES;
		if (record->type == GATOR_RECORD_SAMPLE)
			memcpy(witness->sample, record, gator_record_size(record));
		if (record->type != GATOR_RECORD_TOTALS)
			continue;
		witness->gaps += !!(totals->flags & GATOR_TOTALS_GAP);
		for (int i = 0; i < totals->count; i++)
			witness->totals[stream - GATOR_STREAM_CPU0][totals->values[i].key] =
				totals->values[i].value;
	}
	return 0;
}

static struct witness witness = { .sink.push = push };
static struct gator_perf_machine machine;

/* The sanitizer would fault in its shadow of the pages as well. */
__attribute__((no_sanitize("address"))) static void fault_on(int cpu, size_t pages)
{
	size_t page = getpagesize();
	volatile char *memory = mmap(NULL, pages * page, PROT_READ | PROT_WRITE,
				     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	cpu_set_t home;

	madvise((void *)memory, pages * page, MADV_NOHUGEPAGE);
	gator_perf_visit(cpu, &home);
	for (size_t i = 0; i < pages; i++)
		memory[i * page] = 1;
}

/* Makes the first two CPUs that we may use a Cortex-A53 and a Cortex-A72. */
static bool model_clusters(void)
{
	static const uint32_t cpuids[] = { 0x41d03, 0x41d08 };
	cpu_set_t allowed;

	gator_perf_machine_probe(&machine, NULL);
	sched_getaffinity(0, sizeof(allowed), &allowed);
	machine.cluster_count = 0;
	for (int cpu = 0; cpu < CPU_SETSIZE && machine.cluster_count < 2; cpu++) {
		size_t index = machine.cluster_count;

		if (!CPU_ISSET(cpu, &allowed))
			continue;
		machine.clusters[index] = (struct gator_perf_cluster){
			.type = gator_core_find(cpuids[index], GATOR_PMU_ARMV8),
			.test_cpu = cpu,
			.slots = 6,
		};
		CPU_SET(cpu, &machine.clusters[index].cpus);
		machine.pmu_types[cpu] = PMU_TYPE + index;
		pmu_cpus[machine.cluster_count++] = cpu;
	}
	return machine.cluster_count == 2;
}

/* With and without inherited events that samples can read, and then with no mode filter. */
START_TEST(each_cluster_counts_its_share_of_a_migrating_thread)
{
	struct gator_selection selection = { 0 };
	struct gator_perf_setup setup = { 0 };
	struct gator_perf_capture *capture;
	struct gator_error error;
	uint64_t horizon = 0;
	pid_t child;
	struct gator_plan plan = {
		.rate = 10000,
		.pids = &child,
		.pid_count = 1,
		.selection = &selection,
		.next_key = 4,
	};
	int gate[2];

	machine.inherited_read &= _i == 1;
	plan.exclude_kernel = no_filter = _i == 2;
	ck_assert(!pipe(gate));
	child = fork();
	if (!child) {
		close(gate[1]);
		for (int i = 0; read(gate[0], &error, 1) == 0 && i < 10; i++) {
			fault_on(pmu_cpus[0], 100);
			fault_on(pmu_cpus[1], 300);
		}
		_exit(0);
	}
	gator_selection_add(&selection, "ARMv8_Cortex_A53_cnt0", 3);
	gator_selection_add(&selection, "armv8_cortex_a72_cnt5", 3);
	ck_assert_msg(!gator_perf_prepare(&setup, &machine, &plan, &error), "%s", error.text);
	ck_assert_msg(!gator_perf_capture_start(&capture, &machine, &setup, &plan, &error), "%s",
		      error.text);
	ck_assert(!strstr(plan.notice, "cannot leave the kernel out") == !no_filter);
	close(gate[1]);
	waitpid(child, NULL, 0);
	gator_perf_capture_stop(capture);
	ck_assert(!gator_perf_capture_drain(capture, &witness.sink, &horizon, &error));

	/* A forked child has some faults of its own. */
	ck_assert_double_eq_tol((double)witness.totals[pmu_cpus[0]][4], 1199, 200);
	ck_assert_double_eq_tol((double)witness.totals[pmu_cpus[1]][6], 3199, 200);
	ck_assert_uint_eq(witness.totals[pmu_cpus[0]][6] + witness.totals[pmu_cpus[1]][4], 0);
	ck_assert_uint_eq(witness.estimates, 0);
	gator_perf_capture_free(capture);
	gator_perf_setup_clear(&setup);
	gator_selection_clear(&selection);
}
END_TEST

/* A system-wide capture of one CPU, whose ring the test fills. */
static struct gator_plan plan = { .rate = 10000, .depth = 3, .system_wide = true };
static struct perf_event_mmap_page page;
static uint64_t data[RING_SIZE / 8];
static struct gator_perf_cpu cpu;
static struct gator_perf_capture capture;

static void model_ring(void)
{
	/* Records wrap round the ring, and its positions round 32 bits. */
	page.data_head = page.data_tail = UINT32_MAX - 23;
	cpu.ring = (struct gator_perf_ring){
		.page = &page,
		.data = (const uint8_t *)data,
		.size = RING_SIZE,
		.tail = page.data_tail,
	};
	cpu.spacing = capture.period = PERIOD;
	capture.machine = &machine;
	capture.plan = &plan;
	capture.cpus = &cpu;
	capture.cpu_count = 1;
	capture.output.sink = &witness.sink;
	machine.arch = GATOR_PERF_ARCH_OTHER;
	gator_perf_plan_stacks(&capture);
}

static void put_words(uint64_t type, uint64_t misc, const uint64_t *words, size_t count)
{
	for (size_t i = 0; i <= count; i++) {
		data[page.data_head / 8 % ARRAY_SIZE(data)] =
			i ? words[i - 1] : type | misc << 32 | (count + 1) * 8 << 48;
		page.data_head = (uint32_t)(page.data_head + 8);
	}
}

#define ORIGIN(time) ((uint64_t)TID << 32 | TID), (time)
#define PUT(type, misc, ...) \
	put_words(type, misc, (uint64_t[]){ __VA_ARGS__ }, sizeof((uint64_t[]){ __VA_ARGS__ }) / 8)
#define SAMPLE(time, ...) PUT(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, ORIGIN(time), __VA_ARGS__)
#define TICK(number) SAMPLE((number)*PERIOD, 2, PERF_CONTEXT_USER, 0x1000)

static const struct gator_sample *convert(void)
{
	gator_perf_convert(&capture, &cpu, UINT64_MAX);
	gator_perf_put_totals(&capture, &cpu, 0, cpu.time);
	gator_perf_output_flush(&capture.output);
	gator_table_clear(&cpu.described);
	return (const void *)witness.sample;
}

START_TEST(throttled_and_late_periods_are_missed_once)
{
	TICK(1);
	PUT(PERF_RECORD_THROTTLE, 0, 0, 0, 0, ORIGIN(PERIOD));
	PUT(PERF_RECORD_UNTHROTTLE, 0, 0, 0, 0, ORIGIN(31 * PERIOD));
	TICK(32);
	TICK(33);
	TICK(39);
	convert();
	ck_assert_uint_eq(witness.totals[0][GATOR_KEY_MISSED], 35);
	ck_assert_uint_eq(witness.totals[0][GATOR_KEY_TAKEN], 39);
}
END_TEST

START_TEST(an_old_kernels_loss_is_split_by_the_length_of_the_gap)
{
	TICK(1);
	PUT(PERF_RECORD_LOST, 0, 0, 130, ORIGIN(101 * PERIOD - 1));
	TICK(101);
	convert();
	ck_assert_uint_eq(witness.gaps, 1);
	ck_assert_double_eq_tol((double)witness.totals[0][GATOR_KEY_LOST], 99, 2);
	ck_assert_uint_eq(
		witness.totals[0][GATOR_KEY_LOST] + witness.totals[0][GATOR_KEY_LOST_EVENTS], 130);
	ck_assert_uint_eq(witness.totals[0][GATOR_KEY_MISSED], 0);
}
END_TEST

START_TEST(stacks_lose_their_markers_and_are_cut_at_the_depth)
{
	const struct gator_sample *sample;

	SAMPLE(PERIOD, 8, PERF_CONTEXT_KERNEL, 1, 2, PERF_CONTEXT_USER, 3, 4, 5, 6);
	sample = convert();
	ck_assert(sample->kernel == 2 && sample->user == 4 && !sample->flags);
	for (uint64_t i = 0; i < 6; i++)
		ck_assert_uint_eq(sample->data[i], i + 1);

	SAMPLE(2 * PERIOD, 6, PERF_CONTEXT_USER, 3, 4, 5, 6, 7);
	sample = convert();
	ck_assert(!sample->kernel && sample->user == 4 && sample->flags == GATOR_SAMPLE_CUT);
}
END_TEST

/* GCC's frames: r11 points at the return address, with the caller's r11 below it. */
START_TEST(aarch32_stacks_are_walked_in_the_copy)
{
	const struct gator_sample *sample;

	machine.arch = GATOR_PERF_ARCH_ARM;
	gator_perf_plan_stacks(&capture);
	SAMPLE(PERIOD, 3, PERF_CONTEXT_USER, 0x100, 0xbad, PERF_SAMPLE_REGS_ABI_32, 0x70000004,
	       0x70000000, 0x205, 24, 0x200ULL << 32 | 0x7000000c, 0x300ULL << 32 | 0x70001004, 0,
	       24);
	sample = convert();
	ck_assert(sample->abi == GATOR_ABI_ARM && sample->link == 0x204 && sample->user == 3);
	ck_assert(sample->data[1] == 0x200 && sample->data[2] == 0x300);
	ck_assert_uint_eq(sample->flags, GATOR_SAMPLE_CUT);
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("perf model");
	TCase *clusters = tcase_create("clusters");
	TCase *rings = tcase_create("rings");

	tcase_set_timeout(clusters, 60);
	if (model_clusters())
		tcase_add_loop_test(clusters, each_cluster_counts_its_share_of_a_migrating_thread,
				    0, 2);
	tcase_add_checked_fixture(rings, model_ring, NULL);
	tcase_add_test(rings, throttled_and_late_periods_are_missed_once);
	tcase_add_test(rings, an_old_kernels_loss_is_split_by_the_length_of_the_gap);
	tcase_add_test(rings, stacks_lose_their_markers_and_are_cut_at_the_depth);
	tcase_add_test(rings, aarch32_stacks_are_walked_in_the_copy);
	suite_add_tcase(suite, clusters);
	suite_add_tcase(suite, rings);
	return suite;
}
